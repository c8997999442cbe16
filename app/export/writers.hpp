#pragma once

// Each of these gives the text of one exported file.

#include <cstdint>
#include <optional>
#include <string>

#include "export/package.hpp"

namespace gpuprim {

std::string header_text(const Package& package);
/// Of the variant at its full capacity.
std::string manifest_text(const Package& package, const Variant& variant);

/// A program that makes its own data, and knows the right outputs' checksums. Nothing if there is
/// no such data with only one right answer.
std::optional<std::string> example_text(const Package& package);

/// A program that runs on data files as `check` does, with poison and guards.
struct Replay {
  std::string text;
  /// By the name of the file.
  Arrays data;
};
Replay replay_of(const Package& package, std::uint32_t rounds);

/// The part of those two programs that opens a device.
std::string gpu_code(const Package& package);

}  // namespace gpuprim
