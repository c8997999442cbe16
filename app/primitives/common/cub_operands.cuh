#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <type_traits>

#include "plan/library_call.hpp"

namespace gpuprim {

template <class T>
using SameSizeUnsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// The type to add in: signed overflow is undefined, and unsigned sums have the same bits.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, SameSizeUnsigned<T>, T>;

inline cudaStream_t stream_of(const LibraryCall& call) {
  return static_cast<cudaStream_t>(call.stream);
}

/// The grid of an untimed kernel that has a thread for each item.
inline constexpr std::uint32_t block_threads = 256;
inline std::uint32_t blocks_for(std::uint64_t items) { return items / block_threads + 1; }
__device__ inline std::uint32_t thread_index() { return blockIdx.x * block_threads + threadIdx.x; }

}  // namespace gpuprim
