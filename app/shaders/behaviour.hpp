#pragma once

#include <cstdint>
#include <set>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What the code of a SPIR-V module may do.
struct Behaviour {
  /// The ids of the variables that it stores to, and of those whose array's length it asks for.
  std::set<std::uint32_t> written;
  std::set<std::uint32_t> measured;
  /// Those that it adds to atomically, which must start from a known value.
  std::set<std::uint32_t> accumulated;
  bool is_from_hlsl = false;
};

Behaviour behaviour_of(const Spirv& code);

}  // namespace gpuprim
