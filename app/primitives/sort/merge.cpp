// The merge sort of segments: one dispatch sorts the tiles, and merge passes finish the segments
// that do not fit in one.
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/merge_sort.hpp"
#include "primitives/segments/windows.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// The numbers of kernels/sort/merge/pieces.glsl.
struct Windows {
  std::uint32_t size = 0;
  std::uint32_t slack = 0;
  /// The most windows that one segment can span.
  std::uint64_t most_spanned = 1;

  std::uint32_t passes() const {
    return std::bit_width(std::max<std::uint64_t>(most_spanned, 1) - 1);
  }
};

Windows windows_for(const Segments& segments, const Shape& shape, std::uint64_t capacity) {
  const std::uint32_t tile = shape.tile();
  if (segments.has_offsets) {
    const std::uint32_t slack = tile / 8;
    return {tile - slack, slack, ceil_div(capacity, tile - slack)};
  }
  const std::uint64_t row =
      segments.is_plain() ? capacity : std::min<std::uint64_t>(segments.row, capacity);
  const bool starts_within_tiles = row < capacity && row % tile != 0;
  return {tile, 0, ceil_div(row, tile) + (starts_within_tiles ? 1 : 0)};
}

void plan_padded_rows(PlanBuilder& builder, const Sort& sort, const Shape& shape,
                      std::uint32_t team) {
  const std::uint32_t row = sort.segments.row;
  Constants constants = comparison_constants(sort);
  constants.insert({{"ROW", row}, {"TEAM", team}});
  builder.dispatch("sort rows",
                   merge_sort_kernel(builder, shape, "sort/merge/rows.comp", constants, 0),
                   {shape.workgroup / team * row}, merge_arguments(builder, sort, false));
}

/// The dispatches of kernels/sort/merge, but for padded rows.
class MergeSteps {
 public:
  MergeSteps(PlanBuilder& builder, const Sort& sort, const Shape& shape, Merge settings,
             std::uint32_t most_passes)
      : builder_(&builder),
        segments_(sort.segments),
        shape_(shape),
        windows_(windows_for(sort.segments, shape, builder.capacity())),
        passes_(std::min(windows_.passes(), most_passes)),
        constants_(comparison_constants(sort)),
        arguments_(merge_arguments(builder, sort, passes_ != 0)) {
    // A tile has a job for its first segment, and one for its last.
    const std::uint32_t most_jobs = 2 * ceil_div(builder.capacity(), windows_.size);
    groups_ = std::min(strided_extent(most_jobs, 1, settings.groups).max_groups,
                       builder.device().limits.max_groups[0]);
    constants_.insert({{"WINDOW", windows_.size},
                       {"SLACK", windows_.slack},
                       {"HAS_CUTS", passes_ != 0},
                       {"MERGE_GROUPS", groups_}});
    if (passes_ == 0) return;
    // The last is for the long segments.
    const std::uint32_t grids_bytes = quad_bytes * (passes_ + 1);
    grids_ = builder.add_buffer("merge grids", BufferRole::scratch, grids_bytes);
    const Slice jobs = builder.add_buffer("jobs", BufferRole::scratch,
                                          std::uint64_t{quad_bytes} * most_jobs * passes_);
    arguments_.insert(arguments_.end(),
                      {{"grids", grids_}, {"jobs", jobs}, {"most_jobs", most_jobs}});
    builder.clear(grids_, grids_bytes);
  }

  /// The fewest items of a segment that needs more passes than these.
  std::uint64_t shortest_left() const {
    return ((1ULL << passes_) - 1) * windows_.size + windows_.slack + 2;
  }
  bool may_leave_segments() const {
    return windows_.passes() > passes_ && builder_->capacity() >= shortest_left();
  }
  RowList add_list_of_those(std::uint32_t tile) const {
    return builder_->add_row_list(grid(passes_), shortest_left(), tile);
  }

  /// `list` takes the segments that need more passes.
  void add_tile_sort(const std::optional<RowList>& list) const {
    SegmentAccess own = segment_access(*builder_, segments_);
    own.constants.insert(constants_.begin(), constants_.end());
    if (list) {
      own.constants.insert({{"MERGES", passes_}, {"ROW_TILE", list->tile}});
      own.arguments.insert(own.arguments.end(),
                           {{"row_list", list->entries}, {"row_grid", list->grid}});
    }
    builder_->dispatch("sort tiles",
                       merge_sort_kernel(*builder_, shape_, "sort/merge/tiles.comp", own.constants,
                                         window_shared_bytes(shape_) + 8),
                       {windows_.size}, own.with(arguments_));
  }

  void add_passes() const {
    const std::size_t lister = builder_->last_step();
    const Kernel kernel =
        merge_sort_kernel(*builder_, shape_, "sort/merge/pass.comp", constants_, 0);
    for (std::uint32_t pass = 0; pass < passes_; ++pass) {
      const std::string name = fmt::format("merge {}", pass);
      NamedArguments own = arguments_;
      own.emplace_back("pass", pass);
      // An empty grid takes half the time of an idle one, but rows need all their passes.
      if (segments_.has_offsets) {
        builder_->dispatch_indirect(name, kernel, {grid(pass), lister}, own);
      } else {
        builder_->dispatch_fixed(name, kernel, groups_, own);
      }
    }
  }

 private:
  Slice grid(std::uint32_t index) const { return grids_ + std::uint64_t{quad_bytes} * index; }

  PlanBuilder* builder_;
  Segments segments_;
  Shape shape_;
  Windows windows_;
  std::uint32_t passes_;
  std::uint32_t groups_ = 0;
  Constants constants_;
  NamedArguments arguments_;
  Slice grids_;
};

}  // namespace

void plan_merge(PlanBuilder& builder, const Case& subject, Shape& shape, Merge settings) {
  const Sort sort = subject;
  const std::uint64_t team = std::bit_ceil(ceil_div(sort.segments.row, shape.items));
  if (sort.segments.row != 0 && team <= shape.workgroup) {
    if (!subject.chosen("items")) shape.items = ceil_div(sort.segments.row, team);
    plan_padded_rows(builder, sort, shape, team);
    return;
  }
  const MergeSteps steps(builder, sort, shape, settings, Extent::unbounded);
  steps.add_tile_sort(std::nullopt);
  steps.add_passes();
}

void plan_merge_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                         MergeOnesweep& settings) {
  const Sort sort = subject;
  const Shape long_shape = long_shape_for(builder, shape, settings.long_segments);
  const MergeSteps steps(builder, sort, shape, settings, settings.merges);
  std::optional<RowList> list;
  if (steps.may_leave_segments()) list = steps.add_list_of_those(long_shape.tile());
  steps.add_tile_sort(list);
  steps.add_passes();
  if (!list) return;
  const std::size_t merges_end = builder.plan().steps.size();
  plan_listed_onesweep(builder, subject, long_shape, *list, settings.long_segments.onesweep);
  builder.overlap(merges_end - settings.merges, merges_end, 0);
}

}  // namespace gpuprim
