#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/common/hierarchical_scan.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/common/values.hpp"
#include "primitives/select/select.hpp"

namespace gpuprim {
namespace {

/// A tile waits in registers, whose number Vulkan does not report, so the size of shared memory
/// stands in for it.
void require_modest_tile(const PlanBuilder& builder, const Shape& shape, std::uint64_t item_bytes) {
  builder.require_shared_memory(item_bytes * shape.tile() + shape.library_shared_bytes());
}

/// What every kernel of kernels/select takes.
struct SelectKernels {
  Constants constants;
  NamedArguments arguments;

  SelectKernels(const PlanBuilder& builder, SelectRule rule, const Case& subject,
                const Shape& shape)
      : constants(element_constants(subject.type())),
        arguments{{"source", builder.port("input")},
                  {"target", builder.port("output")},
                  {"target_count", builder.port("output_count")}} {
    const bool runs = rule == SelectRule::ends_of_runs;
    const auto value_type = carried_type(subject);
    const std::uint32_t value_bytes = value_type ? bytes_of(*value_type) : 0;
    require_modest_tile(builder, shape, runs ? 4 : bytes_of(widened(subject.type())) + value_bytes);
    constants["RUN_LENGTH"] = runs ? 1 : 0;
    arguments.emplace_back(runs ? "lengths" : "below", builder.port(runs ? "counts" : "below"));
    if (!value_type) return;
    constants["SORT_VALUE_WORDS"] = value_bytes / 4;
    constants["CARRIES_VALUES"] = 1;
    arguments.insert(arguments.end(), {{"values_in", builder.port("input_values")},
                                       {"values_out", builder.port("values")}});
  }
};

void plan_lookback(SelectRule rule, PlanBuilder& builder, const Case& subject, const Shape& shape,
                   SinglePassLookBack& settings) {
  auto [constants, arguments] = SelectKernels(builder, rule, subject, shape);
  dispatch_look_back(builder, "select", "select/lookback.comp", shape, settings, constants,
                     arguments);
}

void plan_count_scan_scatter(SelectRule rule, PlanBuilder& builder, const Case& subject,
                             const Shape& shape, TileOnly /*settings*/) {
  auto [constants, arguments] = SelectKernels(builder, rule, subject, shape);
  std::map<std::string, Operator> operators{{"counts", Operator::sum}};
  if (rule == SelectRule::ends_of_runs) operators["ends"] = Operator::max;
  std::vector<HierarchicalScan> scans;
  for (const auto& [name, op] : operators) {
    const Slice totals = builder.add_buffer("tile " + name, BufferRole::scratch,
                                            4 * ceil_div(builder.capacity(), shape.tile()));
    arguments.emplace_back(name, totals);
    scans.push_back(
        {.source = totals,
         .target = totals,
         .constants = operator_constants({ElementType::u32, op}, builder.device().limits),
         .divisor = shape.tile(),
         .prefix = name + ": "});
  }
  builder.dispatch("count", shape.kernel("select/count.comp", constants), {shape.tile()},
                   arguments);
  for (const HierarchicalScan& scan : scans) add_hierarchical_scan(builder, shape, scan);
  builder.dispatch("scatter", shape.kernel("select/scatter.comp", constants), {shape.tile()},
                   arguments);
}

}  // namespace

std::vector<Algorithm> select_algorithms(SelectRule rule) {
  const std::vector<std::uint32_t> items{4, 8, 12, 16, 20, 24, 32, 40};
  return {with_small_limit(with_settings<SinglePassLookBack>({.name = "lookback",
                                                              .parameters = tile_parameters(items),
                                                              .stresses = lookback_stresses()},
                                                             std::bind_front(plan_lookback, rule))),
          with_settings<TileOnly>({"count-scan-scatter", tile_parameters(items)},
                                  std::bind_front(plan_count_scan_scatter, rule))};
}

}  // namespace gpuprim
