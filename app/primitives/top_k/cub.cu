#include <thrust/iterator/counting_iterator.h>

#include <cub/version.cuh>
#if CUB_VERSION >= 300200
#include <cub/device/device_topk.cuh>
#endif

#include "primitives/common/cub_operands.cuh"
#include "primitives/top_k/top_k.hpp"

namespace gpuprim {
namespace {

using Word = std::uint32_t;

/// Each thread counts the results that precede its own.
template <class Key>
__global__ void order(const Key* keys, const Word* indices, Word count, Key* sorted_keys,
                      Word* sorted_indices) {
  const Word mine = thread_index();
  if (mine >= count) return;
  Word rank = 0;
  for (Word other = 0; other < count; ++other)
    rank += keys[other] == keys[mine] ? other < mine : keys[other] > keys[mine];
  sorted_keys[rank] = keys[mine];
  sorted_indices[rank] = indices[mine];
}

template <class Key>
cudaError_t select(LibraryCall& call, const TopK& top) {
#if CUB_VERSION >= 300200
  const cuda::std::execution::env environment{
      cuda::stream_ref{stream_of(call)},
      cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                               cuda::execution::output_ordering::unsorted)};
  return cub::DeviceTopK::MaxPairs(call.scratch, call.scratch_bytes,
                                   call.buffer<const Key>("input"), call.buffer<Key>("best keys"),
                                   thrust::counting_iterator<Word>(0),
                                   call.buffer<Word>("best indices"), call.count,
                                   static_cast<int>(top.places_for(call.count)), environment);
#else
  call.obstacle = "CUB's DeviceTopK needs CCCL 3.2; configure with -DGPUPRIM_CCCL_DIR=HEADERS";
  return cudaSuccess;
#endif
}

template <class Key>
cudaError_t order_results(LibraryCall& call, const TopK& top) {
  const Word count = top.places_for(call.count);
  order<<<blocks_for(count), block_threads, 0, stream_of(call)>>>(
      call.buffer<const Key>("best keys"), call.buffer<const Word>("best indices"), count,
      call.buffer<Key>("output"), call.buffer<Word>("values"));
  return cudaGetLastError();
}

}  // namespace

int cub_top_k(LibraryCall& call, const TopK& top) {
  return is_float(top.type) ? select<float>(call, top) : select<Word>(call, top);
}

int cub_order_top_k(LibraryCall& call, const TopK& top) {
  return is_float(top.type) ? order_results<float>(call, top) : order_results<Word>(call, top);
}

int cub_take_first(LibraryCall& call, const TopK& top) {
  const std::size_t bytes = sizeof(Word) * top.places_for(call.count);
  for (const auto& [from, to] : {std::pair("sorted keys", "output"), {"sorted indices", "values"}})
    cudaMemcpyAsync(call.find(to), call.find(from), bytes, cudaMemcpyDefault, stream_of(call));
  return cudaGetLastError();
}

}  // namespace gpuprim
