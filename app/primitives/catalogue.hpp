#pragma once

#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

const std::vector<Primitive>& all_primitives();
Names primitive_names();
/// Throws InputError for an unknown name.
const Primitive& find_primitive(const std::string& name);

/// The copy of as many items, whose speed is the ceiling for a case.
Case ceiling_of(const Case& subject);

}  // namespace gpuprim
