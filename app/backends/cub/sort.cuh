#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "backends/cub/calls.hpp"

namespace gpuprim::cub_calls {

/// `buffers` are the keys and any values, as DoubleBuffers or as input and output pointers.
template <bool with_values, class... Buffers>
cudaError_t sort_buffers(Call& call, Buffers&&... buffers) {
  using Sort = cub::DeviceRadixSort;
  const auto run = [&](auto sort) {
    return sort(call.scratch, call.scratch_bytes, buffers..., call.count, call.low_bit,
                call.high_bit, call.stream);
  };
  if constexpr (with_values) {
    return call.descending ? run([](auto&... all) { return Sort::SortPairsDescending(all...); })
                           : run([](auto&... all) { return Sort::SortPairs(all...); });
  } else {
    return call.descending ? run([](auto&... all) { return Sort::SortKeysDescending(all...); })
                           : run([](auto&... all) { return Sort::SortKeys(all...); });
  }
}

template <class Key, class Value>
cudaError_t sort_pairs(Call& call, cub::DoubleBuffer<Key>& keys) {
  cub::DoubleBuffer<Value> values(static_cast<Value*>(call.input_values),
                                  static_cast<Value*>(call.second_output));
  return call.double_buffer ? sort_buffers<true>(call, keys, values)
                            : sort_buffers<true>(call, keys.Current(), keys.Alternate(),
                                                 values.Current(), values.Alternate());
}

template <class Key>
cudaError_t sort(Call& call) {
  cub::DoubleBuffer<Key> keys(static_cast<Key*>(call.input), static_cast<Key*>(call.output));
  const cudaError_t error = call.value_bytes == 4   ? sort_pairs<Key, std::uint32_t>(call, keys)
                            : call.value_bytes == 8 ? sort_pairs<Key, std::uint64_t>(call, keys)
                            : call.double_buffer
                                ? sort_buffers<false>(call, keys)
                                : sort_buffers<false>(call, keys.Current(), keys.Alternate());
  call.ended_in_input = call.double_buffer && keys.selector == 0;
  return error;
}

}  // namespace gpuprim::cub_calls
