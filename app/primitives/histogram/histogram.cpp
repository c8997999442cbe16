#include "primitives/histogram/histogram.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "data/order.hpp"
#include "primitives/common/bin_count.hpp"
#include "primitives/common/buckets.hpp"
#include "primitives/histogram/even_bins.hpp"
#include "primitives/histogram/range.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {
namespace {

struct Striding {
  std::uint32_t groups = 0;

  void bind(const Binder& bind) {
    bind(groups, grid_bound("groups", 1, {128, 256, 512, 1024, 2048}));
  }
};

void plan_count(bool shared_bins, PlanBuilder& builder, const Case& subject, const Shape& shape,
                Striding settings) {
  const Histogram histogram = subject;
  if (histogram.has_range && shape.items > 32)
    throw Unsupported("a histogram over a range takes at most 32 items for each thread");
  BinCount count{.buckets = histogram.buckets,
                 .bins = builder.port("output"),
                 .groups = settings.groups,
                 .shares_bins = shared_bins,
                 .constants = element_constants(subject.type())};
  count.constants["HAS_RANGE"] = histogram.has_range ? 1 : 0;
  if (histogram.has_range) EvenBins(subject).describe(builder, count.constants, count.arguments);
  add_bin_count(builder, shape, count);
}

std::vector<Port> outputs(const Histogram& histogram) {
  return {{"output", ElementType::u32, histogram.buckets, "input"}};
}

void adapt_recipe(const Histogram& histogram, Recipe& recipe) {
  if (!histogram.has_range)
    recipe.key_limit = std::min<std::uint64_t>(histogram.buckets, all_bits(recipe.type) + 1);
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
  const Array& keys = inputs.at("input");
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.bits(i) < bins.size()) ++bins[keys.bits(i)];
  }
  return {{"output", Expected::exactly(output)}};
}

std::vector<Baseline> baselines(const Case& subject, const Arrays& /*inputs*/) {
  const Histogram histogram = subject;
  require_wide_items(subject.type());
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
          .other_values = {{"type", {"u16", "u8"}}},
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
                       .rare_paths = {{{"algorithm", "shared-bins"}, {"buckets", "2000"}},
                                      // The last slice is shorter than the others.
                                      {{"algorithm", "shared-bins"}, {"buckets", "40001"}}}}};
}

}  // namespace gpuprim
