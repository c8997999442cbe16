#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace gpuprim {

/// A fault that the simulator has found in a shader, whether or not it changed the answer.
struct Finding {
  enum class Kind : std::uint8_t {
    race,
    out_of_bounds,
    uninitialised,
    divergent_barrier,
    inactive_lane,
    waits
  };
  static constexpr std::array<std::string_view, 6> kind_names{
      "race", "out-of-bounds", "uninitialised", "divergent-barrier", "inactive-lane", "waits"};

  Kind kind = Kind::race;
  std::string message;
  std::string file;
  /// 0 if the module does not say.
  std::uint32_t line = 0;

  bool operator==(const Finding&) const = default;
};

/// It ends the run. Only `waits` does not.
struct FaultFound : std::runtime_error {
  explicit FaultFound(Finding found)
      : std::runtime_error(found.message), finding(std::move(found)) {}

  Finding finding;
};

}  // namespace gpuprim
