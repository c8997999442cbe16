#include "primitives/common/cub_narrow.cuh"
#include "primitives/sort/cub/radix.cuh"

namespace gpuprim {

int cub_radix_sort_16(LibraryCall& call, const Sort& sort, bool double_buffer) {
  return with_16_bit_key(sort.key_type, [&](auto zero) {
    return sort_keys_of<decltype(zero)>(call, sort, double_buffer);
  });
}

}  // namespace gpuprim
