#include "primitives/common/arithmetic.hpp"

#include <bit>

#include "base/errors.hpp"
#include "primitives/common/numpy_floats.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

std::string implied_result_type(const Case& subject) {
  return subject.is("op", "sum") ? std::string(name_of(subject.result_type())) : "";
}

Variables result_variables(const Case& subject) {
  if (!subject.has_axis("op")) return {};
  return {{"result_bytes", bytes_of(Arithmetic(subject).result_type)}};
}

bool can_hold_sums_of(ElementType items, ElementType results) {
  if (is_float(items) != is_float(results)) return false;
  return bytes_of(results) > bytes_of(items) || results == items ||
         (bytes_of(results) == bytes_of(items) && !is_float(items));
}

}  // namespace

Arithmetic::Arithmetic(const Case& subject)
    : type(subject.type()),
      op(enum_named<Operator>("op", subject.values.at("op"), operator_names)),
      result_type(op == Operator::sum ? subject.result_type() : type) {}

const Axis& op_axis() {
  static const Axis axis{.name = "op",
                         .default_value = "sum",
                         .help = "the operator of scan and reduce",
                         .choices = names_from(operator_names),
                         .in_profiles = Axis::InProfiles::unless_default};
  return axis;
}

const Axis& result_type_axis() {
  static const Axis axis{
      .name = "result-type",
      .help =
          "the type of scan's and reduce's sums [the items' type, or 32 bits if that is narrower]",
      .choices = names_from(element_type_names),
      .in_profiles = Axis::InProfiles::unless_default,
      .reach = Axis::Reach::variant,
      .can_be_shadowed = true,
      .brief_values = {"u8", "i16", "f16", "bf16", "i64", "f64"},
      .implied_value = implied_result_type,
      .variables = result_variables,
      .variable_names = {"result_bytes"}};
  return axis;
}

void settle_arithmetic(Case& subject) {
  settle_segments(subject);
  const Arithmetic arithmetic = subject;
  if (arithmetic.op != Operator::sum || arithmetic.result_type == widened(arithmetic.type))
    subject.values.erase("result-type");
  if (can_hold_sums_of(arithmetic.type, arithmetic.result_type)) return;
  Names choices;
  for (const std::string_view name : element_type_names) {
    if (can_hold_sums_of(arithmetic.type,
                         enum_named<ElementType>("type", name, element_type_names)))
      choices.emplace_back(name);
  }
  throw InputError("result-type: sums of {} cannot be {}; choose from {}{}",
                   name_of(arithmetic.type), name_of(arithmetic.result_type), join(choices),
                   subject.has("input")
                       ? ". A file's narrow items are widened unless --type names their type"
                       : "");
}

std::uint64_t initial_bits(const Arithmetic& arithmetic) {
  if (arithmetic.op == Operator::sum) return 0;
  const ElementType type = arithmetic.type;
  const std::uint64_t end = finds_least(arithmetic.op) ? highest_bits(type) : lowest_bits(type);
  return is_float(type) ? end + 1 : end;  // an infinity
}

void adapt_to_operator(const Case& subject, Recipe& recipe) {
  const Arithmetic arithmetic = subject;
  recipe.identity = initial_bits(arithmetic);
  if (recipe.distribution != Distribution::sparse || !recipe.has_wide_items) return;
  if (!arithmetic.sums_floats() || !is_narrow(arithmetic.result_type)) return;
  const std::optional<ItemRange> range = item_range_of(subject);
  if (!range || range->has_both_signs(recipe.type)) {
    const std::size_t valid = std::min(recipe.size, recipe.lone_end);
    recipe.summed_with = [segments = segments_of_second_input(subject, valid)](std::size_t index) {
      const Segment segment = segments.around(index);
      return ItemSpan{segment.begin, segment.end};
    };
  }
}

Array items_to_compare(const Arithmetic& arithmetic, const Array& items, const Leeway& leeway) {
  if (leeway.floats != FloatRules::numpy || arithmetic.op == Operator::sum) return items;
  return with_one_zero_and_nan(items,
                               finds_least(arithmetic.op) ? NanPlace::first : NanPlace::last);
}

Expected allowed_totals(const Arithmetic& arithmetic, const Expected& totals,
                        const Leeway& leeway) {
  if (leeway.floats != FloatRules::numpy || arithmetic.op == Operator::sum) return totals;
  return same_numbers_as(totals.low);
}

void require_cub_agrees(const Arithmetic& arithmetic, const Array& items) {
  if (arithmetic.result_type != widened(arithmetic.type))
    throw Unsupported(
        "CUB is built for results of the items' type, and 32-bit sums of narrow items");
  if (arithmetic.op != Operator::sum) require_plain_order(items);
}

Constants operator_constants(const Arithmetic& arithmetic, const DeviceLimits& limits) {
  const Operator op = arithmetic.op;
  if (op == Operator::sum && arithmetic.result_type == ElementType::f64 && !limits.float64) {
    throw Unsupported("f64 sums need shaderFloat64, which the device lacks");
  }
  Constants constants = op == Operator::sum ? sum_constants(arithmetic.type, arithmetic.result_type)
                                            : element_constants(arithmetic.type);
  constants.insert({{"OP_SUM", op == Operator::sum},
                    {"OP_LEAST", finds_least(op)},
                    {"OP_INDEXED", finds_index(op)}});
  if (arithmetic.sums_floats() && limits.has_exact_specials(arithmetic.result_type))
    constants["EXACT_SPECIALS"] = 1;
  return constants;
}

void require_shrinking_tile(const Shape& shape) {
  if (shape.tile() < 2) throw Unsupported("a hierarchy needs tiles of at least two items");
}

std::uint64_t tile_sum_depth(const Shape& shape) {
  return shape.items + std::bit_width(shape.subgroup) + shape.subgroups() + 4;
}

}  // namespace gpuprim
