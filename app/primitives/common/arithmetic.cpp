#include "primitives/common/arithmetic.hpp"

#include <bit>

#include "base/errors.hpp"
#include "primitives/common/numpy_floats.hpp"

namespace gpuprim {

Arithmetic::Arithmetic(const Case& subject)
    : type(subject.type()),
      op(enum_named<Operator>("op", subject.values.at("op"), operator_names)) {}

const Axis& op_axis() {
  static const Axis axis{.name = "op",
                         .default_value = "sum",
                         .help = "the operator of scan and reduce",
                         .choices = names_from(operator_names),
                         .in_profiles = Axis::InProfiles::unless_default};
  return axis;
}

void use_operator_identity(const Arithmetic& arithmetic, Recipe& recipe) {
  recipe.identity = with_type(arithmetic.type, [&]<class T>(T /*zero*/) {
    return to_bits(initial_value<T>(arithmetic.op));
  });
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
  if (arithmetic.op != Operator::sum) require_plain_order(items);
}

Constants operator_constants(const Arithmetic& arithmetic, const DeviceLimits& limits) {
  const Operator op = arithmetic.op;
  if (op == Operator::sum && arithmetic.type == ElementType::f64 && !limits.float64) {
    throw Unsupported("f64 sums need shaderFloat64, which the device lacks");
  }
  Constants constants = element_constants(arithmetic.type);
  constants.insert({{"OP_SUM", op == Operator::sum},
                    {"OP_LEAST", finds_least(op)},
                    {"OP_INDEXED", finds_index(op)}});
  if (arithmetic.sums_floats() && limits.has_exact_specials(arithmetic.type))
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
