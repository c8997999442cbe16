// compact and run-length, which both keep some of the items in order.
#include <algorithm>

#include "data/errors.hpp"
#include "data/number_text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/hierarchical_scan.hpp"
#include "primitives/lookback.hpp"

namespace gpuprim {
namespace {

bool finds_runs(const Case& subject) { return subject.primitive == "run-length"; }

/// What every kernel of kernels/select takes.
struct SelectKernels {
  Constants constants;
  NamedArguments arguments;

  SelectKernels(const PlanBuilder& builder, const Case& subject, const Shape& shape)
      : constants(element_constants(subject.type())),
        arguments{{"source", builder.port("input")},
                  {"target", builder.port("output")},
                  {"target_count", builder.port("output_count")}} {
    const bool runs = finds_runs(subject);
    const std::uint64_t staged_bytes = runs ? 4 : bytes_of(subject.type());
    builder.require_shared_memory(staged_bytes * shape.tile() + shape.library_shared_bytes());
    constants["RUN_LENGTH"] = runs ? 1 : 0;
    arguments.emplace_back(runs ? "lengths" : "below", builder.port(runs ? "counts" : "below"));
  }
};

void plan_lookback(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   const Tuning& tuning) {
  auto [constants, arguments] = SelectKernels(builder, subject, shape);
  constants.merge(lookback_constants(builder, shape, tuning));
  arguments.emplace_back("states", add_tile_states(builder, shape));
  builder.dispatch("select", shape.kernel("select/lookback.comp", constants), {shape.tile()},
                   arguments);
}

void plan_count_scan_scatter(PlanBuilder& builder, const Case& subject, const Shape& shape,
                             const Tuning& /*tuning*/) {
  auto [constants, arguments] = SelectKernels(builder, subject, shape);
  Params operators{{"counts", "sum"}};
  if (finds_runs(subject)) operators["ends"] = "max";
  std::vector<HierarchicalScan> scans;
  for (const auto& [name, op] : operators) {
    const Slice totals = builder.add_buffer("tile " + name, BufferRole::scratch,
                                            4 * ceil_div(builder.capacity(), shape.tile()));
    arguments.emplace_back(name, totals);
    scans.push_back({.source = totals,
                     .target = totals,
                     .constants = operator_constants({.values = {{"type", "u32"}, {"op", op}}},
                                                     builder.device().limits),
                     .divisor = shape.tile(),
                     .prefix = name + ": "});
  }
  builder.dispatch("count", shape.kernel("select/count.comp", constants), {shape.tile()},
                   arguments);
  for (const HierarchicalScan& scan : scans) add_hierarchical_scan(builder, shape, scan);
  builder.dispatch("scatter", shape.kernel("select/scatter.comp", constants), {shape.tile()},
                   arguments);
}

std::vector<Algorithm> algorithms() {
  const std::vector<std::uint32_t> items{4, 8, 12, 16, 20, 24, 32, 40};
  return {{"lookback", tile_parameters(items, lookback_parameters()), plan_lookback,
           lookback_stresses()},
          {"count-scan-scatter", tile_parameters(items), plan_count_scan_scatter}};
}

std::vector<Port> outputs(const Case& subject) {
  std::vector<Port> ports = one_output_per_item(subject);
  if (finds_runs(subject)) ports.push_back({"counts", ElementType::u32, subject.n()});
  ports.push_back({"output_count", ElementType::u32, 1});
  return ports;
}

Reference first_items(const Array& output, std::size_t count) {
  return {{"output", Expected::exactly(output.prefix(count))},
          {"output_count", Expected::exactly(Array::of(ElementType::u32, {count}))}};
}

Reference compact(const Case& subject, const Array& input, std::uint64_t /*sum_depth*/) {
  const Array output(input.type(), input.size());
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    const T below = from_bits<T>(subject.below_bits());
    const auto kept = output.items<T>();
    const auto end = std::ranges::copy_if(input.items<const T>(), kept.begin(), [&](T item) {
                       return TotalLess{}(item, below);
                     }).out;
    return first_items(output, end - kept.begin());
  });
}

Reference run_length(const Case& /*subject*/, const Array& input, std::uint64_t /*sum_depth*/) {
  const Array output(input.type(), input.size());
  const Array counts(ElementType::u32, input.size());
  std::size_t runs = 0;
  for (std::size_t start = 0, end = 0; start < input.size(); start = end, ++runs) {
    while (end < input.size() && input.bits(end) == input.bits(start)) ++end;
    output.set_bits(runs, input.bits(start));
    counts.set_bits(runs, end - start);
  }
  Reference expected = first_items(output, runs);
  expected["counts"] = Expected::exactly(counts.prefix(runs));
  return expected;
}

void settle_below(Case& subject) {
  std::string& below = subject.values.at("below");
  if (below == "median") return;
  below =
      threshold_text(subject.type(), at_place(fmt::format("below, as {}", name_of(subject.type())),
                                              [&] { return parse_item(subject.type(), below); }));
}

}  // namespace

Primitive compact_primitive() {
  return {.name = "compact",
          .axes = {"type", "below"},
          .algorithms = algorithms(),
          .outputs = outputs,
          .reference = compact,
          .settle = settle_below,
          .yield = Yield::some_items};
}

Primitive run_length_primitive() {
  return {.name = "run-length",
          .axes = {"type"},
          .algorithms = algorithms(),
          .outputs = outputs,
          .reference = run_length,
          .yield = Yield::some_items,
          .hardest_distribution = "runs"};
}

}  // namespace gpuprim
