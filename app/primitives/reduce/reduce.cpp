#include "primitives/reduce/reduce.hpp"

#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/common/lookback.hpp"

namespace gpuprim {
namespace {

/// The room for one partial result, enough for the widest Value.
constexpr std::uint32_t partial_bytes = 16;
constexpr std::uint32_t collect_patience = 256;

/// The macros of kernels/reduce/partials.glsl.
Constants reduce_constants(const PlanBuilder& builder, const Reduce& reduce) {
  Constants constants = operator_constants(reduce, builder.device().limits);
  constants["PARTIAL_WORDS"] = partial_bytes / 4;
  return constants;
}

NamedArguments with_results(const PlanBuilder& builder, const Reduce& reduce,
                            NamedArguments arguments) {
  arguments.emplace_back("result", builder.port("output"));
  if (finds_index(reduce.op)) arguments.emplace_back("result_index", builder.port("values"));
  return arguments;
}

void plan_single_pass(PlanBuilder& builder, const Reduce& reduce, const Shape& shape,
                      const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const Extent extent = strided_extent(builder.capacity(), shape.tile(), tuning.at("groups"));
  const std::uint32_t groups = extent.max_groups;
  const Grid grid = fold_grid(groups, builder.device().limits);
  const Slice partials = builder.add_buffer("partials", BufferRole::scratch,
                                            std::uint64_t{partial_bytes} * grid[0] * grid[1]);
  builder.dispatch(
      "reduce", shape.kernel("reduce/single_pass.comp", reduce_constants(builder, reduce)), extent,
      with_results(builder, reduce,
                   {{"source", builder.port("input")},
                    {"partials", partials},
                    {"finished", builder.add_buffer("finished", BufferRole::persistent, 4)}}));
  builder.plan().leeway.sum_depth = 2 * tile_sum_depth(shape) +
                                    ceil_div(ceil_div(builder.capacity(), shape.tile()), groups) +
                                    ceil_div(groups, shape.workgroup);
}

void plan_collect(PlanBuilder& builder, const Reduce& reduce, const Shape& shape,
                  const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = reduce_constants(builder, reduce);
  constants.merge(waiting_constants(builder, shape, collect_patience, tuning.at("collect_stall")));
  const Slice states = add_tile_states(builder, shape);
  builder.dispatch(
      "reduce", shape.kernel("reduce/collect.comp", constants), {shape.tile()},
      with_results(builder, reduce, {{"source", builder.port("input")}, {"states", states}}));
  // A tile that is recomputed is summed by one subgroup.
  builder.plan().leeway.sum_depth =
      2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
      ceil_div(ceil_div(builder.capacity(), shape.tile()), shape.workgroup);
}

void plan_hierarchical(PlanBuilder& builder, const Reduce& reduce, const Shape& shape,
                       const Tuning& /*tuning*/) {
  require_shrinking_tile(shape);
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = reduce_constants(builder, reduce);
  Slice source = builder.port("input");
  Extent extent{shape.tile()};
  for (std::uint32_t level = 0;; ++level) {
    const std::uint64_t tiles =
        ceil_div(ceil_div(builder.capacity(), extent.divisor), shape.tile());
    const bool last = tiles <= 1;
    constants["FIRST_LEVEL"] = level == 0 ? 1 : 0;
    constants["LAST_LEVEL"] = last ? 1 : 0;
    NamedArguments arguments = with_results(builder, reduce, {{"source", source}});
    if (!last) {
      source = builder.add_buffer(fmt::format("partials {}", level), BufferRole::scratch,
                                  partial_bytes * tiles);
      arguments.emplace_back("partials", source);
    }
    builder.dispatch(fmt::format("reduce tiles {}", level),
                     shape.kernel("reduce/tiles.comp", constants), extent, arguments);
    builder.plan().leeway.sum_depth += tile_sum_depth(shape);
    if (last) return;
    extent.divisor *= shape.tile();
  }
}

std::vector<Port> outputs(const Reduce& reduce) {
  std::vector<Port> ports{{"output", reduce.type, 1, "input"}};
  if (finds_index(reduce.op)) ports.push_back({"values", ElementType::u32, 1});
  return ports;
}

/// All ones if no item equals the result, as when there are none.
std::uint64_t first_index_of(std::uint64_t bits, const Array& input) {
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (input.bits(i) == bits) return i;
  }
  return all_bits(ElementType::u32);
}

/// The index `first`, or that of any equal item.
Expected any_tie_with(const Array& input, std::uint64_t first) {
  Expected expected = Expected::exactly(Array::of(ElementType::u32, {first}));
  expected.verifier = [input, first](const Array& actual) -> std::optional<Objection> {
    const std::uint64_t index = actual.bits(0);
    if (index < input.size() && input.bits(index) == input.bits(first)) return std::nullopt;
    return Objection{0, fmt::format("{} or the index of an equal item", first), 1};
  };
  expected.ties = [input, first] {
    Tie tie{0, 1};
    for (std::size_t i = first; i < input.size(); ++i) {
      if (input.bits(i) == input.bits(first)) tie.items.push_back(i);
    }
    return std::vector{tie};
  };
  return expected;
}

Reference reference(const Reduce& reduce, const Arrays& inputs, const Leeway& leeway) {
  const Array input = items_to_compare(reduce, inputs.at("input"), leeway);
  const TotalsWriter output(reduce, 1, input.size(), leeway);
  with_operator(reduce.op, input, [&](auto items, auto initial, auto combine) {
    output.set(0, totals_before_blocks(items, initial, combine).back());
  });
  Reference expected{{"output", allowed_totals(reduce, output.expected(), leeway)}};
  if (finds_index(reduce.op)) {
    const std::uint64_t index = first_index_of(output.expected().low.bits(0), input);
    expected["values"] = Expected::exactly(Array::of(ElementType::u32, {index}));
    if (leeway.takes_any_tie && index < input.size())
      expected["values"] = any_tie_with(input, index);
  }
  return expected;
}

std::vector<Baseline> baselines(const Reduce& reduce, const Arrays& inputs) {
  if (finds_index(reduce.op) && inputs.at("input").size() == 0)
    throw Unsupported("with no items, CUB's argmin and argmax give another index");
  require_cub_agrees(reduce, inputs.at("input"));
  return {{GPUPRIM_CUB_CALL(cub_reduce, reduce)}};
}

}  // namespace

Primitive reduce_primitive() {
  const std::vector<std::uint32_t> items{4, 8, 16, 32};
  const Parameter groups{"groups", 1, 1 << 20, {128, 256, 512, 1024, 2048, 4096, 8192}};
  return {.name = "reduce",
          .summary =
              "output is the `op` of the items, or its identity if there are none. For argmin and "
              "argmax, values is the first index of that item, or 2^32 - 1.",
          .axes = {&type_axis(), &op_axis()},
          .adapt_recipe = use_operator_identity,
          .outputs = outputs,
          .yield = Yield::one_item,
          .reference = reference,
          .has_numpy_rules = true,
          .rounds = sums_floats,
          .algorithms = {{"single-pass", tile_parameters(items, {groups}), plan_single_pass},
                         {"hierarchical", tile_parameters(items), plan_hierarchical},
                         {"collect",
                          tile_parameters(items, {fault_hook("collect_stall", 1024)}),
                          plan_collect,
                          {{{"collect_stall", "2"}}}}},
          .baselines = baselines,
          .is_surveyed = true};
}

}  // namespace gpuprim
