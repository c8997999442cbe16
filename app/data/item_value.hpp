#pragma once

// Between an item's bits and the number that they stand for, in every type.

#include <cstdint>

#include "data/array.hpp"

namespace gpuprim {

/// The same number in `widened(type)`. A NaN keeps its sign and payload.
std::uint64_t widened_bits(ElementType type, std::uint64_t bits);
/// The inverse. Any other float is rounded to nearest even, and any other integer wraps.
std::uint64_t narrowed_bits(ElementType type, std::uint64_t wide);

/// The same numbers in a type of their kind, integer or float, that has at least 32 bits and is no
/// narrower. A negative integer wraps if that type is unsigned.
Array widened(const Array& items, ElementType type);
inline Array widened(const Array& items) { return widened(items, widened(items.type())); }

long double value_of(ElementType type, std::uint64_t bits);
/// The nearest float, or the whole part of a value that lies within an integer type's range.
std::uint64_t bits_near(ElementType type, long double value);
/// The highest float that is at most `value`, and the lowest that is at least that.
std::uint64_t bits_at_most(ElementType type, long double value);
std::uint64_t bits_at_least(ElementType type, long double value);

}  // namespace gpuprim
