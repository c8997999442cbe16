#pragma once

// The sort's algorithms. Each has a file of its own here, and a folder of the same name under
// kernels/sort, whose README draws its dispatches. They throw Unsupported for what does not fit.

#include "primitives/primitive.hpp"
#include "primitives/sort/settings.hpp"
#include "primitives/sort/steps.hpp"

namespace gpuprim {

/// Plans the top-digit route instead if `finish_items` asks for it and the keys allow it.
void plan_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   Onesweep& settings);
void plan_counting(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   Counting& settings);
/// The steps that find the offsets of a bucket sort of u32 keys from its input.
void add_offsets_by_counting(PlanBuilder& builder, const Sort& sort, const Shape& shape);
/// With a bucket for each key that a narrow type has.
void plan_narrow_counting(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                          TileOnly settings);
void plan_count_scan_scatter(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                             Digits settings);

/// Each row has tables of its own, of about 25 KiB.
inline constexpr std::uint64_t shortest_onesweep_row = 1024;
/// Onesweep on every row at once. It lowers the shape's items so that the tiles divide a row
/// evenly, unless the case fixes them.
void plan_row_onesweep(PlanBuilder& builder, const Case& subject, Shape& shape,
                       RowOnesweep& settings);
/// For rows that fit in a tile, it lowers the shape's items so that little padding remains, unless
/// the case fixes them.
void plan_merge(PlanBuilder& builder, const Case& subject, Shape& shape, Merge settings);
/// The same, with onesweep beside it for the long segments.
void plan_merge_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                         MergeOnesweep& settings);
/// It lowers the shape's workgroup and items so that little padding remains, unless the case fixes
/// them.
void plan_interpolation(PlanBuilder& builder, const Case& subject, Shape& shape,
                        Interpolation& settings);
/// The same on segments, with onesweep for those that are longer than a tile.
void plan_interpolation_onesweep(PlanBuilder& builder, const Case& subject, Shape& shape,
                                 LongSegments& settings);
/// The tile of that onesweep. It is refused here, so that a small case which needs no onesweep fits
/// or not as a large one does.
Shape long_shape_for(const PlanBuilder& builder, const Shape& shape, const LongSegments& settings);
void plan_listed_onesweep(PlanBuilder& builder, const Case& subject, const Shape& long_shape,
                          const RowList& list, RowOnesweep& settings);

/// It ends with PlanBuilder::begin_stand_in if it leaves `has_stand_in` set. It lowers the shape's
/// items where that takes no more waves of batches, unless the case fixes them.
void plan_sample_sort(PlanBuilder& builder, const Case& subject, Shape& shape,
                      SampleSort& settings);

/// The gaps of kernels/sort/rank/ranks.glsl, for a dispatch that ranks so many keys in all.
std::uint32_t gaps_for(const Device& device, std::uint64_t items, std::uint32_t workgroup);
/// The shared memory that it takes.
std::uint64_t ranking_bytes(ElementType key_type, const Shape& shape, std::uint32_t gaps);
/// The rank sort's work grows with the square of the items.
inline constexpr std::uint64_t most_ranked_items = 65536;
void plan_rank(PlanBuilder& builder, const Sort& sort, const Shape& shape, TileOnly settings);

/// The macros of kernels/sort/common/comparison.glsl, and its arguments.
Constants comparison_constants(const Sort& sort);
NamedArguments key_mask_arguments(const Sort& sort);
/// Those, the inputs, and the buffers of kernels/sort/common/merge_buffers.glsl. A buffer that is
/// never used stands in for those that a sort lacks.
NamedArguments merge_arguments(PlanBuilder& builder, const Sort& sort, bool has_passes);

/// The macros of kernels/sort/onesweep, which the top-digit route and the counting sort use too.
Constants chained_scan_constants(const SortSteps& sort, ChainedScan& settings);
/// The states that a scatter with those macros needs.
sort_layout::StateBlock states_for(const SortSteps& sort, const Constants& constants);

/// If the user asked for the route, a profile's narrower digits must not silently turn it off. With
/// `is_demanded` they are accepted here, and plan_top_digits() refuses them.
bool can_take_top_digits(const SortSteps& sort, bool is_demanded);
/// `scatter` has the macros of a onesweep pass.
void plan_top_digits(SortSteps& sort, Onesweep& settings, Constants scatter);

}  // namespace gpuprim
