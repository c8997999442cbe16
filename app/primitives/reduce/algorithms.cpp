#include "primitives/reduce/algorithms.hpp"

#include <bit>
#include <numeric>

#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/segments/carries.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {
namespace {

/// The room for one partial result, enough for the widest Value.
constexpr std::uint32_t partial_bytes = 16;
/// How many times `collect` polls for a total. Each further tile of a share adds about the polls
/// that an H100 makes while it reads one, since the fall-back is far slower than waiting for the
/// share.
constexpr std::uint32_t collect_patience = 256;
constexpr std::uint32_t patience_for_each_tile = 16;

/// The macros of kernels/reduce/partials.glsl.
Constants reduce_constants(const PlanBuilder& builder, const Reduce& reduce) {
  Constants constants = operator_constants(reduce, builder.device().limits);
  constants["PARTIAL_WORDS"] = partial_bytes / 4;
  return constants;
}

NamedArguments with_results(const PlanBuilder& builder, const Reduce& reduce,
                            NamedArguments arguments) {
  arguments.emplace_back("result", builder.port("output"));
  if (finds_index(reduce.op)) arguments.emplace_back("result_index", builder.port("values"));
  return arguments;
}

struct SinglePass {
  std::uint32_t groups = 0;

  void bind(const Binder& bind) {
    bind(groups, grid_bound("groups", 1, {128, 256, 512, 1024, 2048, 4096, 8192}));
  }
};

void plan_single_pass(PlanBuilder& builder, const Reduce& reduce, const Shape& shape,
                      SinglePass settings) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const Extent extent = strided_extent(builder.capacity(), shape.tile(), settings.groups);
  const std::uint32_t groups = extent.max_groups;
  const Grid grid = fold_grid(groups, builder.device().limits);
  const Slice partials = builder.add_buffer("partials", BufferRole::scratch,
                                            std::uint64_t{partial_bytes} * grid[0] * grid[1]);
  builder.dispatch(
      "reduce", shape.kernel("reduce/single_pass.comp", reduce_constants(builder, reduce)), extent,
      with_results(builder, reduce,
                   {{"source", builder.port("input")},
                    {"partials", partials},
                    {"finished", builder.add_buffer("finished", BufferRole::persistent, 4)}}));
  builder.plan().leeway.sum_depth = 2 * tile_sum_depth(shape) +
                                    ceil_div(ceil_div(builder.capacity(), shape.tile()), groups) +
                                    ceil_div(groups, shape.workgroup);
}

/// The fall-back of a strided `collect` may read nearly all the items with one subgroup.
void require_short_fall_back(const PlanBuilder& builder, const Shape& shape) {
  const std::uint64_t most = std::uint64_t{50'000} * shape.subgroup;
  if (builder.device().is_cpu_driver() && builder.capacity() > most) {
    throw Unsupported(
        "collect with shares takes at most {} items on a CPU device, which may cut long loops "
        "short",
        most);
  }
}

struct Collect {
  /// With 0, each tile has a workgroup of its own.
  std::uint32_t shares = 0;
  std::uint32_t stall = 0;

  void bind(const Binder& bind) {
    bind(shares, grid_bound("shares", 0, {0, 256, 1024}));
    bind(stall, fault_hook("collect_stall", 1024));
  }
};

void plan_collect(PlanBuilder& builder, const Case& subject, const Shape& shape, Collect settings) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const bool is_strided = settings.shares != 0;
  const std::uint64_t tiles =
      std::max<std::uint64_t>(ceil_div(builder.capacity(), shape.tile()), 1);
  Extent extent{shape.tile()};
  std::uint64_t shares = tiles;
  if (is_strided) {
    require_short_fall_back(builder, shape);
    extent = strided_extent(builder.capacity(), shape.tile(), settings.shares);
    const Grid grid = fold_grid(extent.max_groups, builder.device().limits);
    shares = std::uint64_t{grid[0]} * grid[1];
  }
  const std::uint32_t further_tiles = ceil_div(tiles, shares) - 1;
  Constants constants = reduce_constants(builder, subject);
  constants["STRIDED"] = is_strided ? 1 : 0;
  constants.merge(waiting_constants(
      builder, shape, collect_patience + patience_for_each_tile * further_tiles, settings.stall));
  const Slice states =
      is_strided ? add_fixed_states(builder, shares) : add_tile_states(builder, shape);
  builder.dispatch(
      "reduce", shape.kernel("reduce/collect.comp", constants), extent,
      with_results(builder, subject, {{"source", builder.port("input")}, {"states", states}}));
  // A tile that is recomputed is summed by one subgroup.
  builder.plan().leeway.sum_depth = 2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                                    further_tiles + ceil_div(shares, shape.workgroup);
}

void plan_hierarchical(PlanBuilder& builder, const Reduce& reduce, const Shape& shape,
                       TileOnly /*settings*/) {
  require_shrinking_tile(shape);
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = reduce_constants(builder, reduce);
  Slice source = builder.port("input");
  Extent extent{shape.tile()};
  for (std::uint32_t level = 0;; ++level) {
    const std::uint64_t tiles =
        ceil_div(ceil_div(builder.capacity(), extent.divisor), shape.tile());
    const bool last = tiles <= 1;
    constants["FIRST_LEVEL"] = level == 0 ? 1 : 0;
    constants["LAST_LEVEL"] = last ? 1 : 0;
    NamedArguments arguments = with_results(builder, reduce, {{"source", source}});
    if (!last) {
      source = builder.add_buffer(fmt::format("partials {}", level), BufferRole::scratch,
                                  partial_bytes * tiles);
      arguments.emplace_back("partials", source);
    }
    builder.dispatch(fmt::format("reduce tiles {}", level),
                     shape.kernel("reduce/tiles.comp", constants), extent, arguments);
    builder.plan().leeway.sum_depth += tile_sum_depth(shape);
    if (last) return;
    extent.divisor *= shape.tile();
  }
}

void plan_rows(PlanBuilder& builder, const Case& subject, const Shape& shape,
               TileOnly /*settings*/) {
  builder.plan().leeway.sum_depth = add_row_reduction(
      builder, shape,
      {.name = "reduce",
       .row = Segments(subject).row,
       .constants = operator_constants(subject, builder.device().limits),
       .arguments = with_results(builder, subject, {{"source", builder.port("input")}})});
}

SegmentedPass segmented_pass(const PlanBuilder& builder, const Case& subject, const Shape& shape) {
  const Reduce reduce = subject;
  const std::uint64_t value_bytes =
      bytes_of(widened(reduce.result_type)) + (finds_index(reduce.op) ? 4 : 0);
  return {"reduce", {}, with_results(builder, reduce, {}), value_bytes * shape.tile()};
}

/// The threads that share a row of `vectors` vectors, if each thread should load `loads` at once.
std::uint32_t team_size(const Shape& shape, std::uint32_t vectors, std::uint32_t loads) {
  if (vectors >= std::uint64_t{shape.workgroup} * loads) return shape.workgroup;
  // Fewer threads need fewer shuffles, but a team's loads should cover a whole cache line.
  constexpr std::uint32_t vectors_in_line = 8;
  const std::uint32_t most = std::bit_ceil(vectors);
  return std::min({std::max(std::bit_floor(most / loads), vectors_in_line), most, shape.subgroup});
}

/// Tells kernels/lib/tile.glsl how the rows are aligned, and returns the VECTOR that it then has.
std::uint32_t choose_vector(RowReduction& reduction, const Shape& shape) {
  Constants& constants = reduction.constants;
  if (!constants.contains("ITEM_BITS")) {
    const std::uint32_t in_quad = 4 / constants.at("ELEMENT_WORDS");
    constants["UNALIGNED"] = reduction.row % in_quad != 0 ? 1 : 0;
    return reduction.row % in_quad == 0 && shape.items % in_quad == 0 ? in_quad : 1;
  }
  const std::uint32_t bits = constants.at("ITEM_BITS");
  const std::uint32_t vector = std::gcd(std::gcd(reduction.row, shape.items), 128 / bits);
  return constants["MOST_VECTOR"] = vector * bits < 32 ? 1 : vector;
}

}  // namespace

std::uint64_t add_row_reduction(PlanBuilder& builder, const Shape& shape, RowReduction reduction) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const std::uint32_t row = reduction.row;
  const std::uint32_t vector = choose_vector(reduction, shape);
  const std::uint32_t thread_vectors = shape.items / vector;
  const std::uint32_t team = team_size(shape, row / vector, thread_vectors);
  const std::uint32_t loads = std::min<std::uint64_t>(ceil_div(row / vector, team), thread_vectors);
  const std::uint32_t team_rows = thread_vectors / loads;
  reduction.constants.insert(
      {{"ROW", row}, {"TEAM", team}, {"TEAM_ROWS", team_rows}, {"LOADS", loads}});
  builder.dispatch(reduction.name, shape.kernel("reduce/rows.comp", reduction.constants),
                   {shape.workgroup / team * team_rows * row, reduction.divisor},
                   reduction.arguments);
  return ceil_div(row, team) + tile_sum_depth(shape);
}

std::vector<Algorithm> reduce_algorithms() {
  const std::vector<Parameter> tile = tile_parameters({4, 8, 16, 32});
  std::vector<Algorithm> all{
      with_settings<SinglePass>({"single-pass", tile}, plan_single_pass),
      with_settings<TileOnly>({"hierarchical", tile}, plan_hierarchical),
      with_settings<Collect>(
          {.name = "collect", .parameters = tile, .stresses = {{{"collect_stall", "2"}}}},
          plan_collect),
      with_settings<TileOnly>({.name = "rows", .parameters = tile, .layouts = {"row"}}, plan_rows)};
  std::ranges::move(segmented_algorithms(segmented_pass), std::back_inserter(all));
  return all;
}

std::vector<Params> reduce_rare_paths() {
  const auto strided = [](Params settings) {
    settings.insert({{"algorithm", "collect"}, {"n", "10000"}, {"items", "4"}, {"shares", "3"}});
    return settings;
  };
  // A count leaves some workgroups with no items. A sum shows a tile that is added twice.
  return {
      strided({{"op", "sum"}, {"type", "f32"}}),
      strided({{"op", "sum"}, {"type", "u32"}, {"count", "10000"}, {"collect_stall", "2"}}),
      strided({{"op", "argmin"}, {"type", "i64"}, {"count", "10000"}}),
      strided({{"op", "argmax"}, {"type", "f32"}, {"collect_stall", "2"}}),
      // A segment of so many tiles that their totals are read in batches, of which one has a gap.
      {{"algorithm", "segmented-lookback"},
       {"segments", "giant"},
       {"n", "100000"},
       {"workgroup", "32"},
       {"items", "2"},
       {"stall", "500"},
       {"op", "sum"},
       {"distribution", "uniform"}}};
}

}  // namespace gpuprim
