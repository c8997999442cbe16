#include "primitives/scan/scan.hpp"

#include "primitives/common/arithmetic.hpp"
#include "primitives/common/hierarchical_scan.hpp"
#include "primitives/common/lookback.hpp"

namespace gpuprim {
namespace {

void plan_lookback(PlanBuilder& builder, const Scan& scan, const Shape& shape,
                   const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = operator_constants(scan, builder.device().limits);
  constants.merge(lookback_constants(builder, shape, tuning));
  constants["INCLUSIVE"] = scan.inclusive ? 1 : 0;
  builder.dispatch("scan", shape.kernel("scan/lookback.comp", constants), {shape.tile()},
                   {{"source", builder.port("input")},
                    {"target", builder.port("output")},
                    {"states", add_tile_states(builder, shape)}});
  // A total may pass through every later tile, and the fall-back sums a tile in one subgroup.
  builder.plan().leeway.sum_depth = 2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                                    ceil_div(builder.capacity(), shape.tile());
}

void plan_hierarchical(PlanBuilder& builder, const Scan& scan, const Shape& shape,
                       const Tuning& /*tuning*/) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const std::size_t levels =
      add_hierarchical_scan(builder, shape,
                            {.source = builder.port("input"),
                             .target = builder.port("output"),
                             .constants = operator_constants(scan, builder.device().limits),
                             .inclusive = scan.inclusive});
  builder.plan().leeway.sum_depth = levels * (tile_sum_depth(shape) + 1);
}

Reference reference(const Scan& scan, const Arrays& inputs, const Leeway& leeway) {
  const Array input = items_to_compare(scan, inputs.at("input"), leeway);
  const TotalsWriter output(scan, input.size(), input.size(), leeway);
  with_operator(scan.op, input, [&](auto items, auto initial, auto combine) {
    const auto totals = totals_before_blocks(items, initial, combine);
    for_each_block(items.size(), [&](Block block) {
      auto total = totals[block.index];
      for (std::size_t i = block.begin; i < block.end; ++i) {
        const auto next = combine(total, items[i]);
        output.set(i, scan.inclusive ? next : total);
        total = next;
      }
    });
  });
  return {{"output", allowed_totals(scan, output.expected(), leeway)}};
}

std::vector<Baseline> baselines(const Scan& scan, const Arrays& inputs) {
  require_cub_agrees(scan, inputs.at("input"));
  return {{GPUPRIM_CUB_CALL(cub_scan, scan)}};
}

const Axis& mode_axis() {
  static const Axis axis{.name = "mode",
                         .default_value = "exclusive",
                         .help = "whether a scan's result includes the item itself",
                         .choices = {"exclusive", "inclusive"},
                         .in_profiles = Axis::InProfiles::unless_default,
                         .variables = [](const Case& subject) {
                           return Variables{{"inclusive", subject.is("mode", "inclusive")}};
                         }};
  return axis;
}

}  // namespace

Scan::Scan(const Case& subject) : Arithmetic(subject), inclusive(subject.is("mode", "inclusive")) {}

Primitive scan_primitive() {
  const std::vector<std::uint32_t> items{2, 4, 8, 12, 16, 20, 24, 32, 40, 48};
  return {.name = "scan",
          .summary =
              "output[i] is the `op` of the items before i, and of item i too if `mode` is "
              "inclusive. It starts from the operator's identity, and integer sums wrap.",
          .axes = {&type_axis(), &op_axis(), &mode_axis()},
          .choices = {{"op", {"sum", "min", "max"}}},
          .adapt_recipe = use_operator_identity,
          .outputs = [](const Case& subject) { return std::vector{output_per_item(subject)}; },
          .yield = Yield::totals,
          .reference = reference,
          .has_numpy_rules = true,
          .rounds = sums_floats,
          .algorithms = {{"lookback", tile_parameters(items, lookback_parameters()), plan_lookback,
                          lookback_stresses()},
                         {"hierarchical", tile_parameters(items), plan_hierarchical}},
          .baselines = baselines,
          .is_surveyed = true};
}

}  // namespace gpuprim
