#pragma once

// Brings generated items into the range that some shaders are written for.

#include <cstdint>

#include "data/array.hpp"

namespace gpuprim {

/// The bits of the lowest and the highest item, which are finite.
struct ItemRange {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool holds(ElementType type, std::uint64_t bits) const;
  bool has_both_signs(ElementType type) const;
};

/// Each item outside the range becomes its nearer end.
void clamp_items(const Array& items, ItemRange range);

/// Moves the items into the range and keeps their order. Integers also keep their distances if
/// those fit. Floats from 0 up are scaled by a power of two if the range holds 0, so that exact
/// sums stay exact.
void squeeze_items(const Array& items, ItemRange range);

/// Brings multiples of 0.5 into a range that has both signs, so that sums stay exact and items that
/// cancelled still do. It halves them, but stops short of denormals and clamps the rest.
void shrink_items(const Array& items, ItemRange range);

/// Replaces the lowest and the highest of the items, wherever they occur, by one that lies between.
void drop_extremes(const Array& items);

}  // namespace gpuprim
