#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "primitives/common/cub_operands.cuh"
#include "primitives/sort/cub/calls.hpp"

namespace gpuprim {
namespace {

using Word = std::uint32_t;

template <class Key>
cudaError_t sort_by_length(LibraryCall& call, const Sort& sort) {
  using Segmented = cub::DeviceSegmentedSort;
  const auto* keys = call.buffer<const Key>("input");
  auto* sorted_keys = call.buffer<Key>("output");
  const auto* offsets = call.buffer<const int>("segment offsets");
  const int segments = static_cast<int>(sort.segments.count_for(call.count));
  // It sorts the segments into classes by length, and reads the classes' sizes on the host.
  call.waits_for_device = true;
  if (!sort.value_type) {
    return Segmented::SortKeys(call.scratch, call.scratch_bytes, keys, sorted_keys, call.count,
                               segments, offsets, offsets + 1, stream_of(call));
  }
  return Segmented::StableSortPairs(
      call.scratch, call.scratch_bytes, keys, sorted_keys, call.buffer<const Word>("input_values"),
      call.buffer<Word>("values"), call.count, segments, offsets, offsets + 1, stream_of(call));
}

template <class Key>
cudaError_t sort_by_digits(LibraryCall& call, const Sort& sort, bool double_buffer) {
  using Radix = cub::DeviceSegmentedRadixSort;
  cub::DoubleBuffer<Key> keys(call.buffer<Key>("input"), call.buffer<Key>("output"));
  cub::DoubleBuffer<Word> values(call.buffer<Word>("input_values"), call.buffer<Word>("values"));
  const auto* offsets = call.buffer<const int>("segment offsets");
  const int segments = static_cast<int>(sort.segments.count_for(call.count));
  const auto run = [&](auto function, auto&&... buffers) {
    return function(call.scratch, call.scratch_bytes, buffers..., call.count, segments, offsets,
                    offsets + 1, sort.bits.low, sort.bits.high, stream_of(call));
  };
  const auto pairs = [](auto&&... all) { return Radix::SortPairs(all...); };
  const auto alone = [](auto&&... all) { return Radix::SortKeys(all...); };
  if (!double_buffer) {
    return sort.value_type
               ? run(pairs, keys.Current(), keys.Alternate(), values.Current(), values.Alternate())
               : run(alone, keys.Current(), keys.Alternate());
  }
  const cudaError_t error = sort.value_type ? run(pairs, keys, values) : run(alone, keys);
  call.ended_in_input = keys.selector == 0;
  return error;
}

/// Turns keys into unsigned numbers in the same order, with their segments above them, and back.
struct Packing {
  static constexpr Word sign = 0x8000'0000;

  explicit Packing(const Sort& sort)
      : is_float(gpuprim::is_float(sort.key_type)),
        bits(sort.bits.high),
        mask((std::uint64_t{1} << bits) - 1) {}

  __device__ Word rank_of(Word key) const {
    return !is_float ? key : (key & sign) != 0 ? ~key : key | sign;
  }
  __device__ std::uint64_t packed(std::uint64_t segment, Word key) const {
    return segment << bits | (rank_of(key) & mask);
  }
  /// Every key has the same bits above the mask, so `any_key` supplies them.
  __device__ Word unpacked(Word packed_key, Word any_key) const {
    const Word rank = (packed_key & mask) | (rank_of(any_key) & ~mask);
    return !is_float ? rank : (rank & sign) != 0 ? rank ^ sign : ~rank;
  }

  bool is_float;
  Word bits;
  Word mask;
};

template <class Packed>
__global__ void pack(Packing packing, const Word* segments, const Word* keys, Word count,
                     Packed* target) {
  if (const Word item = thread_index(); item < count)
    target[item] = packing.packed(segments[item], keys[item]);
}

template <class Packed>
__global__ void unpack(Packing packing, const Packed* sorted, const Word* keys, Word count,
                       Word* target) {
  if (const Word item = thread_index(); item < count)
    target[item] = packing.unpacked(sorted[item], keys[0]);
}

template <class Launch>
cudaError_t with_packed_type(ElementType type, const Launch& launch) {
  type == ElementType::u32 ? launch(Word{}) : launch(std::uint64_t{});
  return cudaGetLastError();
}

}  // namespace

int cub_segmented_sort(LibraryCall& call, const Sort& sort) {
  return is_float(sort.key_type) ? sort_by_length<float>(call, sort)
                                 : sort_by_length<Word>(call, sort);
}

int cub_segmented_radix_sort(LibraryCall& call, const Sort& sort, bool double_buffer) {
  return is_float(sort.key_type) ? sort_by_digits<float>(call, sort, double_buffer)
                                 : sort_by_digits<Word>(call, sort, double_buffer);
}

int cub_pack_keys(LibraryCall& call, const Sort& sort, ElementType packed) {
  return with_packed_type(packed, [&](auto zero) {
    pack<<<blocks_for(call.count), block_threads, 0, stream_of(call)>>>(
        Packing(sort), call.buffer<const Word>("segment keys"), call.buffer<const Word>("input"),
        call.count, call.buffer<decltype(zero)>("packed keys"));
  });
}

int cub_unpack_keys(LibraryCall& call, const Sort& sort, ElementType packed) {
  return with_packed_type(packed, [&](auto zero) {
    unpack<<<blocks_for(call.count), block_threads, 0, stream_of(call)>>>(
        Packing(sort), call.buffer<const decltype(zero)>("sorted packed keys"),
        call.buffer<const Word>("input"), call.count, call.buffer<Word>("output"));
  });
}

}  // namespace gpuprim
