// The contract of argsort: a radix sort of pairs whose values are the keys' indices, and whose
// sorted keys nobody asks for.
#include <numeric>

#include "primitives/segments/segments.hpp"
#include "primitives/sort/algorithms.hpp"
#include "primitives/sort/baselines.hpp"
#include "primitives/sort/contract.hpp"
#include "primitives/sort/reference.hpp"

namespace gpuprim {
namespace {

std::vector<Port> argsort_outputs(const Case& subject) {
  return {{"output", ElementType::u32, subject.n()}};
}

Reference argsort_reference(const Sort& sort, const Arrays& inputs, const Leeway& leeway) {
  Arrays pairs = inputs;
  const Array indices(ElementType::u32, inputs.at("input").size());
  SegmentList(sort.segments, inputs).for_each([&](Segment segment) {
    const auto own = indices.items<std::uint32_t>().subspan(segment.begin, segment.size());
    std::iota(own.begin(), own.end(), 0);
  });
  pairs["input_values"] = indices;
  return {{"output", sort_reference(sort, pairs, leeway).at("values")}};
}

}  // namespace

Primitive argsort_primitive() {
  return {
      .name = "argsort",
      .summary = std::string("output has the u32 indices that put the input in `order`, stably.")
                     .append(segments_summary),
      .axes = {&type_axis(), &order_axis(), &row_axis(), &segments_axis()},
      .settle = settle_segments,
      .adapt_recipe = adapt_sort_recipe,
      .extra_inputs = segment_inputs,
      .outputs = argsort_outputs,
      .yield = Yield::indices,
      .reference = argsort_reference,
      .has_numpy_rules = true,
      .algorithms = argsort_algorithms(),
      .baselines = sort_baselines,
      .scrutiny = {.rare_paths = argsort_rare_paths(), .is_slow_on_software = true}};
}

}  // namespace gpuprim
