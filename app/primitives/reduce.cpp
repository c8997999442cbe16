#include "data/errors.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/lookback.hpp"

namespace gpuprim {
namespace {

/// The room for one partial result, enough for the widest Value.
constexpr std::uint32_t partial_bytes = 16;
constexpr std::uint32_t collect_patience = 256;

/// The macros of kernels/reduce/partials.glsl.
Constants reduce_constants(const PlanBuilder& builder, const Case& subject) {
  Constants constants = operator_constants(subject, builder.device().limits);
  constants["PARTIAL_WORDS"] = partial_bytes / 4;
  return constants;
}

NamedArguments with_results(const PlanBuilder& builder, const Case& subject,
                            NamedArguments arguments) {
  arguments.emplace_back("result", builder.port("output"));
  if (finds_index(subject.op())) arguments.emplace_back("result_index", builder.port("values"));
  return arguments;
}

void plan_single_pass(PlanBuilder& builder, const Case& subject, const Shape& shape,
                      const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const Extent extent = strided_extent(subject.n(), shape.tile(), tuning.at("groups"));
  const std::uint32_t groups = extent.max_groups;
  const Grid grid = fold_grid(groups, builder.device().limits);
  const Slice partials = builder.add_buffer("partials", BufferRole::scratch,
                                            std::uint64_t{partial_bytes} * grid[0] * grid[1]);
  builder.dispatch(
      "reduce", shape.kernel("reduce/single_pass.comp", reduce_constants(builder, subject)), extent,
      with_results(builder, subject,
                   {{"source", builder.port("input")},
                    {"partials", partials},
                    {"finished", builder.add_buffer("finished", BufferRole::persistent, 4)}}));
  builder.plan().sum_depth = 2 * tile_sum_depth(shape) +
                             ceil_div(ceil_div(subject.n(), shape.tile()), groups) +
                             ceil_div(groups, shape.workgroup);
}

void plan_collect(PlanBuilder& builder, const Case& subject, const Shape& shape,
                  const Tuning& tuning) {
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = reduce_constants(builder, subject);
  constants.merge(waiting_constants(builder, shape, collect_patience, tuning.at("collect_stall")));
  const Slice states = add_tile_states(builder, shape);
  builder.dispatch(
      "reduce", shape.kernel("reduce/collect.comp", constants), {shape.tile()},
      with_results(builder, subject, {{"source", builder.port("input")}, {"states", states}}));
  // A tile that is recomputed is summed by one subgroup.
  builder.plan().sum_depth = 2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                             ceil_div(ceil_div(subject.n(), shape.tile()), shape.workgroup);
}

void plan_hierarchical(PlanBuilder& builder, const Case& subject, const Shape& shape,
                       const Tuning& /*tuning*/) {
  require_shrinking_tile(shape);
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = reduce_constants(builder, subject);
  Slice source = builder.port("input");
  Extent extent{shape.tile()};
  for (std::uint32_t level = 0;; ++level) {
    const std::uint64_t tiles = ceil_div(ceil_div(subject.n(), extent.divisor), shape.tile());
    const bool last = tiles <= 1;
    constants["FIRST_LEVEL"] = level == 0 ? 1 : 0;
    constants["LAST_LEVEL"] = last ? 1 : 0;
    NamedArguments arguments = with_results(builder, subject, {{"source", source}});
    if (!last) {
      source = builder.add_buffer(fmt::format("partials {}", level), BufferRole::scratch,
                                  partial_bytes * tiles);
      arguments.emplace_back("partials", source);
    }
    builder.dispatch(fmt::format("reduce tiles {}", level),
                     shape.kernel("reduce/tiles.comp", constants), extent, arguments);
    builder.plan().sum_depth += tile_sum_depth(shape);
    if (last) return;
    extent.divisor *= shape.tile();
  }
}

std::vector<Port> outputs(const Case& subject) {
  std::vector<Port> ports{{"output", subject.type(), 1}};
  if (finds_index(subject.op())) ports.push_back({"values", ElementType::u32, 1});
  return ports;
}

/// All ones if no item equals the result, as when there are none.
std::uint64_t first_index_of(std::uint64_t bits, const Array& input) {
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (input.bits(i) == bits) return i;
  }
  return all_bits(ElementType::u32);
}

Reference reference(const Case& subject, const Array& input, std::uint64_t sum_depth) {
  const TotalsWriter output(subject, 1, sum_depth);
  with_operator(subject, input, [&](auto items, auto initial, auto combine) {
    output.set(0, totals_before_blocks(items, initial, combine).back());
  });
  Reference expected{{"output", output.expected()}};
  if (finds_index(subject.op())) {
    const std::uint64_t index = first_index_of(output.expected().low.bits(0), input);
    expected["values"] = Expected::exactly(Array::of(ElementType::u32, {index}));
  }
  return expected;
}

}  // namespace

Primitive reduce_primitive() {
  const std::vector<std::uint32_t> items{4, 8, 16, 32};
  const TuningParameter groups{"groups", 1, 1 << 20, {128, 256, 512, 1024, 2048, 4096, 8192}};
  return {.name = "reduce",
          .axes = {"type", "op"},
          .algorithms = {{"single-pass", tile_parameters(items, {groups}), plan_single_pass},
                         {"hierarchical", tile_parameters(items), plan_hierarchical},
                         {"collect",
                          tile_parameters(items, {{"collect_stall", 0, 1024, {}}}),
                          plan_collect,
                          {{{"collect_stall", "2"}}}}},
          .outputs = outputs,
          .reference = reference,
          .yield = Yield::one_item};
}

}  // namespace gpuprim
