#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "data/item_value.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/any_order.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/common/values.hpp"
#include "primitives/select/cub.hpp"
#include "primitives/select/select.hpp"

namespace gpuprim {
namespace {

struct Compact {
  Compact(const Case& subject) : type(subject.type()), value_type(carried_type(subject)) {
    if (subject.is("below", "median")) return;
    threshold_bits = at_place(fmt::format("below, as {}", name_of(type)),
                              [&] { return parse_item(type, subject.values.at("below")); });
  }

  ElementType type;
  std::optional<ElementType> value_type;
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
  const Array copy(widened(input.type()), input.size());
  std::ranges::copy(widened(input).bytes(), copy.bytes().begin());
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    const auto items = copy.items<T>();
    std::ranges::nth_element(items, items.begin() + items.size() / 2, TotalLess{});
    return narrowed_bits(input.type(), to_bits(items[items.size() / 2]));
  });
}

std::vector<ExtraInput> extra_inputs(const Case& subject) {
  const Compact compact = subject;
  const auto make = [compact](const Port& port, const Array& items) {
    return Array::of(port.type,
                     {compact.threshold_bits ? *compact.threshold_bits : median_bits(items)});
  };
  std::vector<ExtraInput> inputs{
      {.port = {.name = "below", .type = compact.type, .capacity = 1, .is_payload = false},
       .make = make,
       .is_reported = true}};
  if (compact.value_type) inputs.push_back(values_input(*compact.value_type, subject.n()));
  return inputs;
}

std::vector<Port> outputs(const Case& subject) {
  std::vector<Port> ports{output_per_item(subject), output_count_port()};
  if (const auto type = carried_type(subject)) ports.push_back(values_output(*type, subject.n()));
  return ports;
}

/// Those of `carried` whose item in `input` is below the threshold.
Array kept_of(const Array& carried, const Arrays& inputs, FloatRules floats) {
  const Array input = widened(inputs.at("input"));
  const Array kept(carried.type(), input.size());
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    const T threshold = from_bits<T>(widened(inputs.at("below")).bits(0));
    const auto items = input.items<const T>();
    std::size_t count = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (floats == FloatRules::numpy ? items[i] < threshold : TotalLess{}(items[i], threshold))
        kept.set_bits(count++, carried.bits(i));
    }
    return kept.prefix(count);
  });
}

Reference reference(const Compact& compact, const Arrays& inputs, const Leeway& leeway) {
  const Array items = kept_of(inputs.at("input"), inputs, leeway.floats);
  const std::vector<Stretch> whole{{0, items.size()}};
  Reference expected = first_items(items, items.size());
  if (leeway.takes_any_order) expected["output"] = in_any_order(items, whole);
  if (!compact.value_type) return expected;
  const Array values = kept_of(inputs.at("input_values"), inputs, leeway.floats);
  expected["values"] =
      leeway.takes_any_order ? in_any_order(values, whole) : Expected::exactly(values);
  if (leeway.takes_any_order) keep_pairs(expected["values"], "output", items);
  return expected;
}

std::vector<Baseline> baselines(const Compact& compact, const Arrays& inputs) {
  const ElementType type = compact.type;
  const std::uint64_t threshold_bits = inputs.at("below").bits(0);
  require_wide_items(type);
  require_plain_order(inputs.at("input"));
  if (item_text(type, threshold_bits) == "nan")
    throw Unsupported("below is NaN, which CUB does not order by totalOrder");
  if (compact.value_type) {
    const ElementType value_type = *compact.value_type;
    return {{GPUPRIM_CUB_CALL(cub_compact_pairs, type, value_type, threshold_bits)}};
  }
  return {{GPUPRIM_CUB_CALL(cub_compact, type, threshold_bits)}};
}

}  // namespace

Primitive compact_primitive() {
  return {.name = "compact",
          .summary =
              "output has the items that are less than the one in the buffer `below`, in their "
              "order, and output_count has their number. With values, the item at place i of "
              "compact's input takes input_values[i] along to values.",
          .axes = {&type_axis(), &values_axis(), &below_axis()},
          .settle = settle_threshold,
          .extra_inputs = extra_inputs,
          .outputs = outputs,
          .yield = Yield::some_items,
          .reference = reference,
          .has_numpy_rules = true,
          .algorithms = select_algorithms(SelectRule::below_threshold),
          .baselines = baselines,
          // Every item is kept, which the median never does. Narrow items have 16 bits.
          .scrutiny = {.edge_settings = {{{"distribution", "narrow"}, {"below", "65536"}}},
                       .rare_paths = single_pass_rare_paths()}};
}

}  // namespace gpuprim
