#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/any_order.hpp"
#include "primitives/select/cub.hpp"
#include "primitives/select/select.hpp"

namespace gpuprim {
namespace {

struct Compact {
  Compact(const Case& subject) : type(subject.type()) {
    if (subject.is("below", "median")) return;
    threshold_bits = at_place(fmt::format("below, as {}", name_of(type)),
                              [&] { return parse_item(type, subject.values.at("below")); });
  }

  ElementType type;
  /// Nothing for the median of the items.
  std::optional<std::uint64_t> threshold_bits;
};

/// A plain number is kept as written, until the case's type says how to read it.
Names parse_threshold(const std::string& text) {
  if (normal_name(text) == "median") return {"median"};
  if (is_number(text)) return {text};
  constexpr std::uint64_t largest_exact = (1ULL << 53) - 1;
  if (text.find("..") != std::string::npos) return parse_numbers(text, 0, largest_exact);
  const double value = evaluate_real(text);
  const std::string magnitude = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_power = magnitude.starts_with("2^") && is_whole_number(magnitude.substr(2));
  if (std::abs(value) > largest_exact && !is_power) {
    throw InputError("{} is too large to compute exactly; write it as a plain number",
                     in_quotes(text));
  }
  return {value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{}", value)};
}

const Axis& below_axis() {
  static const Axis axis{.name = "below",
                         .kind = Axis::Kind::number,
                         .default_value = "median",
                         .help = "compact keeps the items that are less than this",
                         .parse = parse_threshold,
                         // Sparse items are 0 to 3, so another threshold may keep only zeros.
                         .sparse_value = "3"};
  return axis;
}

void settle_threshold(Case& subject) {
  const Compact compact = subject;
  if (compact.threshold_bits)
    subject.values["below"] = json_number_text(compact.type, *compact.threshold_bits);
}

/// The upper of two middle items, below which lie the same items as below their mean.
std::uint64_t median_bits(const Array& input) {
  if (input.size() == 0) return 0;
  const Array copy(input.type(), input.size());
  std::ranges::copy(input.bytes(), copy.bytes().begin());
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    const auto items = copy.items<T>();
    std::ranges::nth_element(items, items.begin() + items.size() / 2, TotalLess{});
    return to_bits(items[items.size() / 2]);
  });
}

std::vector<ExtraInput> extra_inputs(const Compact& compact) {
  const auto make = [compact](const Port& port, const Array& items) {
    return Array::of(port.type,
                     {compact.threshold_bits ? *compact.threshold_bits : median_bits(items)});
  };
  return {{.port = {.name = "below", .type = compact.type, .capacity = 1, .is_payload = false},
           .make = make,
           .is_reported = true}};
}

std::vector<Port> outputs(const Case& subject) {
  return {output_per_item(subject), output_count_port()};
}

Reference reference(const Compact& compact, const Arrays& inputs, const Leeway& leeway) {
  const Array& input = inputs.at("input");
  const Array output(compact.type, input.size());
  return with_type(compact.type, [&]<class T>(T /*zero*/) {
    const T threshold = inputs.at("below").items<const T>()[0];
    const auto kept = output.items<T>();
    const auto end = std::ranges::copy_if(input.items<const T>(), kept.begin(), [&](T item) {
                       return leeway.floats == FloatRules::numpy ? item < threshold
                                                                 : TotalLess{}(item, threshold);
                     }).out;
    const std::size_t count = end - kept.begin();
    Reference expected = first_items(output, count);
    if (leeway.takes_any_order)
      expected["output"] = in_any_order(output.prefix(count), {{0, count}});
    return expected;
  });
}

std::vector<Baseline> baselines(const Compact& compact, const Arrays& inputs) {
  const ElementType type = compact.type;
  const std::uint64_t threshold_bits = inputs.at("below").bits(0);
  require_plain_order(inputs.at("input"));
  if (item_text(type, threshold_bits) == "nan")
    throw Unsupported("below is NaN, which CUB does not order by totalOrder");
  return {{GPUPRIM_CUB_CALL(cub_compact, type, threshold_bits)}};
}

}  // namespace

Primitive compact_primitive() {
  return {.name = "compact",
          .summary =
              "output has the items that are less than the one in the buffer `below`, in their "
              "order, and output_count has their number.",
          .axes = {&type_axis(), &below_axis()},
          .settle = settle_threshold,
          .extra_inputs = extra_inputs,
          .outputs = outputs,
          .yield = Yield::some_items,
          .reference = reference,
          .has_numpy_rules = true,
          .algorithms = select_algorithms(SelectRule::below_threshold),
          .baselines = baselines,
          // Every item is kept, which the median never does. Narrow items have 16 bits.
          .scrutiny = {.edge_settings = {{{"distribution", "narrow"}, {"below", "65536"}}}}};
}

}  // namespace gpuprim
