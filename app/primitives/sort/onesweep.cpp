// Onesweep: one histogram of all digits, then one scatter for each pass.
#include "base/errors.hpp"
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// A bucket sort can count its offsets beside its passes, in place of a search after them. That
/// pays while the passes leave the device partly idle. The count reads the keys once for each slice
/// of the bins that fits in shared memory.
bool suits_counted_offsets(const PlanBuilder& builder, const Sort& sort) {
  constexpr std::uint64_t most_reads_each = 24'000;
  if (sort.buckets == 0 || is_narrow(sort.key_type)) return false;
  const std::uint64_t slices =
      ceil_div(std::uint64_t{4} * sort.buckets, builder.device().limits.shared_bytes);
  return slices * builder.capacity() <=
         most_reads_each * builder.device().multiprocessors_or_guess();
}

/// What so many items take in each of a sort's ports.
std::map<std::string, std::uint64_t> bytes_by_port(const Sort& sort, std::uint64_t items) {
  const std::uint64_t key_bytes = items * bytes_of(sort.key_type);
  const std::uint64_t value_bytes = sort.value_type ? items * bytes_of(*sort.value_type) : 0;
  return {{"input", key_bytes},
          {"output", sort.gives_indices ? value_bytes : key_bytes},
          {"input_values", value_bytes},
          {"values", value_bytes}};
}

/// A stand-in mostly gets 64-bit keys of which few bytes differ, and the workgroups of each skipped
/// pass would take microseconds to return. Its grids are indirect anyway, so those passes get none.
void add_passes(SortSteps& sort, const Constants& scatter) {
  const sort_layout::StateBlock states = states_for(sort, scatter);
  std::optional<WrittenGrid> grids;
  if (sort.builder().empties_idle_grids() && bytes_of(sort.problem().key_type) == 8) {
    grids = sort.add_histogram_with_grids(states);
  } else {
    sort.add_histogram(states);
  }
  for (std::uint32_t pass = 0; pass < sort.passes(); ++pass) {
    sort.add_pass_step("scatter", sort.kernel("onesweep/scatter", scatter), pass, grids);
  }
}

}  // namespace

Constants chained_scan_constants(const SortSteps& sort, ChainedScan& settings) {
  Constants constants = lookback_constants(sort.builder(), sort.shape(), settings);
  constants["LOOK_BACK_DEPTH"] = settings.window;
  constants.merge(sort_layout::gather_macros(settings.window));
  return constants;
}

sort_layout::StateBlock states_for(const SortSteps& sort, const Constants& constants) {
  if (constants.at("GATHER") == 0) return sort_layout::look_back_states(sort.shape().tile());
  return sort_layout::gather_states(sort.shape().tile(), sort.passes(),
                                    static_cast<std::uint32_t>(constants.at("LOOK_BACK_DEPTH")));
}

void plan_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   Onesweep& settings) {
  const Sort problem = subject;
  settings.fit_to_buckets(subject);
  const bool has_values = problem.value_type.has_value();
  (has_values ? settings.key_rounds : settings.pair_rounds) = 0;
  if (!has_values || settings.pair_rounds != 0) settings.aligned_runs = 0;
  // Atomic ranks are checked by the order of the keys. That cannot show a swap of two keys that
  // tie, which would matter if they had values or differed in bits that are not sorted.
  // A narrow key has room beside it for its place, which can.
  const bool holds_places =
      is_narrow(problem.key_type) && settings.pair_rounds == 0 && settings.aligned_runs == 0;
  if (has_values ? !holds_places : !problem.is_on_whole_keys) settings.atomic_ranks = 0;
  if (settings.atomic_ranks == 0) settings.misrank = 0;

  SortSteps sort(builder, problem, shape, settings.digit_bits, settings.pair_rounds);
  sort.define("ATOMIC_RANKS", settings.atomic_ranks);
  sort.define("MISRANK", settings.misrank);
  Constants scatter = chained_scan_constants(sort, settings);
  scatter.merge(
      sort.scatter_constants({.stages_while_ranking = !has_values && settings.key_rounds == 0,
                              .aligned_runs = settings.aligned_runs == 1,
                              .rounds = settings.key_rounds}));

  const bool is_demanded = subject.chosen("finish_items") && !subject.chosen("digit_bits");
  if (settings.local_sort_items != 0 && can_take_top_digits(sort, is_demanded)) {
    plan_top_digits(sort, settings, scatter);
    return;
  }
  settings.local_sort_items = settings.local_sort_workgroup = settings.misjudge = 0;
  const bool counts_offsets = sort.passes() > 1 && suits_counted_offsets(builder, problem);
  const std::size_t first = builder.plan().steps.size();
  if (counts_offsets) add_offsets_by_counting(builder, problem, shape);
  const std::size_t second = builder.plan().steps.size();
  add_passes(sort, scatter);
  if (counts_offsets) {
    builder.overlap(first, second, 0);
  } else {
    sort.add_bucket_offsets();
  }
}

void plan_row_onesweep(PlanBuilder& builder, const Case& subject, Shape& shape,
                       RowOnesweep& settings) {
  const Sort sort = subject;
  const std::uint64_t row = sort.segments.row;
  if (row < shortest_onesweep_row)
    throw Unsupported("row-onesweep needs rows of at least {} items", shortest_onesweep_row);
  if (!subject.chosen("items")) shape.items = shape.items_to_cover(row);
  builder.begin_rows(row, bytes_by_port(sort, row));
  plan_onesweep(builder, subject, shape, settings);
  builder.end_rows();
}

Shape long_shape_for(const PlanBuilder& builder, const Shape& shape, const LongSegments& settings) {
  const Shape long_shape =
      fit_shape(builder.device(), settings.workgroup, settings.items, shape.subgroup);
  ticket_constants(builder, long_shape, settings.onesweep);
  return long_shape;
}

void plan_listed_onesweep(PlanBuilder& builder, const Case& subject, const Shape& long_shape,
                          const RowList& list, RowOnesweep& settings) {
  builder.begin_listed_rows(list, bytes_by_port(subject, 1));
  plan_onesweep(builder, subject, long_shape, settings);
  builder.end_rows();
}

}  // namespace gpuprim
