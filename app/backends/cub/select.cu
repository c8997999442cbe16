#include <cstring>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "backends/cub/operands.cuh"

namespace gpuprim::cub_calls {
namespace {

template <class T>
struct IsBelow {
  T threshold;
  __device__ bool operator()(T item) const { return item < threshold; }
};

}  // namespace

cudaError_t compact(Call& call) {
  return with_type(call.type, [&](auto threshold) {
    using T = decltype(threshold);
    std::memcpy(&threshold, &call.below_bits, sizeof(T));
    return cub::DeviceSelect::If(call.scratch, call.scratch_bytes,
                                 static_cast<const T*>(call.input), static_cast<T*>(call.output),
                                 call.output_count, call.count, IsBelow<T>{threshold}, call.stream);
  });
}

cudaError_t run_length(Call& call) {
  return with_type(call.type, [&](auto zero) {
    using Bits = SameSizeUnsigned<decltype(zero)>;
    return cub::DeviceRunLengthEncode::Encode(
        call.scratch, call.scratch_bytes, static_cast<const Bits*>(call.input),
        static_cast<Bits*>(call.output), static_cast<int*>(call.second_output), call.output_count,
        call.count, call.stream);
  });
}

}  // namespace gpuprim::cub_calls
