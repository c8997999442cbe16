#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "primitives/common/cub_operands.cuh"
#include "primitives/sort/cub/calls.hpp"

namespace gpuprim {

/// `buffers` are the keys and any values, as DoubleBuffers or as input and output pointers.
template <class Key, bool with_values, class... Buffers>
cudaError_t sort_buffers(LibraryCall& call, const Sort& sort, Buffers&&... buffers) {
  using Radix = cub::DeviceRadixSort;
  const auto run = [&](auto function) {
    return function(call.scratch, call.scratch_bytes, buffers..., call.count, sort.bits.low,
                    sort.bits.high, stream_of(call));
  };
  if constexpr (sizeof(Key) >= 4 && with_values) {
    if (sort.descending)
      return run([](auto&&... all) { return Radix::SortPairsDescending(all...); });
  } else if constexpr (sizeof(Key) >= 4) {
    if (sort.descending)
      return run([](auto&&... all) { return Radix::SortKeysDescending(all...); });
  }
  if constexpr (with_values) {
    return run([](auto&&... all) { return Radix::SortPairs(all...); });
  } else {
    return run([](auto&&... all) { return Radix::SortKeys(all...); });
  }
}

template <class Key, class Value>
cudaError_t sort_pairs(LibraryCall& call, const Sort& sort, bool double_buffer,
                       cub::DoubleBuffer<Key>& keys) {
  cub::DoubleBuffer<Value> values(call.buffer<Value>("input_values"), call.buffer<Value>("values"));
  return double_buffer ? sort_buffers<Key, true>(call, sort, keys, values)
                       : sort_buffers<Key, true>(call, sort, keys.Current(), keys.Alternate(),
                                                 values.Current(), values.Alternate());
}

template <class Key>
cudaError_t sort_keys_of(LibraryCall& call, const Sort& sort, bool double_buffer) {
  cub::DoubleBuffer<Key> keys(call.buffer<Key>("input"), call.buffer<Key>("output"));
  const cudaError_t error =
      sort.value_type == ElementType::u32
          ? sort_pairs<Key, std::uint32_t>(call, sort, double_buffer, keys)
      : sort.value_type ? sort_pairs<Key, WideValue<Key>>(call, sort, double_buffer, keys)
      : double_buffer   ? sort_buffers<Key, false>(call, sort, keys)
                        : sort_buffers<Key, false>(call, sort, keys.Current(), keys.Alternate());
  call.ended_in_input = double_buffer && keys.selector == 0;
  return error;
}

}  // namespace gpuprim
