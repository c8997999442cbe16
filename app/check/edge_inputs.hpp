#pragma once

// The inputs that random data never gives.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "primitives/case.hpp"

namespace gpuprim {

struct EdgeInput {
  /// The valid items.
  std::uint64_t size = 0;
  std::string distribution;
};

/// The items of one workgroup, as far as a pinned case's parameters say.
std::uint64_t tile_of(const Case& pinned);

/// For a pinned case: one deciding item at the first place, at the last, and on each side of each
/// likely tile edge; every item the identity; ties; and for floats, denormals. They all have `size`
/// items if that is given.
std::vector<EdgeInput> edge_inputs(const Case& pinned, std::optional<std::uint64_t> size);

}  // namespace gpuprim
