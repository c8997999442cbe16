#include "primitives/segments/carries.hpp"

#include <fmt/core.h>

#include "primitives/common/arithmetic.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/segments/windows.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t carry_bytes = 16;

/// Adds the steps that leave each tile's carry in the returned buffer.
Slice add_carries(PlanBuilder& builder, const Shape& shape, const Constants& constants,
                  const SegmentAccess& access) {
  const Slice carries = builder.add_buffer(
      "carries", BufferRole::scratch, carry_bytes * ceil_div(builder.capacity(), shape.tile()));
  builder.dispatch("tails", shape.kernel("segments/tails.comp", constants), {shape.tile()},
                   access.with({{"source", builder.port("input")}, {"carries", carries}}));
  const Shape one_group = fit_shape(builder.device(), plain_workgroup, 1, shape.subgroup);
  builder.dispatch_fixed("carries", one_group.kernel("segments/carries.comp", constants), 1,
                         {{"carries", carries}});
  return carries;
}

struct PerSegment : Waiting {
  /// The most tiles that one workgroup takes of a segment.
  std::uint32_t turns = 0;

  void bind(const Binder& bind) {
    Waiting::bind(bind);
    bind(turns, {"turns", 1, 64, {2, 4, 8}});
  }
};

void plan_per_segment(PlanBuilder& builder, const Case& subject, const Shape& shape,
                      const PerSegment& settings, SegmentedPass pass) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const Segments segments = subject;
  const SegmentAccess access = segment_access(builder, segments);
  const std::uint32_t longest = settings.turns * shape.tile();
  const std::uint32_t marks = ceil_div(builder.capacity(), longest);
  pass.constants.merge(operator_constants(subject, builder.device().limits));
  pass.constants.merge(ticket_constants(builder, shape, settings));
  pass.constants.insert(access.constants.begin(), access.constants.end());
  pass.constants.insert({{"LONGEST", longest}, {"UNALIGNED", 1}});
  pass.arguments.insert(pass.arguments.end(), {{"source", builder.port("input")},
                                               {"marks", marks},
                                               {"states", add_fixed_states(builder, marks)}});
  builder.dispatch_fixed(
      pass.name,
      shape.kernel(fmt::format("segments/per_segment/{}.comp", pass.name), pass.constants),
      marks + segments.count, access.with(pass.arguments));
  // A part has under twice `longest` items, which the fall-back sums in one subgroup. Its total may
  // pass through every later part.
  builder.plan().leeway.sum_depth = std::min<std::uint64_t>(
      builder.capacity(),
      3 * tile_sum_depth(shape) + 2 * (longest / shape.subgroup + settings.turns) + marks);
}

}  // namespace

void plan_segmented(PlanBuilder& builder, const Case& subject, const Shape& shape,
                    const Waiting* waiting, SegmentedPass pass) {
  const Segments segments = subject;
  // The subgroups' tails take as much as the library's totals, and their flags a word each.
  builder.require_shared_memory(shape.library_shared_bytes() + 20 * shape.subgroups() +
                                window_shared_bytes(shape) + pass.shared_bytes);
  const SegmentAccess access = segment_access(builder, segments);
  Constants constants = operator_constants(subject, builder.device().limits);
  constants.insert(access.constants.begin(), access.constants.end());
  constants["WINDOW"] = shape.tile();
  // A guess shortens the wait of a small case. At 1e8 items, one that misses costs 6%.
  constexpr std::uint64_t most_guessing = 32'000'000;
  if (builder.capacity() > most_guessing) constants["NEVER_GUESSES"] = 1;

  const bool has_carries = segments.has_offsets ||
                           (shape.tile() % segments.row != 0 && builder.capacity() > shape.tile());
  if (has_carries && waiting != nullptr) {
    pass.constants.merge(ticket_constants(builder, shape, *waiting));
    pass.constants["LOOKS_BACK"] = 1;
    pass.arguments.emplace_back("states", add_tile_states(builder, shape));
  } else if (has_carries) {
    pass.constants["READS_CARRIES"] = 1;
    pass.arguments.emplace_back("carries", add_carries(builder, shape, constants, access));
  }
  pass.constants.merge(constants);
  pass.arguments.emplace_back("source", builder.port("input"));
  builder.dispatch(pass.name,
                   shape.kernel(fmt::format("segments/{}.comp", pass.name), pass.constants),
                   {shape.tile()}, access.with(pass.arguments));

  // A tail may pass through every later tile of its segment, and through every thread of
  // carries.comp. The fall-back sums a tile in one subgroup.
  const std::uint64_t longest = segments.has_offsets ? builder.capacity() : segments.row;
  builder.plan().leeway.sum_depth =
      std::min(longest, 3 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                            plain_workgroup + 2 * ceil_div(longest, shape.tile()));
}

std::vector<Algorithm> segmented_algorithms(MakeSegmentedPass make_pass) {
  const std::vector<Parameter> tile = tile_parameters({4, 8, 12, 16, 24, 32, 48});
  const Names layouts{"row", "segments"};
  return {
      with_settings<Waiting>({.name = "segmented-lookback",
                              .parameters = tile,
                              .stresses = {{{"stall", "2"}, {"patience", "2"}}},
                              .layouts = layouts},
                             [make_pass](PlanBuilder& builder, const Case& subject,
                                         const Shape& shape, Waiting settings) {
                               plan_segmented(builder, subject, shape, &settings,
                                              make_pass(builder, subject, shape));
                             }),
      with_settings<TileOnly>({.name = "segmented-carry", .parameters = tile, .layouts = layouts},
                              [make_pass](PlanBuilder& builder, const Case& subject,
                                          const Shape& shape, TileOnly /*settings*/) {
                                plan_segmented(builder, subject, shape, nullptr,
                                               make_pass(builder, subject, shape));
                              }),
      with_settings<PerSegment>({.name = "per-segment",
                                 .parameters = tile_parameters({4, 8, 16}),
                                 .stresses = {{{"turns", "1"}, {"stall", "2"}, {"patience", "2"}}},
                                 .layouts = {"segments"}},
                                [make_pass](PlanBuilder& builder, const Case& subject,
                                            const Shape& shape, const PerSegment& settings) {
                                  plan_per_segment(builder, subject, shape, settings,
                                                   make_pass(builder, subject, shape));
                                })};
}

}  // namespace gpuprim
