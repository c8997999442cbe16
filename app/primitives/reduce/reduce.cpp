#include "primitives/reduce/reduce.hpp"

#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/reduce/algorithms.hpp"
#include "primitives/segments/baselines.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t no_index = all_bits(ElementType::u32);

std::vector<Port> outputs(const Case& subject) {
  const Reduce reduce = subject;
  const std::uint64_t results = Segments(subject).count;
  std::vector<Port> ports{{"output", reduce.result_type, results, "input"}};
  if (finds_index(reduce.op)) ports.push_back({"values", ElementType::u32, results});
  return ports;
}

/// The index is `no_index` if no item equals the total, as when there are none.
Array first_indices(const Array& input, const SegmentList& segments, const Array& totals) {
  const Array indices(ElementType::u32, segments.size());
  segments.for_each([&](Segment segment) {
    std::size_t at = segment.begin;
    while (at < segment.end && input.bits(at) != totals.bits(segment.index)) ++at;
    indices.set_bits(segment.index, at < segment.end ? at - segment.begin : no_index);
  });
  return indices;
}

/// Makes `firsts` take the index of any equal item too.
void allow_any_tie(Expected& firsts, const Array& input, const SegmentList& segments) {
  const auto is_tie = [input, firsts = firsts.low](Segment segment, std::uint64_t index) {
    const std::uint64_t first = firsts.bits(segment.index);
    if (first == no_index) return index == no_index;
    return index < segment.size() &&
           input.bits(segment.begin + index) == input.bits(segment.begin + first);
  };
  firsts.verifier = [=, firsts = firsts.low](const Array& actual) {
    std::optional<Objection> objection;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      if (is_tie(segments[i], actual.bits(i))) continue;
      if (!objection)
        objection = {i, fmt::format("{} or the index of an equal item", firsts.bits(i))};
      ++objection->wrong_items;
    }
    return objection;
  };
  firsts.ties = [=] {
    std::vector<Tie> ties;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      Tie tie{i, i + 1};
      for (std::size_t index = 0; index < segments[i].size(); ++index) {
        if (is_tie(segments[i], index)) tie.items.push_back(index);
      }
      if (!tie.items.empty()) ties.push_back(std::move(tie));
    }
    return ties;
  };
}

Reference reference(const Case& subject, const Arrays& inputs, const Leeway& leeway) {
  const Reduce reduce = subject;
  const SegmentList segments(subject, inputs);
  const Array input = items_to_compare(reduce, inputs.at("input"), leeway);
  const TotalsWriter output(reduce, segments.size(), input.size(), leeway);
  with_operator(reduce, input, [&](auto items, auto initial, auto combine) {
    segments.for_each([&](Segment segment) {
      const auto own = items.subspan(segment.begin, segment.size());
      output.set(segment.index, own.size() > block_items
                                    ? totals_before_blocks(own, initial, combine).back()
                                    : std::accumulate(own.begin(), own.end(), initial, combine));
    });
  });
  Reference expected{{"output", allowed_totals(reduce, output.expected(), leeway)}};
  if (!finds_index(reduce.op)) return expected;
  expected["values"] = Expected::exactly(first_indices(input, segments, output.expected().low));
  if (leeway.takes_any_tie) allow_any_tie(expected["values"], input, segments);
  return expected;
}

std::vector<Baseline> baselines(const Case& subject, const Arrays& inputs) {
  const Reduce reduce = subject;
  if (!Segments(subject).is_plain())
    return segmented_reduce_baselines(reduce, subject, inputs.at("input").size());
  if (finds_index(reduce.op) && inputs.at("input").size() == 0)
    throw Unsupported("with no items, CUB's argmin and argmax give another index");
  require_cub_agrees(reduce, inputs.at("input"));
  std::vector<Baseline> all{{GPUPRIM_CUB_CALL(cub_reduce, reduce)}};
  if (reduce.op == Operator::sum)
    all.push_back({GPUPRIM_CUB_CALL(cub_atomic_sum, reduce), "cub-atomic"});
  return all;
}

}  // namespace

Primitive reduce_primitive() {
  return {
      .name = "reduce",
      .summary =
          std::string(
              "output is the `op` of the items, or its identity if there are none. For argmin and "
              "argmax, values is the first index of that item, or 2^32 - 1.")
              .append(segments_summary),
      .axes = {&type_axis(), &result_type_axis(), &op_axis(), &row_axis(), &segments_axis()},
      .settle = settle_arithmetic,
      .adapt_recipe = adapt_to_operator,
      .extra_inputs = segment_inputs,
      .outputs = outputs,
      .yield = Yield::one_item,
      .reference = reference,
      .has_numpy_rules = true,
      .rounds = sums_floats,
      .algorithms = reduce_algorithms(),
      .baselines = baselines,
      .scrutiny = {.rare_paths = reduce_rare_paths(), .is_surveyed = true}};
}

}  // namespace gpuprim
