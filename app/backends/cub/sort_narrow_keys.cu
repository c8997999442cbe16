#include "backends/cub/sort.cuh"

namespace gpuprim::cub_calls {

cudaError_t sort_narrow_keys(Call& call) {
  if (call.type == ElementType::u32) return sort<std::uint32_t>(call);
  if (call.type == ElementType::i32) return sort<std::int32_t>(call);
  return sort<float>(call);
}

}  // namespace gpuprim::cub_calls
