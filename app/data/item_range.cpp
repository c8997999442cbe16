#include "data/item_range.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "data/item_value.hpp"
#include "data/order.hpp"

namespace gpuprim {
namespace {

template <class Change>
void change_each(const Array& items, const Change& change) {
  for_each_block(items.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) items.set_bits(i, change(items.bits(i)));
  });
}

/// There must be some.
ItemRange extremes_of(const Array& items) {
  const ElementType type = items.type();
  const Array wide = widened(items);
  return with_type(type, [&]<class T>(T /*zero*/) {
    const auto [low, high] = std::ranges::minmax(wide.items<const T>(), TotalLess{});
    return ItemRange{narrowed_bits(type, to_bits(low)), narrowed_bits(type, to_bits(high))};
  });
}

std::uint64_t clamped(ElementType type, std::uint64_t bits, ItemRange range) {
  const std::uint64_t rank = rank_of(type, is_float(type) && bits == sign_bit(type) ? 0 : bits);
  return bits_at_rank(type, std::clamp(rank, rank_of(type, range.low), rank_of(type, range.high)));
}

long double power_of_two_up_to(long double value) {
  return std::exp2(std::floor(std::log2(value)));
}

void squeeze(const Array& items, ItemRange from, ItemRange to) {
  const ElementType type = items.type();
  const auto value = [type](std::uint64_t bits) { return value_of(type, bits); };
  long double origin = value(from.low);
  long double target = value(to.low);
  const long double span = value(from.high) - origin;
  const long double room = value(to.high) - target;
  long double scale = 1;
  if (is_float(type) && origin >= 0 && target <= 0 && value(to.high) > 0) {
    scale = power_of_two_up_to(value(to.high) / value(from.high));
    origin = target = 0;
  } else if (span > room) {
    scale = room / span;
  } else if (origin > target) {
    target += room - span;
  }
  change_each(items, [&](std::uint64_t bits) {
    const long double moved = target + (value(bits) - origin) * scale;
    const long double within =
        std::clamp(is_float(type) ? moved : std::round(moved), value(to.low), value(to.high));
    return clamped(type, bits_near(type, within), to);
  });
}

}  // namespace

bool ItemRange::holds(ElementType type, std::uint64_t bits) const {
  return is_between(type, is_float(type) && bits == sign_bit(type) ? 0 : bits, low, high);
}

bool ItemRange::has_both_signs(ElementType type) const {
  return value_of(type, low) < 0 && value_of(type, high) > 0;
}

void clamp_items(const Array& items, ItemRange range) {
  change_each(items, [&](std::uint64_t bits) { return clamped(items.type(), bits, range); });
}

void squeeze_items(const Array& items, ItemRange range) {
  const ElementType type = items.type();
  if (items.size() == 0) return;
  if (is_float(type)) {
    change_each(items, [&](std::uint64_t bits) {
      return is_plain_number(type, bits) ? bits : clamped(type, bits, range);
    });
  }
  const ItemRange own = extremes_of(items);
  if (range.holds(type, own.low) && range.holds(type, own.high)) return;
  if (own.low == own.high) {
    clamp_items(items, range);
    return;
  }
  squeeze(items, own, range);
}

void shrink_items(const Array& items, ItemRange range) {
  const ElementType type = items.type();
  if (items.size() == 0) return;
  const ItemRange own = extremes_of(items);
  const long double largest = std::max(-value_of(type, own.low), value_of(type, own.high));
  const long double room = std::min(-value_of(type, range.low), value_of(type, range.high));
  const long double limit = power_of_two_up_to(room);
  const long double scale = std::clamp(power_of_two_up_to(limit / largest),
                                       2 * value_of(type, least_normal_bits(type)), 1.0L);
  change_each(items, [&](std::uint64_t bits) {
    return bits_near(type, std::clamp(value_of(type, bits) * scale, -limit, limit));
  });
}

void drop_extremes(const Array& items) {
  if (items.size() == 0) return;
  const ItemRange ends = extremes_of(items);
  const auto is_end = [&](std::uint64_t bits) { return bits == ends.low || bits == ends.high; };
  std::size_t inner = 0;
  while (inner < items.size() && is_end(items.bits(inner))) ++inner;
  if (inner == items.size()) return;
  const std::uint64_t between = items.bits(inner);
  change_each(items, [&](std::uint64_t bits) { return is_end(bits) ? between : bits; });
}

}  // namespace gpuprim
