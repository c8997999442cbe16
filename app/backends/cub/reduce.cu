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

cudaError_t arg_reduce(Call& call) {
  return with_type(call.type, [&](auto zero) {
    using T = decltype(zero);
    const auto* input = static_cast<const T*>(call.input);
    auto* output = static_cast<T*>(call.output);
    auto* index = static_cast<std::uint32_t*>(call.second_output);
    return call.op == Operator::argmin
               ? cub::DeviceReduce::ArgMin(call.scratch, call.scratch_bytes, input, output, index,
                                           call.count, call.stream)
               : cub::DeviceReduce::ArgMax(call.scratch, call.scratch_bytes, input, output, index,
                                           call.count, call.stream);
  });
}

}  // namespace gpuprim::cub_calls
