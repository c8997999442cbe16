#pragma once

// The untimed kernels around a CUB call; kernels/harness holds their Vulkan twins.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace gpuprim::cub_calls {

/// Whether this build holds machine code for a GPU, such as 9.0 for the H100.
bool compiled_for(int major, int minor);

void fill(void* target, std::size_t bytes, std::uint32_t word, cudaStream_t stream);
void read(const void* source, std::size_t bytes, std::uint32_t* sink, cudaStream_t stream);

// Each of these sets `*mismatch` when its expectation fails.
void expect_word(const void* actual, std::size_t bytes, std::uint32_t word, std::uint32_t* mismatch,
                 cudaStream_t stream);
void expect_between(const void* actual, const void* low, const void* high, std::size_t bytes,
                    std::uint32_t float_bytes, std::uint32_t* mismatch, cudaStream_t stream);

}  // namespace gpuprim::cub_calls
