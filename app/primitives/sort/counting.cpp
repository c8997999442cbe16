// The counting sort. The sorted keys follow from the histogram, so they are filled in rather than
// moved.
#include "base/errors.hpp"
#include "primitives/common/bin_count.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// With a count, a bounded grid spares the fill an indirect dispatch.
Extent fill_extent(const PlanBuilder& builder, const Shape& shape) {
  constexpr std::uint32_t groups_each = 8;
  if (!builder.is_indirect()) return {shape.tile()};
  return strided_extent(builder.capacity(), shape.tile(),
                        groups_each * builder.device().multiprocessors_or_guess());
}

/// Keys alone in more buckets than one digit has.
void plan_many_buckets(PlanBuilder& builder, const Sort& sort, const Shape& shape) {
  add_offsets_by_counting(builder, sort, shape);
  Constants constants = element_constants(ElementType::u32);
  constants["BUCKETS"] = sort.buckets;
  builder.dispatch("fill", shape.kernel("sort/counting/many/fill.comp", constants),
                   fill_extent(builder, shape),
                   {{"offsets", builder.port("offsets")}, {"keys_out", builder.port("output")}});
}

/// With driver 580, a relative of this kernel never ended for a tile of 384x28, and nobody knows
/// why. So no device gets more items than have been seen to work.
void require_proven_late_stage(const Device& device, const Shape& shape) {
  constexpr std::uint32_t most_items = 15;
  if (shape.items > most_items && !device.is_simulated)
    throw Unsupported("counting takes late_stage=1 with at most {} items", most_items);
}

}  // namespace

void add_offsets_by_counting(PlanBuilder& builder, const Sort& sort, const Shape& shape) {
  const std::uint32_t buckets = sort.buckets;
  const Device& device = builder.device();
  const std::uint32_t workgroup = shape.emulated ? shape.workgroup : device.limits.max_workgroup;
  const Shape wide = fit_shape(device, std::min(workgroup, 1024U), 4, shape.subgroup);
  const Slice counts =
      builder.add_buffer("counts", BufferRole::scratch, std::uint64_t{4} * buckets);
  Constants constants = element_constants(ElementType::u32);
  // Each workgroup adds all its bins to the counts, which a second one on a multiprocessor must
  // repay.
  constexpr std::uint64_t least_items_for_two = 1 << 22;
  const std::uint32_t groups =
      device.multiprocessors_or_guess() * (builder.capacity() < least_items_for_two ? 1 : 2);
  add_bin_count(builder, wide,
                {.buckets = buckets, .bins = counts, .groups = groups, .constants = constants});
  constants["BUCKETS"] = buckets;
  builder.dispatch_fixed("starts", wide.kernel("sort/counting/many/starts.comp", constants),
                         buckets / wide.tile() + 1,
                         {{"counts", counts}, {"offsets", builder.port("offsets")}});
}

void plan_counting(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   Counting& settings) {
  const Sort problem = subject;
  if (is_narrow(problem.key_type)) throw Unsupported("bucket-sort's counting takes u32 keys only");
  const bool has_one_digit = problem.bits.width() <= settings.digit_bits;
  if (problem.value_type && has_one_digit) settings.fit_to_buckets(subject);
  // With no values there is no scatter.
  if (!problem.value_type) settings.pair_rounds = settings.gather = 0;
  if (!problem.value_type || settings.pair_rounds != 0) settings.stages_late = 0;
  if (!problem.value_type && settings.stall != 0)
    throw Unsupported("counting without values has no wait to stall");
  if (!problem.value_type && !has_one_digit) {
    plan_many_buckets(builder, problem, shape);
    return;
  }
  SortSteps sort(builder, problem, shape, settings.digit_bits, settings.pair_rounds);
  Constants scatter = chained_scan_constants(sort, settings);
  if (sort.passes() > 1) {
    throw Unsupported("counting with values takes at most {} buckets, not {}, with digit_bits={}",
                      sort.radix(), sort.problem().buckets, settings.digit_bits);
  }
  if (!sort.has_values()) {
    sort.add_histogram({});
    builder.dispatch("fill",
                     sort.kernel("counting/fill", sort_layout::fill_memory(sort.radix()).macros),
                     fill_extent(builder, shape), sort.arguments());
    return;
  }
  // Four neighbouring lanes share each word of packed keys.
  if (sort.shape().subgroup < 4)
    throw Unsupported("counting with values needs a subgroup of 4 or more");
  const bool is_staged_late = settings.stages_late == 1;
  const bool has_rounds = sort.rounds() != 0;
  sort.define("LATE_STAGE", is_staged_late ? 1 : 0);
  if (is_staged_late) require_proven_late_stage(builder.device(), shape);
  const std::uint32_t keys_in_word = settings.digit_bits <= 8 ? 4 : 2;

  sort.define("FILLS_KEYS", 1);
  sort.define("KEYS_IN_WORD", keys_in_word);
  sort.share("packed_keys",
             builder.add_buffer("packed keys", BufferRole::scratch,
                                16 / keys_in_word * ceil_div(builder.capacity(), 4)));
  scatter.merge(sort.scatter_constants({.stages_while_ranking = !has_rounds && !is_staged_late,
                                        .aligned_runs = !has_rounds,
                                        .fills_keys = true}));
  sort.add_histogram(states_for(sort, scatter));
  sort.add_pass_step("scatter", sort.kernel("counting/scatter", scatter), 0);
}

}  // namespace gpuprim
