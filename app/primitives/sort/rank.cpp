// The rank sort, which sorts a small input in one dispatch.
#include <bit>

#include "base/errors.hpp"
#include "primitives/segments/windows.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {

/// A workgroup owns one key fewer than it has gaps. It reads all the keys however few it owns, so
/// it owns as few as will give each multiprocessor no more than one workgroup.
std::uint32_t gaps_for(const Device& device, std::uint64_t items, std::uint32_t workgroup) {
  constexpr std::uint64_t least_owned = 31;
  const std::uint64_t owned =
      std::max(ceil_div(items, device.multiprocessors_or_guess()), least_owned);
  return std::min<std::uint64_t>(std::bit_ceil(owned + 1), std::bit_floor(workgroup));
}

std::uint64_t ranking_bytes(ElementType key_type, const Shape& shape, std::uint32_t gaps) {
  return std::uint64_t{gaps} * (2 * bytes_of(widened(key_type)) + 8) + shape.library_shared_bytes();
}

void plan_rank(PlanBuilder& builder, const Sort& sort, const Shape& shape, TileOnly /*settings*/) {
  constexpr std::uint32_t least_workgroup = 8;
  if (builder.capacity() > most_ranked_items)
    throw Unsupported("rank needs an n of at most {}", most_ranked_items);
  if (shape.workgroup < least_workgroup)
    throw Unsupported("rank needs a workgroup of {} or more", least_workgroup);
  const std::uint32_t gaps = gaps_for(builder.device(), builder.capacity(), shape.workgroup);
  builder.require_shared_memory(ranking_bytes(sort.key_type, shape, gaps) +
                                window_shared_bytes(shape));
  Constants constants = comparison_constants(sort);
  constants["TREE_LEVELS"] = std::countr_zero(gaps);
  NamedArguments arguments = key_mask_arguments(sort);
  arguments.emplace_back("keys_in", builder.port("input"));
  arguments.emplace_back(sort.gives_indices ? "values_out" : "keys_out", builder.port("output"));
  if (sort.value_type && !sort.gives_indices) {
    arguments.insert(arguments.end(), {{"values_in", builder.port("input_values")},
                                       {"values_out", builder.port("values")}});
  }
  // With a bound on its grid, a count needs no planning kernel.
  const std::uint32_t owned = gaps - 1;
  if (!sort.segments.is_plain()) {
    SegmentAccess access = segment_access(builder, sort.segments);
    constants.merge(access.constants);
    constants["WINDOW"] = owned;
    arguments = access.with(arguments);
  }
  builder.dispatch(
      "rank",
      shape.kernel(sort.segments.is_plain() ? "sort/rank/sort.comp" : "sort/rank/segments.comp",
                   constants),
      strided_extent(builder.capacity(), owned, most_ranked_items), arguments);
}

}  // namespace gpuprim
