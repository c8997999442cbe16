#pragma once

// A size that is guessed from what a dispatch wrote is too small if the chain misses its last
// items.

#include "capture/match.hpp"
#include "capture/pairings.hpp"

namespace gpuprim::capture {

/// Whether the chain is given this number as it runs: in a push constant, in a small buffer, or as
/// the product of two of `given`.
bool is_told(const Trace& trace, const Match& match, const Numbers& given, std::uint64_t size);

/// Whether it is a constant in one of the chain's shaders.
bool is_built_in(const Trace& trace, const Match& match, std::uint64_t size);

}  // namespace gpuprim::capture
