#include <cub/device/device_reduce.cuh>
#include <cuda/functional>

#include "primitives/common/cub_narrow.cuh"
#include "primitives/common/cub_operands.cuh"
#include "primitives/reduce/reduce.hpp"

namespace gpuprim {
namespace {

template <class T, class Sum>
using Plus = cuda::std::plus<std::conditional_t<std::is_same_v<T, Sum>, void, Sum>>;

template <class T, class Result = T, class Combine>
cudaError_t reduce_with(LibraryCall& call, Operator op, Combine combine) {
  return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, call.buffer<const T>("input"),
                                   call.buffer<Result>("output"), call.count, combine,
                                   initial_value<Result>(op), stream_of(call));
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

#if CUB_VERSION >= 300200
/// The form of the call that takes requirements allocates its own scratch. This hands it the
/// scratch that was allocated beforehand.
struct ReadyScratch {
  void* memory;

  void* allocate_sync(std::size_t, std::size_t = 0) { return memory; }
  void deallocate_sync(void*, std::size_t, std::size_t = 0) noexcept {}
  void* allocate(cuda::stream_ref, std::size_t, std::size_t = 0) { return memory; }
  void deallocate(cuda::stream_ref, void*, std::size_t, std::size_t = 0) noexcept {}
  bool operator==(const ReadyScratch& other) const { return memory == other.memory; }
  bool operator!=(const ReadyScratch& other) const { return memory != other.memory; }
};

template <class T, class Sum = T>
cudaError_t atomic_sum(LibraryCall& call) {
  call.scratch_bytes = 1;  // all that it asks for
  if (call.scratch == nullptr) return cudaSuccess;
  const cuda::std::execution::env environment{
      cuda::stream_ref{stream_of(call)},
      cuda::std::execution::prop{cuda::mr::get_memory_resource, ReadyScratch{call.scratch}},
      cuda::execution::require(cuda::execution::determinism::not_guaranteed)};
  return cub::DeviceReduce::Reduce(call.buffer<const T>("input"), call.buffer<Sum>("output"),
                                   call.count, Plus<T, Sum>{}, Sum{}, environment);
}
#else
template <class T, class Sum = T>
cudaError_t atomic_sum(LibraryCall& call) {
  call.obstacle = "CUB has an atomic sum from CCCL 3.2 on";
  return cudaSuccess;
}
#endif

}  // namespace

int cub_atomic_sum(LibraryCall& call, const Reduce& reduce) {
  if (is_narrow(reduce.type)) {
    return with_narrow_summand(reduce.type, [&](auto item, auto zero) {
      return atomic_sum<decltype(item), decltype(zero)>(call);
    });
  }
  return with_type(reduce.type,
                   [&](auto zero) { return atomic_sum<Wrapping<decltype(zero)>>(call); });
}

int cub_reduce(LibraryCall& call, const Reduce& reduce) {
  const Operator op = reduce.op;
  if (is_narrow(reduce.type)) {
    return with_narrow_summand(reduce.type, [&](auto item, auto zero) {
      using Sum = decltype(zero);
      return reduce_with<decltype(item), Sum>(call, op, cuda::std::plus<Sum>{});
    });
  }
  return with_type(reduce.type, [&](auto zero) {
    using T = decltype(zero);
    if (finds_index(op)) return find_index<T>(call, op);
    if (op == Operator::sum) return reduce_with<Wrapping<T>>(call, op, cuda::std::plus<>{});
    return op == Operator::min ? reduce_with<T>(call, op, cuda::minimum<>{})
                               : reduce_with<T>(call, op, cuda::maximum<>{});
  });
}

}  // namespace gpuprim
