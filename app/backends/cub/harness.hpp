#pragma once

// The untimed kernels around a CUB call; kernels/harness holds their Vulkan twins.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace gpuprim::cuda {

/// Whether this build holds machine code for a GPU, such as 9.0 for the H100.
bool compiled_for(int major, int minor);

/// CUB_VERSION, such as 300001 for 3.0.1. Only nvcc finds the header that defines it.
int cub_version_number();

void fill(void* target, std::size_t bytes, std::uint32_t word, cudaStream_t stream);
void read(const void* source, std::size_t bytes, std::uint32_t* sink, cudaStream_t stream);

// Each of these adds what it finds to the words of a Tally, and returns its number of blocks.
std::uint32_t expect_word(const void* actual, std::size_t bytes, std::uint32_t word,
                          std::uint32_t* tally, cudaStream_t stream);
std::uint32_t expect_equal(const void* actual, const void* expected, std::size_t bytes,
                           std::uint32_t* tally, cudaStream_t stream);
std::uint32_t expect_between(const void* actual, const void* low, const void* high,
                             std::size_t bytes, std::uint32_t float_bytes, std::uint32_t* tally,
                             cudaStream_t stream);

}  // namespace gpuprim::cuda
