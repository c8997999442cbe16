#include "primitives/sort/cub/radix.cuh"

namespace gpuprim {

int cub_radix_sort_32(LibraryCall& call, const Sort& sort, bool double_buffer) {
  if (is_float(sort.key_type)) return sort_keys_of<float>(call, sort, double_buffer);
  return is_unsigned(sort.key_type) ? sort_keys_of<std::uint32_t>(call, sort, double_buffer)
                                    : sort_keys_of<std::int32_t>(call, sort, double_buffer);
}

}  // namespace gpuprim
