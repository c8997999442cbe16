#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "measure/statistics.hpp"

namespace gpuprim {

enum class Verdict : std::uint8_t { failed, missing, slower, inconclusive, faster, same, added };

inline constexpr std::array<std::string_view, 7> verdict_names{
    "failed", "missing", "slower", "inconclusive", "faster", "same", "new"};
constexpr std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

/// A change counts only if it is beyond both.
struct Margins {
  /// As a fraction.
  double threshold = 0.03;
  double floor_us = 0.25;
};

/// What the gate says of one case.
struct Judgement {
  std::string id;
  std::string device;
  Verdict verdict = Verdict::same;
  std::optional<double> base_us;
  std::optional<double> new_us;
  /// The new time over the base's.
  std::optional<double> ratio;
  /// Of the ratio, at 99%. With too few processes there are none.
  std::optional<Interval> bounds;
  /// The fraction past which this case's slowdown counts, by the threshold and the floor.
  std::optional<double> margin;
  /// Whether the verdict would be another with no floor.
  bool floor_decided = false;
  std::string message;
  bool expected_to_fail = false;

  bool is_broken() const { return verdict == Verdict::failed || verdict == Verdict::missing; }
};

}  // namespace gpuprim
