#pragma once

// Lavapipe 22 gives the loops of a thread 65,535 turns in all. After those, each loop silently ends
// after one turn. A loop that is added at a shader's end shows whether that has happened.

#include <array>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What the probe's buffer must start as: its loop's turns, the value that they compute, and a word
/// that becomes 1 if a thread computed another.
inline constexpr std::array<std::uint32_t, 3> loop_probe_words{2, 4, 0};

/// The module with that loop before each return from an entry point. Throws CaseError.
Spirv with_loop_probe(const Spirv& code, std::uint32_t binding);

}  // namespace gpuprim
