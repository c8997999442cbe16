// The top-digit route: onesweep passes on the top digits and then a local sort, or else the full
// sort. All of them are recorded, and the GPU decides which run by writing their grids.
#include "base/errors.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t required_radix = 256;

Shape local_sort_shape(const SortSteps& sort, const Onesweep& settings) {
  const std::uint32_t workgroup = settings.local_sort_workgroup;
  const Shape shape =
      fit_shape(sort.builder().device(), workgroup != 0 ? workgroup : sort.shape().workgroup,
                settings.local_sort_items, sort.shape().subgroup);
  if (shape.emulated) {
    throw Unsupported("the local sort needs a native subgroup, which a workgroup of {} cannot have",
                      shape.workgroup);
  }
  return shape;
}

}  // namespace

bool can_take_top_digits(const SortSteps& sort, bool is_demanded) {
  const Sort& problem = sort.problem();
  // The two top digits of an f32 are mostly its exponent, so they tell too few keys apart.
  if (!problem.is_on_whole_keys || problem.buckets != 0 || problem.key_type == ElementType::f32)
    return false;
  if (is_narrow(problem.key_type)) return false;
  return sort.radix() == required_radix || is_demanded;
}

void plan_top_digits(SortSteps& sort, Onesweep& settings, Constants scatter) {
  PlanBuilder& builder = sort.builder();
  // A gather has rows of states for each scatter, and none are set aside for the top-digit ones.
  scatter["GATHER"] = settings.gather = 0;
  const Shape local_shape = local_sort_shape(sort, settings);
  const sort_layout::Layout local_memory =
      sort_layout::local_sort_memory(local_shape, sort.item_words());
  builder.require_shared_memory(local_memory.bytes);
  if (sort.radix() != required_radix)
    throw Unsupported(
        "the top-digit route needs 8-bit digits, whose counters do not fit this tile");

  const std::uint32_t top_scatters = sort.passes() / 2;
  const Slice grids = sort.share_buffer("grids", "shortcut grids", BufferRole::scratch,
                                        sort_layout::grids(top_scatters, sort.passes()));
  sort.define("TOP_SCATTERS", top_scatters);
  sort.define("MAX_ROW", builder.device().limits.max_groups[0]);
  sort.define("SCATTER_TILE", sort.shape().tile());
  sort.add_histogram(states_for(sort, scatter));
  builder.dispatch_fixed("choose",
                         sort.kernel("top_digits/choose", {{"LOCAL_SORT_TILE", local_shape.tile()},
                                                           {"HANDLES_IDLING", 1},
                                                           {"MISJUDGE", settings.misjudge}}),
                         1, sort.arguments());

  const WrittenGrid top_grids{grids, builder.last_step()};
  for (std::uint32_t turn = 0; turn < top_scatters; ++turn) {
    sort.add_pass_step("top scatter", sort.kernel("top_digits/top_scatter", scatter), turn,
                       top_grids);
  }
  const Slice finish_grid = grids + std::uint64_t{quad_bytes} * top_scatters;
  builder.dispatch_indirect("finish",
                            sort.kernel(local_shape, "top_digits/local_sort", local_memory.macros),
                            {finish_grid, top_grids.writer}, sort.arguments({{"pass", 0U}}));
  const WrittenGrid full_grids{finish_grid + quad_bytes, builder.last_step()};
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    sort.add_pass_step("scatter", sort.kernel("top_digits/full_scatter", scatter), pass,
                       full_grids);
  }
}

}  // namespace gpuprim
