#include <cub/device/device_reduce.cuh>
#include <cuda/functional>

#include "backends/cub/operands.cuh"

namespace gpuprim::cub_calls {
namespace {

template <class T, class Combine>
cudaError_t reduce_with(Call& call, Combine combine) {
  return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes,
                                   static_cast<const T*>(call.input), static_cast<T*>(call.output),
                                   call.count, combine, initial_value<T>(call.op), call.stream);
}

}  // namespace

cudaError_t reduce(Call& call) {
  return with_type(call.type, [&](auto zero) {
    using T = decltype(zero);
    if (call.op == Operator::sum) return reduce_with<Wrapping<T>>(call, cuda::std::plus<>{});
    return call.op == Operator::min ? reduce_with<T>(call, cuda::minimum<>{})
                                    : reduce_with<T>(call, cuda::maximum<>{});
  });
}

}  // namespace gpuprim::cub_calls
