#include "backends/simulator/operations.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace gpuprim::simulator {
namespace {

using In = const Operands&;
using Table = std::map<std::uint32_t, Operation>;

template <class Function>
constexpr Operation made_of(Function /*function*/, Spread spread = Spread::everywhere,
                            bool (*is_defined)(In) = nullptr) {
  return {
      [](In in) { return static_cast<Word>(Function()(in)); },
      [](Word* results, const Operation::Rows& rows, Operands widths, const ActiveLanes& active) {
        const Word mask = mask_of(widths.result_width);
        each_lane(active, [&](std::size_t lane) {
          const Operands in{rows[0][lane], rows[1][lane], rows[2][lane],
                            rows[3][lane], widths.width,  widths.result_width};
          results[lane] = static_cast<Word>(Function()(in)) & mask;
        });
      },
      spread, is_defined};
}

std::int64_t signed_a(In in) { return with_sign(in.a, in.width); }
std::int64_t signed_b(In in) { return with_sign(in.b, in.width); }
Word sign_of(In in) { return Word{1} << (in.width - 1); }

double number_of(Word bits, std::uint32_t width) {
  if (width == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (width == 64) return std::bit_cast<double>(bits);
  return static_cast<double>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
}
double real_a(In in) { return number_of(in.a, in.width); }
double real_b(In in) { return number_of(in.b, in.width); }
double real_c(In in) { return number_of(in.c, in.width); }

/// Doubles are so much wider than the other floats that rounding twice changes no sum, product,
/// quotient or root.
template <class Function>
constexpr Operation on_floats(Function /*function*/) {
  return made_of([](In in) {
    return float_bits(Function()(real_a(in), real_b(in), real_c(in)), in.result_width);
  });
}

template <class Function>
constexpr Operation on_float(Function /*function*/) {
  return made_of([](In in) { return float_bits(Function()(real_a(in)), in.result_width); });
}

template <class Compare>
constexpr Operation ordered(Compare /*compare*/) {
  return made_of([](In in) {
    return !std::isunordered(real_a(in), real_b(in)) && Compare()(real_a(in), real_b(in));
  });
}

template <class Compare>
constexpr Operation unordered(Compare /*compare*/) {
  return made_of([](In in) {
    return std::isunordered(real_a(in), real_b(in)) || Compare()(real_a(in), real_b(in));
  });
}

/// It rounds once, straight to the result's width.
template <class Integer>
Word converted(Integer integer, std::uint32_t width) {
  return float_bits(width == 32 ? static_cast<float>(integer) : static_cast<double>(integer),
                    width);
}

/// Out of range, the result is undefined. GPUs saturate.
Word truncated(In in, bool is_signed) {
  const double number = real_a(in);
  const Word highest = mask_of(in.result_width - (is_signed ? 1 : 0));
  const double end = std::ldexp(1.0, static_cast<int>(std::bit_width(highest)));
  if (std::isnan(number)) return 0;
  if (number >= end) return highest;
  if (number >= 0) return static_cast<Word>(number);
  return is_signed ? static_cast<Word>(static_cast<std::int64_t>(std::max(number, -end))) : 0;
}

/// Unlike a conversion, it gives no denormal.
double quantized(double number) {
  constexpr double lowest_normal = 0x1p-14;
  return std::abs(number) < lowest_normal ? std::copysign(0.0, number)
                                          : number_of(float_bits(number, 16), 16);
}

bool has_divisor(In in) { return in.b != 0; }
bool shifts_within_width(In in) { return in.b < in.width; }

/// Dividing the lowest number by -1 would trap.
Word signed_quotient(In in) {
  if (signed_b(in) == -1) return -in.a;
  return in.b == 0 ? 0 : signed_a(in) / signed_b(in);
}
std::int64_t signed_remainder(In in) {
  return in.b == 0 || signed_b(in) == -1 ? 0 : signed_a(in) % signed_b(in);
}

Word unsigned_high_product(In in) {
  return static_cast<Word>(__uint128_t{in.a} * in.b >> in.width);
}

Word reversed_bits(In in) {
  Word reversed = 0;
  for (std::uint32_t bit = 0; bit < in.width; ++bit) reversed = reversed << 1 | (in.a >> bit & 1);
  return reversed;
}

Word field_of(In in) { return in.a >> in.b % 64 & mask_of(in.c); }

/// Of a NaN and a number, GPUs give the number.
Word lesser_float(In in) { return real_b(in) < real_a(in) || std::isnan(real_a(in)) ? in.b : in.a; }
Word greater_float(In in) {
  return real_a(in) < real_b(in) || std::isnan(real_a(in)) ? in.b : in.a;
}
Word clamped_float(In in) {
  return lesser_float({.a = greater_float(in), .b = in.c, .width = in.width});
}

// clang-format off
Table integer_operations() {
  using enum Spread;
  return {
      {spv::OpCopyObject, made_of([](In in) { return in.a; }, moved)},
      {spv::OpSelect, made_of([](In in) { return in.a != 0 ? in.b : in.c; }, chosen)},
      {spv::OpUConvert, made_of([](In in) { return in.a; }, moved)},
      {spv::OpSConvert, made_of([](In in) { return signed_a(in); }, moved)},
      {spv::OpSNegate, made_of([](In in) { return -in.a; }, upward)},
      {spv::OpIAdd, made_of([](In in) { return in.a + in.b; }, upward)},
      {spv::OpISub, made_of([](In in) { return in.a - in.b; }, upward)},
      {spv::OpIMul, made_of([](In in) { return in.a * in.b; }, product)},
      {spv::OpUDiv, made_of([](In in) { return in.b == 0 ? 0 : in.a / in.b; }, everywhere, has_divisor)},
      {spv::OpUMod, made_of([](In in) { return in.b == 0 ? 0 : in.a % in.b; }, everywhere, has_divisor)},
      {spv::OpSDiv, made_of([](In in) { return signed_quotient(in); }, everywhere, has_divisor)},
      {spv::OpSRem, made_of([](In in) { return signed_remainder(in); }, everywhere, has_divisor)},
      {spv::OpSMod, made_of([](In in) {
         const std::int64_t rest = signed_remainder(in);
         return rest != 0 && (rest < 0) != (signed_b(in) < 0) ? rest + signed_b(in) : rest;
       }, everywhere, has_divisor)},
      // Each of these four gives its instruction's second member.
      {spv::OpIAddCarry, made_of([](In in) { return ((in.a + in.b) & mask_of(in.width)) < in.a; })},
      {spv::OpISubBorrow, made_of([](In in) { return in.a < in.b; })},
      {spv::OpUMulExtended, made_of([](In in) { return unsigned_high_product(in); })},
      {spv::OpSMulExtended, made_of([](In in) {
         return unsigned_high_product(in) - (signed_a(in) < 0 ? in.b : 0) - (signed_b(in) < 0 ? in.a : 0);
       })},
      {spv::OpIEqual, made_of([](In in) { return in.a == in.b; })},
      {spv::OpINotEqual, made_of([](In in) { return in.a != in.b; })},
      {spv::OpULessThan, made_of([](In in) { return in.a < in.b; })},
      {spv::OpULessThanEqual, made_of([](In in) { return in.a <= in.b; })},
      {spv::OpUGreaterThan, made_of([](In in) { return in.a > in.b; })},
      {spv::OpUGreaterThanEqual, made_of([](In in) { return in.a >= in.b; })},
      {spv::OpSLessThan, made_of([](In in) { return signed_a(in) < signed_b(in); })},
      {spv::OpSLessThanEqual, made_of([](In in) { return signed_a(in) <= signed_b(in); })},
      {spv::OpSGreaterThan, made_of([](In in) { return signed_a(in) > signed_b(in); })},
      {spv::OpSGreaterThanEqual, made_of([](In in) { return signed_a(in) >= signed_b(in); })}};
}

Table bit_operations() {
  using enum Spread;
  return {
      {spv::OpNot, made_of([](In in) { return ~in.a; }, in_place)},
      {spv::OpBitwiseAnd, made_of([](In in) { return in.a & in.b; }, conjunction)},
      {spv::OpBitwiseOr, made_of([](In in) { return in.a | in.b; }, disjunction)},
      {spv::OpBitwiseXor, made_of([](In in) { return in.a ^ in.b; }, in_place)},
      {spv::OpShiftLeftLogical, made_of([](In in) { return in.a << in.b % 64; }, moved, shifts_within_width)},
      {spv::OpShiftRightLogical, made_of([](In in) { return in.a >> in.b % 64; }, moved, shifts_within_width)},
      {spv::OpShiftRightArithmetic, made_of([](In in) { return signed_a(in) >> in.b % 64; }, moved, shifts_within_width)},
      {spv::OpBitCount, made_of([](In in) { return std::popcount(in.a); })},
      {spv::OpBitReverse, made_of([](In in) { return reversed_bits(in); }, moved)},
      {spv::OpBitFieldUExtract, made_of([](In in) { return field_of(in); }, moved)},
      {spv::OpBitFieldSExtract, made_of([](In in) {
         return in.c == 0 ? 0 : with_sign(field_of(in), std::min<Word>(in.c, 64));
       }, moved)},
      {spv::OpBitFieldInsert, made_of([](In in) {
         const Word field = mask_of(in.d) << in.c % 64;
         return (in.a & ~field) | (in.b << in.c % 64 & field);
       }, both_moved)}};
}

Table float_operations() {
  return {
      {spv::OpFNegate, made_of([](In in) { return in.a ^ sign_of(in); }, Spread::in_place)},
      {spv::OpFAdd, on_floats([](double a, double b, double) { return a + b; })},
      {spv::OpFSub, on_floats([](double a, double b, double) { return a - b; })},
      {spv::OpFMul, on_floats([](double a, double b, double) { return a * b; })},
      {spv::OpFDiv, on_floats([](double a, double b, double) { return a / b; })},
      {spv::OpFRem, on_floats([](double a, double b, double) { return std::fmod(a, b); })},
      {spv::OpFMod, on_floats([](double a, double b, double) { return a - b * std::floor(a / b); })},
      {spv::OpFConvert, on_float([](double a) { return a; })},
      {spv::OpQuantizeToF16, on_float([](double a) { return quantized(a); })},
      {spv::OpConvertUToF, made_of([](In in) { return converted(in.a, in.result_width); })},
      {spv::OpConvertSToF, made_of([](In in) { return converted(signed_a(in), in.result_width); })},
      {spv::OpConvertFToU, made_of([](In in) { return truncated(in, false); })},
      {spv::OpConvertFToS, made_of([](In in) { return truncated(in, true); })},
      {spv::OpIsNan, made_of([](In in) { return std::isnan(real_a(in)); })},
      {spv::OpIsInf, made_of([](In in) { return std::isinf(real_a(in)); })},
      {spv::OpFOrdEqual, ordered(std::equal_to())},
      {spv::OpFOrdNotEqual, ordered(std::not_equal_to())},
      {spv::OpFOrdLessThan, ordered(std::less())},
      {spv::OpFOrdLessThanEqual, ordered(std::less_equal())},
      {spv::OpFOrdGreaterThan, ordered(std::greater())},
      {spv::OpFOrdGreaterThanEqual, ordered(std::greater_equal())},
      {spv::OpFUnordEqual, unordered(std::equal_to())},
      {spv::OpFUnordNotEqual, unordered(std::not_equal_to())},
      {spv::OpFUnordLessThan, unordered(std::less())},
      {spv::OpFUnordLessThanEqual, unordered(std::less_equal())},
      {spv::OpFUnordGreaterThan, unordered(std::greater())},
      {spv::OpFUnordGreaterThanEqual, unordered(std::greater_equal())}};
}

Table extended_integer_operations() {
  using enum Spread;
  return {
      {GLSLstd450SAbs, made_of([](In in) { return signed_a(in) < 0 ? -in.a : in.a; })},
      {GLSLstd450SSign, made_of([](In in) { return std::clamp<std::int64_t>(signed_a(in), -1, 1); })},
      {GLSLstd450UMin, made_of([](In in) { return std::min(in.a, in.b); }, rising)},
      {GLSLstd450UMax, made_of([](In in) { return std::max(in.a, in.b); }, rising)},
      {GLSLstd450SMin, made_of([](In in) { return std::min(signed_a(in), signed_b(in)); }, signed_rising)},
      {GLSLstd450SMax, made_of([](In in) { return std::max(signed_a(in), signed_b(in)); }, signed_rising)},
      {GLSLstd450UClamp, made_of([](In in) { return std::min(std::max(in.a, in.b), in.c); }, rising)},
      {GLSLstd450SClamp, made_of([](In in) { return std::min(std::max(signed_a(in), signed_b(in)), with_sign(in.c, in.width)); }, signed_rising)},
      {GLSLstd450FindILsb, made_of([](In in) { return in.a == 0 ? -1 : std::countr_zero(in.a); })},
      {GLSLstd450FindUMsb, made_of([](In in) { return 63 - std::countl_zero(in.a); })},
      {GLSLstd450FindSMsb, made_of([](In in) {
         return 63 - std::countl_zero(signed_a(in) < 0 ? ~in.a & mask_of(in.width) : in.a);
       })}};
}

Table extended_float_operations() {
  return {
      {GLSLstd450FAbs, made_of([](In in) { return in.a & ~sign_of(in); }, Spread::moved)},
      {GLSLstd450FSign, on_float([](double a) { return a == 0 ? a : std::copysign(1.0, a); })},
      {GLSLstd450FMin, made_of([](In in) { return lesser_float(in); })},
      {GLSLstd450FMax, made_of([](In in) { return greater_float(in); })},
      {GLSLstd450FClamp, made_of([](In in) { return clamped_float(in); })},
      {GLSLstd450RoundEven, on_float([](double a) { return std::nearbyint(a); })},
      {GLSLstd450Trunc, on_float([](double a) { return std::trunc(a); })},
      {GLSLstd450Floor, on_float([](double a) { return std::floor(a); })},
      {GLSLstd450Ceil, on_float([](double a) { return std::ceil(a); })},
      {GLSLstd450Fract, on_float([](double a) { return a - std::floor(a); })},
      {GLSLstd450Sqrt, on_float([](double a) { return std::sqrt(a); })},
      {GLSLstd450InverseSqrt, on_float([](double a) { return 1 / std::sqrt(a); })},
      {GLSLstd450Exp, on_float([](double a) { return std::exp(a); })},
      {GLSLstd450Exp2, on_float([](double a) { return std::exp2(a); })},
      {GLSLstd450Log, on_float([](double a) { return std::log(a); })},
      {GLSLstd450Log2, on_float([](double a) { return std::log2(a); })},
      {GLSLstd450Sin, on_float([](double a) { return std::sin(a); })},
      {GLSLstd450Cos, on_float([](double a) { return std::cos(a); })},
      {GLSLstd450Tanh, on_float([](double a) { return std::tanh(a); })},
      {GLSLstd450Pow, on_floats([](double a, double b, double) { return std::pow(a, b); })},
      {GLSLstd450Step, on_floats([](double edge, double a, double) { return a < edge ? 0.0 : 1.0; })},
      {GLSLstd450FMix, on_floats([](double a, double b, double share) { return a * (1 - share) + b * share; })},
      {GLSLstd450Fma, on_floats([](double a, double b, double c) { return std::fma(a, b, c); })},
      {GLSLstd450Ldexp, made_of([](In in) {
         return float_bits(std::ldexp(real_a(in), static_cast<int>(with_sign(in.b, 32))), in.width);
       })}};
}
// clang-format on

/// The tables joined, with each pair's first instruction doing what its second does.
Table joined_tables(std::initializer_list<Table> tables,
                    std::initializer_list<std::pair<std::uint32_t, std::uint32_t>> synonyms) {
  Table all;
  for (const Table& table : tables) all.insert(table.begin(), table.end());
  for (const auto& [name, meaning] : synonyms) all[name] = all.at(meaning);
  return all;
}

const Operation* found_in(const Table& table, std::uint32_t number) {
  const auto found = table.find(number);
  return found == table.end() ? nullptr : &found->second;
}

/// `sign` is the operands' sign bit, or 0 if they have none.
Word undefined_in_range(const Operation& operation, In values, In undefined, Word sign) {
  const Word all = mask_of(values.width);
  const auto result_with = [&](Word filling) {
    const auto filled = [&](Word value, Word bits) {
      return ((value & ~bits) | (filling & bits)) & all;
    };
    return all & operation.of_lane({.a = filled(values.a, undefined.a),
                                    .b = filled(values.b, undefined.b),
                                    .c = filled(values.c, undefined.c),
                                    .width = values.width});
  };
  return mask_of(std::bit_width(result_with(sign) ^ result_with(~sign)));
}

}  // namespace

const Operation* core_operation(spv::Op op) {
  static const Table table =
      joined_tables({integer_operations(), bit_operations(), float_operations()},
                    {{spv::OpLogicalNot, spv::OpNot},
                     {spv::OpLogicalAnd, spv::OpBitwiseAnd},
                     {spv::OpLogicalOr, spv::OpBitwiseOr},
                     {spv::OpLogicalEqual, spv::OpIEqual},
                     {spv::OpLogicalNotEqual, spv::OpINotEqual},
                     {spv::OpVectorTimesScalar, spv::OpFMul},
                     {spv::OpConvertUToPtr, spv::OpUConvert},
                     {spv::OpConvertPtrToU, spv::OpUConvert},
                     {spv::OpPtrEqual, spv::OpIEqual},
                     {spv::OpPtrNotEqual, spv::OpINotEqual}});
  return found_in(table, op);
}

const Operation* extended_operation(std::uint32_t number) {
  static const Table table =
      joined_tables({extended_integer_operations(), extended_float_operations()},
                    {{GLSLstd450Round, GLSLstd450RoundEven},
                     {GLSLstd450NMin, GLSLstd450FMin},
                     {GLSLstd450NMax, GLSLstd450FMax},
                     {GLSLstd450NClamp, GLSLstd450FClamp}});
  return found_in(table, number);
}

Word float_bits(double number, std::uint32_t width) {
  if (width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  if (width == 64) return std::bit_cast<Word>(number);
  return std::bit_cast<std::uint16_t>(static_cast<_Float16>(number));
}

Word undefined_bits(const Operation& operation, const Operands& values, const Operands& undefined) {
  const Word all = mask_of(values.result_width);
  const Word either = undefined.a | undefined.b;
  const Word steering = undefined.c | undefined.d;
  Operands moving = values;
  moving.a = undefined.a;
  switch (operation.spread) {
    case Spread::everywhere:
      return (either | steering) != 0 ? all : 0;
    case Spread::product:
      if ((values.a | undefined.a) == 0 || (values.b | undefined.b) == 0) return 0;
      [[fallthrough]];
    case Spread::upward:
      return (either | -either) & all;
    case Spread::in_place:
      return either;
    case Spread::conjunction:
      return either & (values.a | undefined.a) & (values.b | undefined.b);
    case Spread::disjunction:
      return either & (~values.a | undefined.a) & (~values.b | undefined.b);
    case Spread::moved:
      return (undefined.b | steering) != 0 ? all : operation.of_lane(moving) & all;
    case Spread::both_moved:
      moving.b = undefined.b;
      return steering != 0 ? all : operation.of_lane(moving) & all;
    case Spread::chosen:
      if (undefined.a != 0) return (values.b ^ values.c) | undefined.b | undefined.c;
      return values.a != 0 ? undefined.b : undefined.c;
    case Spread::rising:
      return undefined_in_range(operation, values, undefined, 0);
    case Spread::signed_rising:
      return undefined_in_range(operation, values, undefined, sign_of(values));
  }
  return all;
}

}  // namespace gpuprim::simulator
