#pragma once

// The boundary to the CUDA sources. It is kept small because they take minutes to compile.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "data/element_type.hpp"
#include "data/operator.hpp"

namespace gpuprim::cub_calls {

/// The arguments of one CUB call. With no `scratch`, the call only sets `scratch_bytes`.
struct Call {
  ElementType type{};
  int count = 0;
  Operator op{};
  bool inclusive = false;
  bool descending = false;
  std::uint32_t value_bytes = 0;
  int low_bit = 0;
  int high_bit = 0;
  std::uint32_t buckets = 0;
  std::uint64_t below_bits = 0;
  /// Lets a sort overwrite its input. It sets `ended_in_input` if the result is there.
  bool double_buffer = false;
  bool ended_in_input = false;
  /// A histogram finds a bin by a float product, which is exact here, and not by a division.
  bool float_levels = false;

  void* input = nullptr;
  void* input_values = nullptr;
  void* output = nullptr;
  void* second_output = nullptr;
  std::uint32_t* output_count = nullptr;
  void* scratch = nullptr;
  std::size_t scratch_bytes = 0;
  cudaStream_t stream = nullptr;
};

cudaError_t scan(Call& call);
cudaError_t reduce(Call& call);
cudaError_t arg_reduce(Call& call);
cudaError_t sort_narrow_keys(Call& call);
cudaError_t sort_wide_keys(Call& call);
cudaError_t compact(Call& call);
cudaError_t histogram(Call& call);
cudaError_t run_length(Call& call);

}  // namespace gpuprim::cub_calls
