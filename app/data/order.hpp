#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <type_traits>

#include "data/element_type.hpp"

namespace gpuprim {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
constexpr std::uint64_t to_bits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}
template <class T>
constexpr T from_bits(std::uint64_t bits) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

constexpr std::uint64_t sign_bit(ElementType type) { return 1ULL << (bits_of(type) - 1); }
constexpr std::uint64_t all_bits(ElementType type) { return sign_bit(type) * 2 - 1; }

/// These five are for a float type.
constexpr std::uint32_t fraction_bits(ElementType type) {
  if (is_narrow(type)) return type == ElementType::f16 ? 10 : 7;
  return type == ElementType::f32 ? 23 : 52;
}
constexpr std::uint64_t least_normal_bits(ElementType type) { return 1ULL << fraction_bits(type); }
constexpr std::uint64_t infinity_bits(ElementType type) {
  return sign_bit(type) - least_normal_bits(type);
}
constexpr bool is_nan(ElementType type, std::uint64_t bits) {
  return (bits & ~sign_bit(type)) > infinity_bits(type);
}
/// False for a NaN, an infinity and −0.
constexpr bool is_plain_number(ElementType type, std::uint64_t bits) {
  return (bits & ~sign_bit(type)) < infinity_bits(type) && bits != sign_bit(type);
}

/// IEEE 754 totalOrder for floats, and the usual order for integers.
struct TotalLess {
  template <class T>
  bool operator()(T left, T right) const {
    return std::is_lt(std::strong_order(left, right));
  }
};

/// An item's place among all items of its type, from 0. Floats follow IEEE 754 totalOrder.
constexpr std::uint64_t rank_of(ElementType type, std::uint64_t bits) {
  const std::uint64_t half = sign_bit(type);
  const std::uint64_t low = bits & (half - 1);
  if (is_unsigned(type)) return bits;
  if (bits < half) return half + low;
  return is_float(type) ? half - 1 - low : low;
}

/// The inverse of rank_of.
constexpr std::uint64_t bits_at_rank(ElementType type, std::uint64_t rank) {
  const std::uint64_t half = sign_bit(type);
  if (is_unsigned(type)) return rank;
  if (rank >= half) return rank - half;
  return half + (is_float(type) ? half - 1 - rank : rank);
}

/// The ends of the type's range, which for floats are finite.
constexpr std::uint64_t highest_bits(ElementType type) {
  return is_float(type) ? infinity_bits(type) - 1 : bits_at_rank(type, all_bits(type));
}
constexpr std::uint64_t lowest_bits(ElementType type) {
  return is_float(type) ? highest_bits(type) | sign_bit(type) : bits_at_rank(type, 0);
}

/// Whether every item lies in [low, high].
constexpr bool is_whole_range(ElementType type, std::uint64_t low, std::uint64_t high) {
  return rank_of(type, low) == 0 && rank_of(type, high) == all_bits(type);
}

/// Whether `bits` lies in [low, high]. A range may wrap from +NaN round to −NaN: that is "any NaN".
constexpr bool is_between(ElementType type, std::uint64_t bits, std::uint64_t low,
                          std::uint64_t high) {
  const std::uint64_t from = rank_of(type, low);
  return ((rank_of(type, bits) - from) & all_bits(type)) <=
         ((rank_of(type, high) - from) & all_bits(type));
}

}  // namespace gpuprim
