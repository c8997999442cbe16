// The merge sort of segments: one dispatch sorts the tiles, and merge passes finish the segments
// that do not fit in one.
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/merge_sort.hpp"
#include "primitives/segments/windows.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t job_bytes = 16;
constexpr std::uint32_t job_counts_bytes = 128;

/// The numbers of kernels/sort/merge/pieces.glsl.
struct Windows {
  std::uint32_t size = 0;
  std::uint32_t slack = 0;
  /// The most windows that one segment can span.
  std::uint64_t most_spanned = 1;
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

/// Those of kernels/sort/merge/entries.glsl. A buffer that is never used stands in for the others.
NamedArguments sort_arguments(PlanBuilder& builder, const Sort& sort, bool has_passes) {
  const Slice unused = builder.port("output");
  const auto spare = [&](const std::string& name, std::optional<ElementType> type) {
    if (!has_passes || !type) return unused;
    return builder.add_buffer(name, BufferRole::scratch, builder.capacity() * bytes_of(*type));
  };
  const bool has_values = sort.value_type && !sort.gives_indices;
  NamedArguments arguments{
      {"keys_in", builder.port("input")},
      {"keys_out", sort.gives_indices ? spare("keys", sort.key_type) : builder.port("output")},
      {"keys_alternate", spare("spare keys", sort.key_type)},
      {"values_in", has_values ? builder.port("input_values") : unused},
      {"values_out", builder.port(has_values ? "values" : "output")},
      {"values_alternate", spare("spare values", sort.value_type)},
      {"kept", sort.kept}};
  std::ranges::copy(key_mask_arguments(sort), std::back_inserter(arguments));
  return arguments;
}

void plan_padded_rows(PlanBuilder& builder, const Sort& sort, const Shape& shape,
                      std::uint32_t team) {
  const std::uint32_t row = sort.segments.row;
  Constants constants = comparison_constants(sort);
  constants.insert({{"ROW", row}, {"TEAM", team}});
  builder.dispatch("sort rows",
                   merge_sort_kernel(builder, shape, "sort/merge/rows.comp", constants, 0),
                   {shape.workgroup / team * row}, sort_arguments(builder, sort, false));
}

}  // namespace

void plan_merge(PlanBuilder& builder, const Case& subject, Shape& shape, Merge settings) {
  const Sort sort = subject;
  const std::uint64_t team = std::bit_ceil(ceil_div(sort.segments.row, shape.items));
  if (sort.segments.row != 0 && team <= shape.workgroup) {
    if (!subject.chosen("items")) shape.items = ceil_div(sort.segments.row, team);
    plan_padded_rows(builder, sort, shape, team);
    return;
  }
  const Windows windows = windows_for(sort.segments, shape, builder.capacity());
  const std::uint32_t passes = std::bit_width(std::max<std::uint64_t>(windows.most_spanned, 1) - 1);
  // A tile has a job for its first segment, and one for its last.
  const std::uint32_t most_jobs = 2 * ceil_div(builder.capacity(), windows.size);
  Constants constants = comparison_constants(sort);
  constants.insert({{"WINDOW", windows.size}, {"SLACK", windows.slack}, {"HAS_CUTS", passes != 0}});
  NamedArguments arguments = sort_arguments(builder, sort, passes != 0);
  if (passes != 0) {
    const Slice job_counts =
        builder.add_buffer("job counts", BufferRole::scratch, job_counts_bytes);
    const Slice jobs = builder.add_buffer("jobs", BufferRole::scratch,
                                          std::uint64_t{job_bytes} * most_jobs * passes);
    arguments.insert(arguments.end(),
                     {{"job_counts", job_counts}, {"jobs", jobs}, {"most_jobs", most_jobs}});
    builder.clear(job_counts, job_counts_bytes);
  }

  SegmentAccess access = segment_access(builder, sort.segments);
  access.constants.insert(constants.begin(), constants.end());
  builder.dispatch("sort tiles",
                   merge_sort_kernel(builder, shape, "sort/merge/tiles.comp", access.constants,
                                     window_shared_bytes(shape)),
                   {windows.size}, access.with(arguments));
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    NamedArguments own = arguments;
    own.emplace_back("pass", pass);
    builder.dispatch_fixed(fmt::format("merge {}", pass),
                           merge_sort_kernel(builder, shape, "sort/merge/pass.comp", constants, 0),
                           strided_extent(most_jobs, 1, settings.groups).max_groups, own);
  }
}

}  // namespace gpuprim
