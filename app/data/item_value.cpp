#include "data/item_value.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "data/order.hpp"

namespace gpuprim {
namespace {

std::uint64_t with_sign_extended(ElementType type, std::uint64_t bits) {
  return is_unsigned(type) ? bits : (bits ^ sign_bit(type)) - sign_bit(type);
}

std::uint64_t widened_half(std::uint64_t half) {
  constexpr std::uint64_t infinity = infinity_bits(ElementType::f16);
  const std::uint64_t sign = half >> 15 << 31;
  const std::uint64_t magnitude = half & 0x7FFF;
  if (magnitude >= infinity) return sign | infinity_bits(ElementType::f32) | magnitude << 13;
  if ((half & infinity) == 0) return sign | to_bits(static_cast<float>(magnitude) * 0x1p-24F);
  return sign | ((magnitude << 13) + ((127 - 15) << 23));
}

/// The narrow float that is nearest to a number, which is no NaN.
std::uint64_t nearest_narrow_float(ElementType type, double value) {
  const int fraction = static_cast<int>(fraction_bits(type));
  const int least_exponent = type == ElementType::f16 ? -14 : -126;
  const std::uint64_t bits = to_bits(value);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
  const std::uint64_t digits = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  const int dropped = std::min(52 - fraction + std::max(least_exponent - exponent, 0), 63);
  const std::uint64_t kept =
      (digits + (1ULL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  // The leading digit adds one to the exponent, and a carry out of the fraction another.
  const std::uint64_t binades = std::max(exponent - least_exponent, 0);
  return (bits >> 63) * sign_bit(type) |
         std::min((binades << fraction) + kept, infinity_bits(type));
}

}  // namespace

std::uint64_t widened_bits(ElementType type, std::uint64_t bits) {
  if (!is_float(type)) return with_sign_extended(type, bits) & all_bits(widened(type));
  return type == ElementType::f16 ? widened_half(bits) : bits << pad_bits(type);
}

std::uint64_t narrowed_bits(ElementType type, std::uint64_t wide) {
  constexpr ElementType single = ElementType::f32;
  if (!is_narrow(type) || !is_float(type)) return wide & all_bits(type);
  if (!is_nan(single, wide)) return nearest_narrow_float(type, from_bits<float>(wide));
  const std::uint64_t payload =
      wide % least_normal_bits(single) >> (fraction_bits(single) - fraction_bits(type));
  return (wide >> 31) * sign_bit(type) | infinity_bits(type) | std::max<std::uint64_t>(payload, 1);
}

Array widened(const Array& items, ElementType type) {
  const ElementType own = items.type();
  if (own == type) return items;
  const Array wide(type, items.size());
  for_each_block(items.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::uint64_t bits =
          (is_float(own) ? widened_bits : with_sign_extended)(own, items.bits(i));
      wide.set_bits(i, type == ElementType::f64 ? to_bits<double>(from_bits<float>(bits)) : bits);
    }
  });
  return wide;
}

long double value_of(ElementType type, std::uint64_t bits) {
  return with_type(type, [&]<class T>(T /*zero*/) {
    return static_cast<long double>(from_bits<T>(widened_bits(type, bits)));
  });
}

std::uint64_t bits_near(ElementType type, long double value) {
  // To round to f32 first would round twice.
  if (is_narrow(type) && is_float(type) && !std::isnan(value))
    return nearest_narrow_float(type, static_cast<double>(value));
  return with_type(type, [&]<class T>(T /*zero*/) {
    return narrowed_bits(type, to_bits(static_cast<T>(value)));
  });
}

std::uint64_t bits_at_most(ElementType type, long double value) {
  const std::uint64_t near = bits_near(type, value);
  return value_of(type, near) > value ? bits_at_rank(type, rank_of(type, near) - 1) : near;
}

std::uint64_t bits_at_least(ElementType type, long double value) {
  return bits_at_most(type, -value) ^ sign_bit(type);
}

}  // namespace gpuprim
