#pragma once

// The SPIR-V of a header, compressed into text that C can hold in string literals.
// `prefix_impl_unpack` in c/unpacking.c.in is the other half.

#include <string>
#include <vector>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// Gives back these very words, of one module after another.
std::string packed_code(const std::vector<Spirv>& modules);

}  // namespace gpuprim
