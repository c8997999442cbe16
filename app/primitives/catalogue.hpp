#pragma once

#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

const std::vector<Primitive>& all_primitives();
Names primitive_names();
/// Throws InputError for an unknown name.
const Primitive& find_primitive(const std::string& name);

}  // namespace gpuprim
