#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>

#include "primitives/common/cub_narrow.cuh"
#include "primitives/common/cub_operands.cuh"
#include "primitives/sort/cub/calls.hpp"

namespace gpuprim {
namespace {

template <class Key>
struct PrecedesOnBits {
  explicit PrecedesOnBits(const Sort& sort)
      : mask(~Key{0} >> (8 * sizeof(Key) - sort.bits.width()) << sort.bits.low),
        flip(sort.descending ? ~Key{0} : 0) {}

  __device__ bool operator()(Key left, Key right) const {
    return ((left ^ flip) & mask) < ((right ^ flip) & mask);
  }

  Key mask;
  Key flip;
};

template <class Key, class Precedes>
cudaError_t sort_by(LibraryCall& call, const Sort& sort, Precedes precedes) {
  using Merge = cub::DeviceMergeSort;
  auto* keys = call.buffer<Key>("input");
  const auto sort_pairs = [&](auto* values) {
    return Merge::StableSortPairs(call.scratch, call.scratch_bytes, keys, values, call.count,
                                  precedes, stream_of(call));
  };
  if (sort.value_type == ElementType::u32)
    return sort_pairs(call.buffer<std::uint32_t>("input_values"));
  if (sort.value_type) return sort_pairs(call.buffer<WideValue<Key>>("input_values"));
  return Merge::StableSortKeys(call.scratch, call.scratch_bytes, keys, call.count, precedes,
                               stream_of(call));
}

}  // namespace

int cub_merge_sort(LibraryCall& call, const Sort& sort) {
  call.ended_in_input = true;
  if (is_narrow(sort.key_type)) {
    return with_16_bit_key(sort.key_type, [&](auto zero) {
      return sort_by<decltype(zero)>(call, sort, cuda::std::less<decltype(zero)>{});
    });
  }
  return with_type(sort.key_type, [&](auto zero) {
    using Key = decltype(zero);
    if constexpr (std::is_unsigned_v<Key>) {
      if (!sort.is_on_whole_keys) return sort_by<Key>(call, sort, PrecedesOnBits<Key>(sort));
    }
    return sort.descending ? sort_by<Key>(call, sort, cuda::std::greater<Key>{})
                           : sort_by<Key>(call, sort, cuda::std::less<Key>{});
  });
}

}  // namespace gpuprim
