#include "backends/cub/sort.cuh"

namespace gpuprim::cub_calls {

cudaError_t sort_wide_keys(Call& call) {
  if (call.type == ElementType::u64) return sort<std::uint64_t>(call);
  if (call.type == ElementType::i64) return sort<std::int64_t>(call);
  return sort<double>(call);
}

}  // namespace gpuprim::cub_calls
