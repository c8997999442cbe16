#pragma once

// The arithmetic of one lane.

#include "backends/simulator/lanes.hpp"
#include "shaders/instructions.hpp"

namespace gpuprim::simulator {

/// The operands of one lane, and their widths.
struct Operands {
  Word a = 0;
  Word b = 0;
  Word c = 0;
  Word d = 0;
  /// Of `a`.
  std::uint32_t width = 0;
  std::uint32_t result_width = 0;
};

/// Which bits of a result are undefined, where some of its operands' are.
enum class Spread : std::uint8_t {
  everywhere,
  /// From the lowest one up, as carries go.
  upward,
  /// The same, unless the other operand is 0.
  product,
  /// Each stays in its place.
  in_place,
  /// The same, unless the other operand's bit decides the result.
  conjunction,
  disjunction,
  /// The operation moves the bits of `a`, and so moves which are undefined in the same way.
  moved,
  /// The same for `a` and `b`.
  both_moved,
  /// Those of the operand that `a` chooses.
  chosen,
  /// The result never falls as an unsigned operand rises, so the high bits that its lowest and
  /// highest values share are defined.
  rising,
  /// The same for signed operands.
  signed_rising,
};

struct Operation {
  using Rows = std::array<const Word*, 4>;

  /// The result may have bits above its width.
  Word (*of_lane)(const Operands&) = nullptr;
  void (*of_lanes)(Word* results, const Rows& operands, Operands widths,
                   const ActiveLanes&) = nullptr;
  Spread spread = Spread::everywhere;
  /// If set: whether SPIR-V defines the result for these operands. It looks only at `b` and the
  /// width.
  bool (*is_defined)(const Operands&) = nullptr;
};

/// Null for an instruction that does not work on each component by itself, or that the simulator
/// lacks.
const Operation* core_operation(spv::Op op);
/// The same for an instruction of GLSL.std.450.
const Operation* extended_operation(std::uint32_t number);

/// The bits of a float of that width.
Word float_bits(double number, std::uint32_t width);

/// The undefined bits of a result. `undefined` has those of each operand.
Word undefined_bits(const Operation& operation, const Operands& values, const Operands& undefined);

}  // namespace gpuprim::simulator
