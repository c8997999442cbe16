#include "primitives/catalogue.hpp"

namespace gpuprim {

const std::vector<Primitive>& all_primitives() {
  static const std::vector<Primitive> primitives{
      scan_primitive(),    reduce_primitive(),    radix_sort_primitive(), bucket_sort_primitive(),
      compact_primitive(), histogram_primitive(), run_length_primitive(), copy_primitive(),
  };
  return primitives;
}

Names primitive_names() {
  Names names;
  for (const Primitive& primitive : all_primitives()) names.push_back(primitive.name);
  return names;
}

const Primitive& find_primitive(const std::string& name) {
  const auto found = std::ranges::find(all_primitives(), name, &Primitive::name);
  if (found != all_primitives().end()) return *found;
  return find_primitive(choose_name("primitive", name, primitive_names()));
}

}  // namespace gpuprim
