#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>

#include "data/array.hpp"

namespace gpuprim {

enum class Distribution : std::uint8_t {
  uniform,
  normal,
  zipf,
  sorted,
  reversed,
  constant,
  few_unique,
  low_entropy,
  narrow,
  extremes,
  sparse,
  runs,
  identity,
  lone,
  ties,
  denormals,
  strays,
  depth,
  morton,
  tile_depth,
  permutation,
  neighbours,
  highest,
  one_infinity,
  one_nan,
  cancelling,
  strided,
};

inline constexpr std::array<std::string_view, 27> distribution_names{
    "uniform",    "normal",      "zipf",        "sorted",     "reversed", "constant",
    "few-unique", "low-entropy", "narrow",      "extremes",   "sparse",   "runs",
    "identity",   "lone",        "ties",        "denormals",  "strays",   "depth",
    "morton",     "tile-depth",  "permutation", "neighbours", "highest",  "one-infinity",
    "one-nan",    "cancelling",  "strided"};

/// The items from `begin` up to `end`.
struct ItemSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Recipe {
  ElementType type = ElementType::u32;
  std::size_t size = 0;
  Distribution distribution = Distribution::uniform;
  std::uint64_t seed = 1;
  /// If not 0, the items are unsigned keys below this.
  std::uint32_t key_limit = 0;
  /// Whether `extremes` and `strays` then also have keys at the limit and past it.
  bool has_stray_keys = false;
  /// The bits of the item that never decides an answer. By default it is the highest item.
  std::optional<std::uint64_t> identity;
  /// `lone` has the identity everywhere before `lone_end`, but for one other item at this index.
  std::size_t lone_index = 0;
  /// From here on its items are uniform, so that a kernel which reads past the count is wrong.
  std::size_t lone_end = std::numeric_limits<std::size_t>::max();
  /// Whether large numbers and +0 stand in for NaN, the infinities and −0.
  bool is_finite = false;
  /// Whether `sparse` also has three items with many digits, which a sum in fewer bits would lose.
  bool has_wide_items = false;
  /// If set, it gives the items that are summed together with the one at an index. Half of
  /// `sparse`'s floats are then negative, which keeps each such sum exact in a narrow type.
  std::function<ItemSpan(std::size_t index)> summed_with;
};

/// Whether its floats may include a NaN, an infinity or −0.
constexpr bool has_special_floats(Distribution distribution) {
  return distribution == Distribution::extremes || distribution == Distribution::identity ||
         distribution == Distribution::lone || distribution == Distribution::one_infinity ||
         distribution == Distribution::one_nan;
}

/// The same items on every machine and in every release: only arithmetic that
/// has one right result may be used here, and a distribution may never change.
Array generate(const Recipe& recipe);

/// As many items, each drawn at random from `items`.
Array resampled(const Array& items, std::size_t size);

/// 0, 1, 2, …
Array counting_numbers(ElementType type, std::size_t size);

}  // namespace gpuprim
