// The interpolation sort: a workgroup sorts each segment, or each piece of a long one, and a few
// passes then merge many pieces at once.
#include <bit>

#include "base/errors.hpp"
#include "primitives/segments/windows.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// The merge passes are for small sorts. Larger ones would only hold up `tune` and `--algorithm
/// all`.
constexpr std::uint32_t most_merged = 1 << 22;

/// How many runs a thread of a merge pass searches at once. A segment is seldom as long as it could
/// be.
std::uint32_t searches_at_once(const Segments& segments, std::uint32_t ways) {
  const std::uint32_t most = segments.has_offsets ? 3 : 12;
  return ceil_div(ways, ceil_div(ways, most));
}

std::uint32_t passes_to_merge(std::uint64_t pieces, std::uint32_t ways) {
  std::uint32_t passes = 0;
  for (std::uint64_t run = 1; run < pieces; run *= ways) ++passes;
  return passes;
}

/// An item's work grows with the ways, so these are the fewest that need no more passes.
std::uint32_t fewest_ways(std::uint64_t pieces, std::uint32_t passes) {
  std::uint32_t ways = 2;
  while (passes_to_merge(pieces, ways) > passes) ++ways;
  return ways;
}

std::uint32_t longest_segment(const PlanBuilder& builder, const Segments& segments) {
  const std::uint32_t capacity = std::max<std::uint64_t>(builder.capacity(), 1);
  return segments.row != 0 ? std::min(segments.row, capacity) : capacity;
}

/// Lowers the tile to a row, to an equal share of a longer one, or to twice the mean of the
/// segments.
void fit_tile(Shape& shape, const PlanBuilder& builder, const Case& subject,
              std::uint64_t least_tile) {
  constexpr std::uint64_t least_items = 3;
  constexpr std::uint64_t threads_at_once = 1024;
  if (subject.chosen("items")) return;
  const Segments segments = subject;
  const std::uint64_t longest = longest_segment(builder, segments);
  const std::uint64_t count = std::max<std::uint64_t>(segments.count_for(builder.capacity()), 1);
  const std::uint64_t length =
      segments.has_offsets ? std::max(std::min(ceil_div(2 * longest, count), longest), least_tile)
                           : longest;
  const std::uint64_t piece = segments.has_offsets
                                  ? std::min<std::uint64_t>(length, shape.tile())
                                  : ceil_div(length, ceil_div(length, shape.tile()));
  if (!subject.chosen("workgroup")) {
    // While all the threads run at once, few items for each are quickest. After that, few threads
    // are.
    const std::uint64_t wave = threads_at_once * builder.device().multiprocessors_or_guess();
    const std::uint64_t items =
        std::min<std::uint64_t>(std::max(ceil_div(count * length, wave), least_items), shape.items);
    const std::uint64_t workgroup =
        std::max<std::uint64_t>(std::bit_ceil(ceil_div(piece, items)), shape.subgroup);
    if (workgroup < shape.workgroup)
      shape = fit_shape(builder.device(), workgroup, shape.items, shape.subgroup);
  }
  // Odd items keep the threads that scan their counters in different banks.
  shape.items = std::min<std::uint64_t>(ceil_div(piece, shape.workgroup) | 1, shape.items);
}

/// What the kernels of kernels/sort/interpolation get.
struct PieceSort {
  PieceSort(PlanBuilder& builder, const Sort& sort, const Shape& shape, std::uint32_t ways,
            std::uint32_t marks)
      : constants(comparison_constants(sort)) {
    // The kernels keep ranks and counts in 16 bits, and two of those in a word.
    if (shape.tile() > 0x7FFF)
      throw Unsupported("interpolation's tile must hold under 32768 items");
    builder.require_shared_memory(std::uint64_t{4} * shape.tile() + shape.library_shared_bytes());
    SegmentAccess access = segment_access(builder, sort.segments);
    constants.merge(access.constants);
    constants.insert({{"PIECE", shape.tile()},
                      {"STAGE_WORDS", shape.tile()},
                      {"WAYS", ways},
                      {"HAS_MARKS", marks != 0}});
    arguments = access.with(merge_arguments(builder, sort, marks != 0));
    arguments.emplace_back("marks", marks);
    if (sort.segments.has_offsets && marks != 0)
      arguments.emplace_back("marked", builder.add_buffer("marked segments", BufferRole::scratch,
                                                          std::uint64_t{8} * marks));
  }

  Kernel kernel(const Shape& shape, const std::string& name) const {
    return shape.kernel(fmt::format("sort/interpolation/{}.comp", name), constants);
  }

  Constants constants;
  NamedArguments arguments;
};

}  // namespace

void plan_interpolation(PlanBuilder& builder, const Case& subject, Shape& shape,
                        Interpolation& settings) {
  const Sort sort = subject;
  const Segments& segments = sort.segments;
  fit_tile(shape, builder, subject, 1);
  const std::uint64_t capacity = builder.capacity();
  const std::uint32_t longest = longest_segment(builder, segments);
  const std::uint64_t pieces = ceil_div(longest, shape.tile());
  if (longest > most_merged)
    throw Unsupported("interpolation takes at most {} items in a row, or in all its segments",
                      most_merged);
  const std::uint32_t passes = passes_to_merge(pieces, settings.ways);
  const std::uint32_t ways = settings.ways = fewest_ways(pieces, passes);
  const std::uint32_t marks = passes == 0 ? 0 : ceil_div(capacity, shape.tile());
  PieceSort common(builder, sort, shape, ways, marks);
  if (!segments.has_offsets && passes == 0) {
    builder.dispatch("sort", common.kernel(shape, "sort"), {longest}, common.arguments);
    return;
  }
  builder.dispatch_fixed("sort", common.kernel(shape, "sort"), marks + segments.count_for(capacity),
                         common.arguments);

  common.constants["SEARCHES"] = searches_at_once(segments, ways);
  const Shape merging =
      fit_shape(builder.device(), std::min(shape.workgroup, 256U), 1, shape.subgroup);
  for (std::uint32_t pass = 0, run = shape.tile(); pass < passes; ++pass, run *= ways) {
    NamedArguments arguments = common.arguments;
    arguments.insert(arguments.end(), {{"pass", pass}, {"run", run}});
    builder.dispatch(fmt::format("merge {}", pass), common.kernel(merging, "merge"),
                     {merging.workgroup}, arguments);
  }
}

void plan_interpolation_onesweep(PlanBuilder& builder, const Case& subject, Shape& shape,
                                 LongSegments& settings) {
  const Sort sort = subject;
  // Onesweep has tables for each segment that it could get.
  constexpr std::uint64_t most_small_tiles = 1024;
  if (shape.tile() < shortest_onesweep_row && builder.capacity() > most_small_tiles * shape.tile())
    throw Unsupported("interpolation-onesweep needs a tile of at least {} items for over {} tiles",
                      shortest_onesweep_row, most_small_tiles);
  fit_tile(shape, builder, subject, 2 * shortest_onesweep_row);
  const Shape long_shape = long_shape_for(builder, shape, settings);
  PieceSort common(builder, sort, shape, 2, 0);
  std::optional<RowList> list;
  if (builder.capacity() > shape.tile()) {
    const Slice grid = builder.add_buffer("long grid", BufferRole::scratch, quad_bytes);
    builder.clear(grid, quad_bytes);
    list = builder.add_row_list(grid, shape.tile() + 1, long_shape.tile());
    common.constants["ROW_TILE"] = list->tile;
    common.arguments.insert(common.arguments.end(),
                            {{"row_list", list->entries}, {"row_grid", list->grid}});
  }
  builder.dispatch_fixed("sort", common.kernel(shape, "sort"), sort.segments.count,
                         common.arguments);
  if (list) plan_listed_onesweep(builder, subject, long_shape, *list, settings.onesweep);
}

}  // namespace gpuprim
