#include "primitives/sort_plan.hpp"

#include "base/errors.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/sort_steps.hpp"

namespace gpuprim {
namespace {

/// Of the look-back, as kernels/sort/digits.glsl allows for.
constexpr std::uint32_t widest_window = 16;

Constants onesweep_constants(const SortSteps& sort, const Tuning& tuning) {
  Constants constants = lookback_constants(sort.builder(), sort.shape(), tuning);
  constants["WINDOW"] = tuning.at("window");
  return constants;
}

/// The scatters' states: so many rows for each block of so many items.
struct StateBlock {
  std::uint32_t items = 1;
  std::uint32_t rows = 0;
};

/// As kernels/sort/gather.glsl and look_back.glsl map them.
StateBlock state_block(const SortSteps& sort, const Constants& constants) {
  if (constants.at("GATHER") == 0) return {sort.shape().tile(), 1};
  const auto window = static_cast<std::uint32_t>(constants.at("WINDOW"));
  return {window * sort.shape().tile(), sort.passes() * (1 + window)};
}

/// It also clears the states.
void add_histogram(SortSteps& sort, StateBlock block) {
  // Each workgroup adds all its bins to the totals, so a small sort has few, with two tiles each.
  constexpr std::uint64_t least_groups = 128;
  constexpr std::uint64_t most_groups = 528;
  constexpr std::uint64_t items_per_group = 16384;
  constexpr std::uint32_t most_bytes_per_thread = 64;
  PlanBuilder& builder = sort.builder();
  // kernels/sort/digits.glsl and totals.glsl map these two.
  const std::uint64_t row_bytes = std::uint64_t{4} * sort.radix();
  const std::uint64_t blocks =
      std::max<std::uint64_t>(ceil_div(builder.capacity(), block.items), 1);
  const std::uint64_t state_rows = widest_window + block.rows * blocks;
  sort.share("tables",
             builder.add_buffer("tables", BufferRole::scratch, 256 + row_bytes * state_rows));
  sort.share("totals", builder.add_buffer("totals", BufferRole::persistent,
                                          128 + 2 * row_bytes * sort.passes()));
  Shape shape = sort.shape();
  const std::uint64_t vectors = ceil_div(builder.capacity(), std::uint64_t{4} * shape.workgroup);
  shape.items = std::clamp<std::uint64_t>(4 * ceil_div(vectors, 2 * least_groups), 4,
                                          most_bytes_per_thread / bytes_of(sort.subject().type()));
  const std::uint32_t groups =
      std::clamp<std::uint64_t>(builder.capacity() / items_per_group, least_groups, most_groups);
  builder.dispatch(
      "histogram",
      sort.kernel(shape, "histogram", {{"BLOCK_ITEMS", block.items}, {"BLOCK_ROWS", block.rows}}),
      strided_extent(builder.capacity(), shape.tile(), groups),
      sort.arguments({{"source", builder.port("input")}}));
}

void add_pass_step(const SortSteps& sort, const std::string& name, const Kernel& kernel,
                   std::uint32_t pass) {
  sort.builder().dispatch(fmt::format("{} {}", name, pass), kernel, {sort.shape().tile()},
                          sort.arguments({{"pass", pass}}));
}

/// Not for f32: with the exponent in them, its two top digits tell too few keys apart.
bool can_take_shortcut(const SortSteps& sort) {
  const Case& subject = sort.subject();
  // A shortcut that the user asked for is not given up for the profile's narrower digits.
  const bool is_demanded = subject.chosen("finish_items") && !subject.chosen("digit_bits");
  return !subject.has("bits") && !subject.has("buckets") && subject.type() != ElementType::f32 &&
         (sort.radix() == 256 || is_demanded);
}

Shape finish_shape(const SortSteps& sort, const Tuning& tuning) {
  const std::uint32_t workgroup = tuning.at("finish_workgroup");
  const Shape shape =
      fit_shape(sort.builder().device(), workgroup != 0 ? workgroup : sort.shape().workgroup,
                tuning.at("finish_items"), sort.shape().subgroup);
  if (shape.emulated) {
    throw Unsupported("the finish needs a native subgroup, which a workgroup of {} cannot have",
                      shape.workgroup);
  }
  sort.builder().require_shared_memory(std::uint64_t{shape.tile()} * sort.item_bytes() +
                                       shape.library_shared_bytes());
  return shape;
}

/// The scatters on the top digits, the finish, and the whole sort. The GPU decides which of them
/// run, as kernels/sort/schedule.glsl describes.
void add_shortcut(SortSteps& sort, const Tuning& tuning, Constants scatter_constants) {
  constexpr std::uint64_t grid_bytes = 16;
  PlanBuilder& builder = sort.builder();
  const Shape finish = finish_shape(sort, tuning);
  if (sort.radix() != 256)
    throw Unsupported("the shortcut needs 8-bit digits, whose counters do not fit this tile");
  const std::uint32_t top_scatters = sort.passes() / 2;
  const Slice grids = builder.add_buffer("shortcut grids", BufferRole::scratch,
                                         grid_bytes * (top_scatters + 1 + sort.passes()));
  sort.define("TOP_SCATTERS", top_scatters);
  sort.share("grids", grids);
  sort.define("MAX_ROW", builder.device().limits.max_groups[0]);
  sort.define("SCATTER_TILE", sort.shape().tile());
  add_histogram(sort, state_block(sort, scatter_constants));
  builder.dispatch_fixed("choose",
                         sort.kernel("choose", {{"FINISH_WINDOW", finish.tile()},
                                                {"MISJUDGE", tuning.at("misjudge")}}),
                         1, sort.arguments({}));

  Slice grid = grids;
  const auto add_step = [&](const std::string& name, const Kernel& kernel, std::uint32_t pass) {
    builder.dispatch_indirect(name, kernel, std::exchange(grid, grid + grid_bytes),
                              sort.arguments({{"pass", pass}}));
  };
  const Kernel scatter = sort.kernel("onesweep", scatter_constants);
  scatter_constants["ON_TOP_DIGITS"] = 1;
  for (std::uint32_t turn = 0; turn < top_scatters; ++turn) {
    add_step(fmt::format("top scatter {}", turn), sort.kernel("onesweep", scatter_constants), turn);
  }
  add_step("finish", sort.kernel(finish, "finish"), 0);
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    add_step(fmt::format("scatter {}", pass), scatter, pass);
  }
}

void plan_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   const Tuning& tuning) {
  SortSteps sort(builder, subject, shape, tuning);
  Constants constants = onesweep_constants(sort, tuning);
  // Atomic ranks are checked on the keys alone, which show only this much.
  const std::uint32_t atomic_ranks =
      setting(builder, tuning, "atomic_ranks", !sort.has_values() && !subject.has("bits"));
  sort.define("ATOMIC_RANKS", atomic_ranks);
  sort.define("MISRANK", setting(builder, tuning, "misrank", atomic_ranks == 1));
  sort.define("ALIGNED_RUNS", setting(builder, tuning, "aligned_runs", sort.has_values()));
  sort.require_scatter_memory(!sort.has_values());

  const bool has_shortcut = setting(builder, tuning, "finish_items", can_take_shortcut(sort)) != 0;
  setting(builder, tuning, "finish_workgroup", has_shortcut);
  setting(builder, tuning, "misjudge", has_shortcut);
  if (has_shortcut) {
    // Its states would need rows for the top scatters too.
    constants["GATHER"] = setting(builder, tuning, "gather", false);
    add_shortcut(sort, tuning, constants);
    return;
  }
  add_histogram(sort, state_block(sort, constants));
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    add_pass_step(sort, "scatter", sort.kernel("onesweep", constants), pass);
  }
  sort.add_offsets();
}

void plan_counting(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   const Tuning& tuning) {
  SortSteps sort(builder, subject, shape, tuning);
  const Constants constants = onesweep_constants(sort, tuning);
  if (sort.passes() > 1) {
    throw Unsupported("counting takes at most {} buckets, not {}", sort.radix(),
                      Sort(subject).buckets);
  }
  if (!sort.has_values()) {
    if (tuning.at("stall") != 0) throw Unsupported("counting without values has no wait to stall");
    setting(builder, tuning, "gather", false);
    add_histogram(sort, {});
    builder.dispatch("fill", sort.kernel("fill"), {shape.tile()}, sort.arguments({}));
    return;
  }
  if (shape.subgroup < 4) throw Unsupported("counting with values needs a subgroup of 4 or more");
  sort.define("FILLS_KEYS", 1);
  sort.share("packed_keys", builder.add_buffer("packed keys", BufferRole::scratch,
                                               4 * ceil_div(builder.capacity(), 4)));
  sort.define("ALIGNED_RUNS", 1);
  sort.require_scatter_memory(true);
  add_histogram(sort, state_block(sort, constants));
  add_pass_step(sort, "scatter", sort.kernel("onesweep", constants), 0);
}

void plan_count_scan_scatter(PlanBuilder& builder, const Case& subject, const Shape& shape,
                             const Tuning& tuning) {
  SortSteps sort(builder, subject, shape, tuning);
  sort.require_scatter_memory(!sort.has_values());
  sort.share("totals",
             builder.add_buffer("totals", BufferRole::scratch, std::uint64_t{4} * sort.radix()));
  sort.share("counts",
             builder.add_buffer("counts", BufferRole::scratch, 4 * sort.tiles() * sort.radix()));
  sort.share("row_length", static_cast<std::uint32_t>(sort.tiles()));
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    add_pass_step(sort, "count", sort.kernel("count"), pass);
    builder.dispatch_fixed(fmt::format("scan {}", pass), sort.kernel("scan_counts"), sort.radix(),
                           sort.arguments({}));

    add_pass_step(sort, "scatter", sort.kernel("scatter"), pass);
  }
  sort.add_offsets();
}

std::vector<Parameter> sort_parameters(std::vector<Parameter> others = {}) {
  // A mask with a bit for each pass sets the least width.
  others.push_back({"digit_bits", 2, 8, {}});
  return tile_parameters({4, 6, 8, 12, 15, 19, 23, 30, 37, 42}, others);
}

Parameter window() { return {"window", 1, widest_window, {4, 16}}; }

}  // namespace

std::vector<Algorithm> radix_sort_algorithms() {
  std::vector<Params> stresses = lookback_stresses();
  stresses.push_back({{"atomic_ranks", "1"}, {"misrank", "1"}, {"values", "none"}, {"bits", ""}});
  stresses.push_back({{"finish_items", "3"}, {"misjudge", "1"}, {"bits", ""}});
  return {{"onesweep",
           sort_parameters(lookback_parameters({window(),
                                                {"atomic_ranks", 0, 1, {0, 1}},
                                                {"aligned_runs", 0, 1, {0, 1}},
                                                // kernels/sort/segments.glsl has a bit for each.
                                                {"finish_items", 0, 31, {0, 11}},
                                                {"finish_workgroup", 0, 1024, {256, 512}},
                                                fault_hook("misrank", 1),
                                                fault_hook("misjudge", 1)})),
           plan_onesweep, stresses},
          {"count-scan-scatter", sort_parameters(), plan_count_scan_scatter}};
}

std::vector<Algorithm> bucket_sort_algorithms() {
  std::vector<Algorithm> algorithms = radix_sort_algorithms();
  algorithms.front().stresses.pop_back();  // buckets take no shortcut
  algorithms.push_back({"counting", sort_parameters(lookback_parameters({window()})), plan_counting,
                        lookback_stresses()});
  return algorithms;
}

}  // namespace gpuprim
