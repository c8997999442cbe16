#include "primitives/arithmetic.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/hierarchical_scan.hpp"
#include "primitives/lookback.hpp"

namespace gpuprim {
namespace {

void plan_lookback(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = operator_constants(subject, builder.device().limits);
  constants.merge(lookback_constants(builder, shape, tuning));
  constants["INCLUSIVE"] = subject.is("mode", "inclusive") ? 1 : 0;
  builder.dispatch("scan", shape.kernel("scan/lookback.comp", constants), {shape.tile()},
                   {{"source", builder.port("input")},
                    {"target", builder.port("output")},
                    {"states", add_tile_states(builder, shape)}});
  // A total may pass through every later tile, and the fall-back sums a tile in one subgroup.
  builder.plan().sum_depth = 2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                             ceil_div(subject.n(), shape.tile());
}

void plan_hierarchical(PlanBuilder& builder, const Case& subject, const Shape& shape,
                       const Tuning& /*tuning*/) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const std::size_t levels =
      add_hierarchical_scan(builder, shape,
                            {.source = builder.port("input"),
                             .target = builder.port("output"),
                             .constants = operator_constants(subject, builder.device().limits),
                             .inclusive = subject.is("mode", "inclusive")});
  builder.plan().sum_depth = levels * (tile_sum_depth(shape) + 1);
}

Reference reference(const Case& subject, const Array& input, std::uint64_t sum_depth) {
  const TotalsWriter output(subject, input.size(), sum_depth);
  const bool inclusive = subject.is("mode", "inclusive");
  with_operator(subject, input, [&](auto items, auto initial, auto combine) {
    const auto totals = totals_before_blocks(items, initial, combine);
    for_each_block(items.size(), [&](Block block) {
      auto total = totals[block.index];
      for (std::size_t i = block.begin; i < block.end; ++i) {
        const auto next = combine(total, items[i]);
        output.set(i, inclusive ? next : total);
        total = next;
      }
    });
  });
  return {{"output", output.expected()}};
}

}  // namespace

Primitive scan_primitive() {
  const std::vector<std::uint32_t> items{2, 4, 8, 12, 16, 20, 24, 32, 40, 48};
  return {.name = "scan",
          .axes = {"type", "op", "mode"},
          .choices = {{"op", {"sum", "min", "max"}}},
          .algorithms = {{"lookback", tile_parameters(items, lookback_parameters()), plan_lookback,
                          lookback_stresses()},
                         {"hierarchical", tile_parameters(items), plan_hierarchical}},
          .outputs = one_output_per_item,
          .reference = reference,
          .yield = Yield::totals};
}

}  // namespace gpuprim
