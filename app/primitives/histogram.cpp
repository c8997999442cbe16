#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

/// With no `copies` of the bins in shared memory, each key is added to the output itself.
void add_count(PlanBuilder& builder, const Case& subject, const Shape& shape, std::uint32_t groups,
               std::uint32_t copies) {
  const std::uint32_t buckets = subject.buckets();
  builder.require_shared_memory(std::uint64_t{4} * buckets * copies + shape.library_shared_bytes());
  Constants constants = element_constants(ElementType::u32);
  constants.insert({{"BUCKETS", buckets}, {"COPIES", copies}});
  builder.clear(builder.port("output"), 4 * buckets);
  builder.dispatch("count", shape.kernel("histogram/count.comp", constants),
                   strided_extent(builder.capacity(), shape.tile(), groups),
                   {{"source", builder.port("input")}, {"bins", builder.port("output")}});
}

void plan_shared_bins(PlanBuilder& builder, const Case& subject, const Shape& shape,
                      const Tuning& tuning) {
  add_count(builder, subject, shape, tuning.at("groups"), tuning.at("copies"));
}

void plan_global_bins(PlanBuilder& builder, const Case& subject, const Shape& shape,
                      const Tuning& tuning) {
  add_count(builder, subject, shape, tuning.at("groups"), 0);
}

std::vector<Port> outputs(const Case& subject) {
  return {{"output", ElementType::u32, subject.buckets()}};
}

Reference reference(const Case& subject, const Array& input, std::uint64_t /*sum_depth*/) {
  const Array output(ElementType::u32, subject.buckets());
  const auto bins = output.items<std::uint32_t>();
  std::ranges::fill(bins, 0);
  for (const std::uint32_t key : input.items<const std::uint32_t>()) {
    if (key < bins.size()) ++bins[key];
  }
  return {{"output", Expected::exactly(output)}};
}

}  // namespace

Primitive histogram_primitive() {
  const std::vector<std::uint32_t> items{4, 8, 16, 32};
  const TuningParameter groups{"groups", 1, 1 << 20, {128, 256, 512, 1024, 2048}};
  const TuningParameter copies{"copies", 1, 128, {1, 4, 16, 32}};
  return {.name = "histogram",
          .axes = {"buckets"},
          .defaults = {{"type", "u32"}},
          .algorithms = {{"shared-bins",
                          tile_parameters(items, {groups, copies}),
                          plan_shared_bins,
                          {{{"groups", "3"}}}},
                         {"global-bins", tile_parameters(items, {groups}), plan_global_bins}},
          .outputs = outputs,
          .reference = reference,
          .yield = Yield::bins};
}

}  // namespace gpuprim
