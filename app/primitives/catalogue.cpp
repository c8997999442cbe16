#include "primitives/catalogue.hpp"

// A primitive's folder defines NAME_primitive(). This is the order of the help and of `check`.
// clang-format off
#define FOR_EACH_PRIMITIVE(entry) \
  entry(scan)                     \
  entry(reduce)                   \
  entry(radix_sort)               \
  entry(bucket_sort)              \
  entry(compact)                  \
  entry(histogram)                \
  entry(run_length)               \
  entry(copy)                     \
  entry(argsort)                  \
  entry(top_k)
// clang-format on

namespace gpuprim {

#define DECLARE(name) Primitive name##_primitive();
FOR_EACH_PRIMITIVE(DECLARE)

const std::vector<Primitive>& all_primitives() {
#define MAKE(name) name##_primitive(),
  static const std::vector<Primitive> primitives{FOR_EACH_PRIMITIVE(MAKE)};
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
