#pragma once

#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

Primitive scan_primitive();
Primitive reduce_primitive();
Primitive radix_sort_primitive();
Primitive bucket_sort_primitive();
Primitive compact_primitive();
Primitive histogram_primitive();
Primitive run_length_primitive();
Primitive copy_primitive();

const std::vector<Primitive>& all_primitives();
Names primitive_names();
/// Throws InputError for an unknown name.
const Primitive& find_primitive(const std::string& name);

}  // namespace gpuprim
