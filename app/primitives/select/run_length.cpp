#include "data/order.hpp"
#include "primitives/common/numpy_floats.hpp"
#include "primitives/select/cub.hpp"
#include "primitives/select/select.hpp"

namespace gpuprim {
namespace {

std::vector<Port> run_outputs(const Case& subject) {
  return {output_per_item(subject), {"counts", ElementType::u32, subject.n()}, output_count_port()};
}

Reference run_reference(const Case& /*subject*/, const Arrays& inputs, const Leeway& leeway) {
  const Array& input = inputs.at("input");
  const Array output(input.type(), input.size());
  const Array counts(ElementType::u32, input.size());
  const bool is_numpy = leeway.floats == FloatRules::numpy;
  const Array keys = is_numpy ? with_one_zero_and_nan(input, NanPlace::last) : input;
  std::size_t runs = 0;
  for (std::size_t start = 0, end = 0; start < input.size(); start = end, ++runs) {
    const bool stands_alone = is_numpy && is_nan(keys.type(), keys.bits(start));
    ++end;
    while (!stands_alone && end < keys.size() && keys.bits(end) == keys.bits(start)) ++end;
    output.set_bits(runs, input.bits(start));
    counts.set_bits(runs, end - start);
  }
  Reference expected = first_items(output, runs);
  if (is_numpy) expected["output"] = same_numbers_as(output.prefix(runs));
  expected["counts"] = Expected::exactly(counts.prefix(runs));
  return expected;
}

std::vector<Baseline> run_baselines(const Case& subject, const Arrays& /*inputs*/) {
  const ElementType type = subject.type();
  require_wide_items(type);
  return {{GPUPRIM_CUB_CALL(cub_run_length, type)}};
}

}  // namespace

Primitive run_length_primitive() {
  return {.name = "run-length",
          .summary =
              "output has the item of each run of equal neighbours, counts has its length, and "
              "output_count has the number of runs.",
          .axes = {&type_axis()},
          .outputs = run_outputs,
          .yield = Yield::some_items,
          .reference = run_reference,
          .has_numpy_rules = true,
          .algorithms = select_algorithms(SelectRule::ends_of_runs),
          .baselines = run_baselines,
          .scrutiny = {
              .hardest_distribution = "runs",
              // With over 32 items, a thread needs a second word to mark the chosen ones.
              .rare_paths = {{{"algorithm", "lookback"}, {"workgroup", "64"}, {"items", "40"}}}}};
}

}  // namespace gpuprim
