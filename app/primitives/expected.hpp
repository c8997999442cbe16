#pragma once

// What a primitive's outputs must hold.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/array.hpp"

namespace gpuprim {

/// The word to fill a buffer with. Its bytes are equal for a narrow type, so that each item has the
/// same poison wherever it lies in the word.
constexpr std::uint32_t poison_for(ElementType type, std::uint32_t poison) {
  return is_narrow(type) ? (poison & 0xFF) * 0x0101'0101 : poison;
}

/// What a Verifier has against an output.
struct Objection {
  /// Of the first item that is wrong.
  std::size_t index = 0;
  /// What should stand there, in words that can follow "expected".
  std::string expected;
  std::uint64_t wrong_items = 0;
};

/// Judges the valid part of an output that has several right answers. It runs on the host, after
/// every run.
using Verifier = std::function<std::optional<Objection>(const Array& actual)>;

/// Each place from `first` up to `end` may hold any of `items`, but each of those only once.
struct Tie {
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<std::uint64_t> items;
};

/// The valid part of an output. Item i lies from low[i] to high[i], which the device can check.
struct Expected {
  Array low;
  Array high;
  /// If set, it judges in place of the bounds, and `low` is just one of the right answers.
  Verifier verifier;
  /// With a verifier: where it allows other items than `low`, for an exported program.
  std::function<std::vector<Tie>()> ties;
  /// If set, the output starts each run filled with this word, and `low` has it in the places that
  /// must stay untouched.
  std::optional<std::uint32_t> blank;
  std::uint64_t blank_items = 0;
  /// If set, it must go with the output of this name, which is right by itself, item for item.
  std::string partner;
  std::function<std::optional<Objection>(const Array& actual, const Array& partner)> pairing;

  std::uint64_t written_bytes() const { return (low.size() - blank_items) * bytes_of(low.type()); }
  static Expected exactly(const Array& items) { return {items, items}; }
  bool is_exact() const { return low.bytes().data() == high.bytes().data(); }
};

/// By the name of the output.
using Reference = std::map<std::string, Expected>;

}  // namespace gpuprim
