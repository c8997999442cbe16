#include "primitives/arithmetic.hpp"

#include <bit>

#include "data/errors.hpp"

namespace gpuprim {

Constants operator_constants(const Case& subject, const DeviceLimits& limits) {
  const Operator op = subject.op();
  if (op == Operator::sum && subject.type() == ElementType::f64 && !limits.float64) {
    throw Unsupported("f64 sums need shaderFloat64, which the device lacks");
  }
  Constants constants = element_constants(subject.type());
  constants.insert({{"OP_SUM", op == Operator::sum},
                    {"OP_LEAST", finds_least(op)},
                    {"OP_INDEXED", finds_index(op)}});
  return constants;
}

void require_shrinking_tile(const Shape& shape) {
  if (shape.tile() < 2) throw Unsupported("a hierarchy needs tiles of at least two items");
}

std::uint64_t tile_sum_depth(const Shape& shape) {
  return shape.items + std::bit_width(shape.subgroup) + shape.subgroups() + 4;
}

}  // namespace gpuprim
