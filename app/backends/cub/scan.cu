#include <cub/device/device_scan.cuh>
#include <cuda/functional>

#include "backends/cub/operands.cuh"

namespace gpuprim::cub_calls {
namespace {

template <class T>
cudaError_t sum(Call& call) {
  const auto* input = static_cast<const T*>(call.input);
  auto* output = static_cast<T*>(call.output);
  return call.inclusive ? cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes, input,
                                                        output, call.count, call.stream)
                        : cub::DeviceScan::ExclusiveSum(call.scratch, call.scratch_bytes, input,
                                                        output, call.count, call.stream);
}

template <class T, class Pick>
cudaError_t extreme(Call& call, Pick pick) {
  const auto* input = static_cast<const T*>(call.input);
  auto* output = static_cast<T*>(call.output);
  return call.inclusive
             ? cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, input, output, pick,
                                              call.count, call.stream)
             : cub::DeviceScan::ExclusiveScan(call.scratch, call.scratch_bytes, input, output, pick,
                                              initial_value<T>(call.op), call.count, call.stream);
}

}  // namespace

cudaError_t scan(Call& call) {
  return with_type(call.type, [&](auto zero) {
    using T = decltype(zero);
    if (call.op == Operator::sum) return sum<Wrapping<T>>(call);
    return call.op == Operator::min ? extreme<T>(call, cuda::minimum<>{})
                                    : extreme<T>(call, cuda::maximum<>{});
  });
}

}  // namespace gpuprim::cub_calls
