#pragma once

#include <array>
#include <cstdint>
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
};

inline constexpr std::array<std::string_view, 12> distribution_names{
    "uniform",    "normal",      "zipf",   "sorted",   "reversed", "constant",
    "few-unique", "low-entropy", "narrow", "extremes", "sparse",   "runs"};

struct Recipe {
  ElementType type = ElementType::u32;
  std::size_t size = 0;
  Distribution distribution = Distribution::uniform;
  std::uint64_t seed = 1;
  /// If not 0, the items are u32 keys below this.
  std::uint32_t buckets = 0;
  /// Whether `extremes` then also has keys of `buckets` and more.
  bool has_stray_keys = false;
};

/// The same items on every machine and in every release: only integer arithmetic and exact
/// conversions may be used here, and a distribution may never change.
Array generate(const Recipe& recipe);

/// 0, 1, 2, …
Array counting_numbers(ElementType type, std::size_t size);

}  // namespace gpuprim
