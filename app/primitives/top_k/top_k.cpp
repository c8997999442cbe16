// The contract of top-k: the first k items of each segment's stable sort, and their indices.
#include "primitives/top_k/top_k.hpp"

#include <limits>

#include "base/errors.hpp"
#include "primitives/segments/segments.hpp"
#include "primitives/sort/baselines.hpp"
#include "primitives/sort/contract.hpp"
#include "primitives/top_k/algorithms.hpp"
#include "primitives/top_k/reference.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

Names k_at_edges(std::uint64_t tile, std::uint64_t size) {
  Names values{"0", "1"};
  for (const std::uint64_t k : {tile * 3 / 4, size, size + 1})
    add_distinct(values, std::to_string(k));
  return values;
}

const Axis& k_axis() {
  static const Axis axis{.name = "k",
                         .kind = Axis::Kind::number,
                         .help = "how many items top-k gives for each row [1]",
                         .parse = numbers<0, word_max>,
                         .in_profiles = Axis::InProfiles::unless_default,
                         .can_be_shadowed = true,
                         .edge_values = {"1", "2", "33"},
                         .values_at_edges = k_at_edges,
                         .variables =
                             [](const Case& subject) {
                               return subject.has_axis("k") ? Variables{{"k", subject.number("k")}}
                                                            : Variables();
                             },
                         .variable_names = {"k"}};
  return axis;
}

std::vector<Port> outputs(const Case& subject) {
  // No device has a buffer this large, and the limit keeps its size in bytes from overflowing.
  const std::uint64_t places =
      std::min(TopK(subject).places_for(subject.n()), std::uint64_t{1} << 56);
  return {{"output", subject.type(), places}, {"values", ElementType::u32, places}};
}

/// DeviceTopK gives its results in any order and with any ties, and is not charged for sorting
/// them. For few items, an argsort can be faster.
std::vector<Baseline> baselines(const Case& subject, const Arrays& inputs) {
  const TopK top = subject;
  constexpr std::uint64_t most_ordered = 1 << 16;
  const std::uint64_t places = top.places_for(inputs.at("input").size());
  if (!top.segments.is_plain()) throw Unsupported("CUB has no top-k of rows or segments");
  if ((top.type != ElementType::u32 && top.type != ElementType::f32) || !top.descending)
    throw Unsupported("CUB's top-k is built for u32 and f32 keys in descending order only");
  if (places == 0 || places > most_ordered)
    throw Unsupported("CUB's top-k is verified for 1 to {} results only", most_ordered);
  std::vector<Baseline> all{{.call = GPUPRIM_CUB_CALL(cub_top_k, top),
                             .own_buffers = {{.name = "best keys", .bytes = 4 * places},
                                             {.name = "best indices", .bytes = 4 * places}},
                             .after = GPUPRIM_CUB_CALL(cub_order_top_k, top),
                             .takes_any_tie = true}};
  for (Baseline& way : sort_baselines(subject, inputs)) {
    way.name = replaced(way.name, "cub", "cub-sort");
    way.renamed["values"] = "sorted indices";
    way.own_buffers.push_back({.name = "sorted indices", .bytes = 4 * inputs.at("input").size()});
    way.after = GPUPRIM_CUB_CALL(cub_take_first, top);
    all.push_back(std::move(way));
  }
  return all;
}

}  // namespace

TopK::TopK(const Case& subject)
    : type(subject.type()),
      descending(subject.is("order", "descending")),
      k(subject.number("k")),
      segments(subject) {}

Primitive top_k_primitive() {
  return {
      .name = "top-k",
      .summary = std::string("output has the first k items of the input's stable sort in `order`, "
                             "and values has their indices. Each row or segment has k places, and "
                             "those that a short one cannot fill are not written.")
                     .append(segments_summary),
      .axes = {&type_axis(), &order_axis(), &k_axis(), &row_axis(), &segments_axis()},
      .defaults = {{"order", "descending"}, {"k", "1"}},
      .settle = settle_segments,
      .adapt_recipe = adapt_sort_recipe,
      .extra_inputs = segment_inputs,
      .outputs = outputs,
      .yield = Yield::best_items,
      .reference = top_k_reference,
      .has_numpy_rules = true,
      .algorithms = top_k_algorithms(),
      .baselines = baselines,
      .retired_parameters = {"ticket", "patience", "gather", "stall"},
      .scrutiny = {
          .rare_paths = top_k_rare_paths(), .is_slow_on_software = true, .shares_kernels = true}};
}

}  // namespace gpuprim
