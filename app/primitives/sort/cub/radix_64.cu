#include "primitives/sort/cub/radix.cuh"

namespace gpuprim {

int cub_radix_sort_64(LibraryCall& call, const Sort& sort, bool double_buffer) {
  if (is_float(sort.key_type)) return sort_keys_of<double>(call, sort, double_buffer);
  return is_unsigned(sort.key_type) ? sort_keys_of<std::uint64_t>(call, sort, double_buffer)
                                    : sort_keys_of<std::int64_t>(call, sort, double_buffer);
}

}  // namespace gpuprim
