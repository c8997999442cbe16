#include <cub/device/device_reduce.cuh>
#include <cuda/functional>

#include "primitives/common/cub_operands.cuh"
#include "primitives/reduce/reduce.hpp"

namespace gpuprim {
namespace {

template <class T, class Combine>
cudaError_t reduce_with(LibraryCall& call, Operator op, Combine combine) {
  return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, call.buffer<const T>("input"),
                                   call.buffer<T>("output"), call.count, combine,
                                   initial_value<T>(op), stream_of(call));
}

template <class T>
cudaError_t find_index(LibraryCall& call, Operator op) {
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<T>("output");
  auto* index = call.buffer<std::uint32_t>("values");
  return op == Operator::argmin
             ? cub::DeviceReduce::ArgMin(call.scratch, call.scratch_bytes, input, output, index,
                                         call.count, stream_of(call))
             : cub::DeviceReduce::ArgMax(call.scratch, call.scratch_bytes, input, output, index,
                                         call.count, stream_of(call));
}

}  // namespace

int cub_reduce(LibraryCall& call, const Reduce& reduce) {
  const Operator op = reduce.op;
  return with_type(reduce.type, [&](auto zero) {
    using T = decltype(zero);
    if (finds_index(op)) return find_index<T>(call, op);
    if (op == Operator::sum) return reduce_with<Wrapping<T>>(call, op, cuda::std::plus<>{});
    return op == Operator::min ? reduce_with<T>(call, op, cuda::minimum<>{})
                               : reduce_with<T>(call, op, cuda::maximum<>{});
  });
}

}  // namespace gpuprim
