#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "primitives/common/cub_operands.cuh"
#include "primitives/segments/cub.hpp"

namespace gpuprim {
namespace {

template <class Key>
cudaError_t sort(LibraryCall& call, const Segments& segments, SegmentForm form, bool has_values) {
  const auto* keys = call.buffer<const Key>("input");
  auto* sorted_keys = call.buffer<Key>("output");
  const auto* values = call.buffer<const std::uint32_t>("input_values");
  auto* sorted_values = call.buffer<std::uint32_t>("values");
  const auto* offsets = call.buffer<const int>("segment offsets");
  const int count = static_cast<int>(segments.count_for(call.count));
  if (form == SegmentForm::radix) {
    using Radix = cub::DeviceSegmentedRadixSort;
    return has_values
               ? Radix::SortPairs(call.scratch, call.scratch_bytes, keys, sorted_keys, values,
                                  sorted_values, call.count, count, offsets, offsets + 1, 0, 32,
                                  stream_of(call))
               : Radix::SortKeys(call.scratch, call.scratch_bytes, keys, sorted_keys, call.count,
                                 count, offsets, offsets + 1, 0, 32, stream_of(call));
  }
  // It sorts the segments into classes by length, and reads the classes' sizes on the host.
  call.waits_for_device = true;
  using Sort = cub::DeviceSegmentedSort;
  return has_values ? Sort::StableSortPairs(call.scratch, call.scratch_bytes, keys, sorted_keys,
                                            values, sorted_values, call.count, count, offsets,
                                            offsets + 1, stream_of(call))
                    : Sort::SortKeys(call.scratch, call.scratch_bytes, keys, sorted_keys,
                                     call.count, count, offsets, offsets + 1, stream_of(call));
}

}  // namespace

int cub_segmented_sort(LibraryCall& call, const Segments& segments, SegmentForm form, bool is_float,
                       bool has_values) {
  return is_float ? sort<float>(call, segments, form, has_values)
                  : sort<std::uint32_t>(call, segments, form, has_values);
}

}  // namespace gpuprim
