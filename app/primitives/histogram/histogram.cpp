#include "primitives/histogram/histogram.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/buckets.hpp"
#include "primitives/histogram/even_bins.hpp"
#include "primitives/histogram/range.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {
namespace {

/// The bits of a tally that count the workgroups (see kernels/histogram/count.comp), or 0 if the
/// bins are to be cleared instead.
std::uint32_t arrival_bits(std::uint64_t items, std::uint32_t groups) {
  const std::uint32_t bits = std::bit_width(groups);
  return bits + std::bit_width(items) <= 32 ? bits : 0;
}

struct Striding {
  std::uint32_t groups = 0;

  void bind(const Binder& bind) {
    bind(groups, grid_bound("groups", 1, {128, 256, 512, 1024, 2048}));
  }
};

/// With no bins in shared memory, each key is added to the output itself.
void plan_count(bool shared_bins, PlanBuilder& builder, const Case& subject, const Shape& shape,
                Striding settings) {
  const Histogram histogram = subject;
  const std::uint32_t buckets = histogram.buckets;
  builder.require_shared_memory((shared_bins ? std::uint64_t{4} * buckets : 0) +
                                shape.library_shared_bytes());
  if (histogram.has_range && shape.items > 32)
    throw Unsupported("a histogram over a range takes at most 32 items for each thread");
  Constants constants = element_constants(subject.type());
  constants.insert(
      {{"BUCKETS", buckets}, {"SHARED_BINS", shared_bins}, {"HAS_RANGE", histogram.has_range}});
  NamedArguments arguments{{"source", builder.port("input")}, {"bins", builder.port("output")}};
  if (histogram.has_range) EvenBins(subject).describe(builder, constants, arguments);
  const Extent extent = strided_extent(builder.capacity(), shape.tile(), settings.groups);
  // Each workgroup adds to every tally, even where it has counted nothing, so they must be few.
  const bool suits_tallies = shared_bins && buckets <= shape.workgroup;
  const std::uint32_t bits =
      suits_tallies ? arrival_bits(builder.capacity(), extent.max_groups) : 0;
  constants["ARRIVAL_BITS"] = bits;
  if (bits == 0) {
    builder.clear(builder.port("output"), 4 * buckets);
  } else {
    arguments.emplace_back("tallies", builder.add_buffer("tallies", BufferRole::persistent,
                                                         std::uint64_t{4} * buckets));
  }
  builder.dispatch("count", shape.kernel("histogram/count.comp", constants), extent, arguments);
}

std::vector<Port> outputs(const Histogram& histogram) {
  return {{"output", ElementType::u32, histogram.buckets, "input"}};
}

void adapt_recipe(const Histogram& histogram, Recipe& recipe) {
  if (!histogram.has_range) recipe.key_limit = histogram.buckets;
}

void adapt_items(const Case& subject, const Array& items) {
  if (Histogram(subject).has_range) EvenBins(subject).adapt(items, subject);
}

Reference reference(const Case& subject, const Arrays& inputs, const Leeway& leeway) {
  const Histogram histogram = subject;
  if (histogram.has_range)
    return {{"output", EvenBins(subject).counts(inputs.at("input"), leeway)}};
  const Array output(ElementType::u32, histogram.buckets);
  const auto bins = output.items<std::uint32_t>();
  std::ranges::fill(bins, 0);
  for (const std::uint32_t key : inputs.at("input").items<const std::uint32_t>()) {
    if (key < bins.size()) ++bins[key];
  }
  return {{"output", Expected::exactly(output)}};
}

std::vector<Baseline> baselines(const Case& subject, const Arrays& /*inputs*/) {
  const Histogram histogram = subject;
  if (histogram.has_range) {
    if (subject.type() != ElementType::f32)
      throw Unsupported("for a range, CUB's histogram is built for f32 items only");
    const auto low = static_cast<float>(range_of(subject).low);
    const auto high = static_cast<float>(range_of(subject).high);
    return {{GPUPRIM_CUB_CALL(cub_float_histogram, histogram, low, high)}};
  }
  const auto with_levels = [&](bool float_levels) {
    return Baseline{GPUPRIM_CUB_CALL(cub_histogram, histogram, float_levels),
                    float_levels ? "cub-float-levels" : "cub"};
  };
  return {with_levels(false), with_levels(true)};
}

}  // namespace

Histogram::Histogram(const Case& subject)
    : buckets(subject.number("buckets")), has_range(subject.has_axis("range")) {}

Primitive histogram_primitive() {
  const std::vector<Parameter> tile = tile_parameters({4, 8, 16, 32});
  return {.name = "histogram",
          .summary =
              "output[b] is how many items equal b. Items of `buckets` or more are ignored. With "
              "the range LO:HI, it is how many lie in bin b of `buckets` even bins over [LO, HI), "
              "and the "
              "others are ignored.",
          .axes = {&buckets_axis(), &range_axis()},
          .defaults = {{"type", "u32"}},
          .unlocked_by = {{"type", "range"}},
          .settle = settle_range,
          .adapt_recipe = adapt_recipe,
          .adapt_items = adapt_items,
          .outputs = outputs,
          .yield = Yield::bins,
          .reference = reference,
          .has_numpy_rules = true,
          .algorithms =
              {with_settings<Striding>(
                   {.name = "shared-bins", .parameters = tile, .stresses = {{{"groups", "3"}}}},
                   std::bind_front(plan_count, true)),
               with_settings<Striding>({"global-bins", tile}, std::bind_front(plan_count, false))},
          .baselines = baselines,
          .retired_parameters = {"copies"},
          .scrutiny = {.edge_settings = {{{"distribution", "strays"}}},
                       // Each thread then clears and adds up several bins.
                       .rare_paths = {{{"algorithm", "shared-bins"}, {"buckets", "2000"}}}}};
}

}  // namespace gpuprim
