#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#if CUB_VERSION >= 300300
#include <cub/device/device_segmented_scan.cuh>
#endif

#include "primitives/common/cub_operands.cuh"
#include "primitives/segments/cub.hpp"

namespace gpuprim {
namespace {

using Word = std::uint32_t;

/// With no `offsets`, the segments are rows.
__global__ void write_offsets(const Word* offsets, Word row, Word segments, Word count,
                              Word* target) {
  const std::uint64_t segment = thread_index();
  if (segment > segments) return;
  const std::uint64_t start = offsets != nullptr ? offsets[segment] : segment * row;
  target[segment] = start < count ? start : count;
}

__global__ void write_keys(const Word* offsets, Word segments, Word count, Word* keys,
                           Word* indices) {
  const Word item = thread_index();
  if (item >= count) return;
  Word segment = 0;
  for (Word end = segments; end - segment > 1;) {
    const Word middle = segment + (end - segment) / 2;
    (offsets[middle] <= item ? segment : end) = middle;
  }
  if (keys != nullptr) keys[item] = segment;
  if (indices != nullptr) indices[item] = item - offsets[segment];
}

__global__ void spread(const Word* keys, const Word* totals, const Word* count, Word* target) {
  if (thread_index() < *count) target[keys[thread_index()]] = totals[thread_index()];
}

struct RowOf {
  Word row;
  __host__ __device__ Word operator()(Word item) const { return item / row; }
};

template <class Function>
cudaError_t with_keys(LibraryCall& call, const Segments& segments, SegmentForm form, Function run) {
  if (form == SegmentForm::by_key) return run(call.buffer<const Word>("segment keys"));
  return run(
      thrust::make_transform_iterator(thrust::counting_iterator<Word>(0), RowOf{segments.row}));
}

template <class T>
cudaError_t scan(LibraryCall& call, const Segments& segments, SegmentForm form, bool inclusive) {
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<T>("output");
  if (form == SegmentForm::by_offsets) {
#if CUB_VERSION >= 300300
    using Segmented = cub::DeviceSegmentedScan;
    const auto* offsets = call.buffer<const int>("segment offsets");
    const std::int64_t count = segments.count_for(call.count);
    return inclusive
               ? Segmented::InclusiveSegmentedSum(call.scratch, call.scratch_bytes, input, output,
                                                  offsets, offsets + 1, count, stream_of(call))
               : Segmented::ExclusiveSegmentedSum(call.scratch, call.scratch_bytes, input, output,
                                                  offsets, offsets + 1, count, stream_of(call));
#else
    call.obstacle = "CUB scans by offsets from CCCL 3.3 on";
    return cudaSuccess;
#endif
  }
  const cuda::std::equal_to<> equal;
  return with_keys(call, segments, form, [&](auto keys) {
    return inclusive
               ? cub::DeviceScan::InclusiveSumByKey(call.scratch, call.scratch_bytes, keys, input,
                                                    output, call.count, equal, stream_of(call))
               : cub::DeviceScan::ExclusiveSumByKey(call.scratch, call.scratch_bytes, keys, input,
                                                    output, call.count, equal, stream_of(call));
  });
}

template <class T>
cudaError_t reduce(LibraryCall& call, const Segments& segments, SegmentForm form) {
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<T>("output");
  const std::int64_t count = segments.count_for(call.count);
  if (form == SegmentForm::by_offsets) {
    const auto* offsets = call.buffer<const int>("segment offsets");
    return cub::DeviceSegmentedReduce::Sum(call.scratch, call.scratch_bytes, input, output, count,
                                           offsets, offsets + 1, stream_of(call));
  }
  if (form == SegmentForm::fixed_size) {
#if CUB_VERSION >= 300100
    return cub::DeviceSegmentedReduce::Sum(call.scratch, call.scratch_bytes, input, output, count,
                                           static_cast<int>(segments.row), stream_of(call));
#else
    call.obstacle = "CUB reduces rows of a fixed size from CCCL 3.1 on";
    return cudaSuccess;
#endif
  }
  return with_keys(call, segments, form, [&](auto keys) {
    return cub::DeviceReduce::ReduceByKey(
        call.scratch, call.scratch_bytes, keys, call.buffer<Word>("run keys"), input,
        call.buffer<T>("run totals"), call.buffer<Word>("run count"), cuda::std::plus<>{},
        call.count, stream_of(call));
  });
}

}  // namespace

int cub_prepare_segments(LibraryCall& call, const Segments& segments) {
  const Word count = segments.count_for(call.count);
  auto* offsets = call.buffer<Word>("segment offsets");
  write_offsets<<<blocks_for(count), block_threads, 0, stream_of(call)>>>(
      call.buffer<const Word>("offsets"), segments.row, count, call.count, offsets);
  auto* keys = call.buffer<Word>("segment keys");
  auto* indices = call.buffer<Word>("segment indices");
  if (keys != nullptr || indices != nullptr) {
    write_keys<<<blocks_for(call.count), block_threads, 0, stream_of(call)>>>(
        offsets, count, call.count, keys, indices);
  }
  return cudaGetLastError();
}

int cub_segmented_scan(LibraryCall& call, const Segments& segments, SegmentForm form, bool is_float,
                       bool inclusive) {
  return is_float ? scan<float>(call, segments, form, inclusive)
                  : scan<Word>(call, segments, form, inclusive);
}

int cub_segmented_reduce(LibraryCall& call, const Segments& segments, SegmentForm form,
                         bool is_float) {
  return is_float ? reduce<float>(call, segments, form) : reduce<Word>(call, segments, form);
}

int cub_spread_totals(LibraryCall& call, const Segments& segments) {
  const std::uint64_t count = segments.count_for(call.count);
  auto* output = call.buffer<Word>("output");
  cudaMemsetAsync(output, 0, sizeof(Word) * count, stream_of(call));
  spread<<<blocks_for(count), block_threads, 0, stream_of(call)>>>(
      call.buffer<const Word>("run keys"), call.buffer<const Word>("run totals"),
      call.buffer<const Word>("run count"), output);
  return cudaGetLastError();
}

}  // namespace gpuprim
