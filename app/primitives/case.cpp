#include "primitives/case.hpp"

#include "primitives/kernel_source.hpp"

namespace gpuprim {

bool Case::has_axis(const std::string& name) const {
  return has(name) && !gpuprim::has(source->domain.shadowed_axes, name);
}

bool Case::is(const std::string& name, std::string_view value) const {
  return has(name) && values.at(name) == value;
}

std::optional<std::string> Case::chosen(const std::string& name) const {
  if (!has(name) || is(name, "auto")) return std::nullopt;
  return values.at(name);
}

std::uint64_t Case::valid_count() const {
  return has("count") ? std::min(number("count"), n()) : n();
}

ElementType Case::type() const {
  return enum_named<ElementType>("type", values.at("type"), element_type_names);
}

ElementType Case::result_type() const {
  if (!has("result-type")) return widened(type());
  return enum_named<ElementType>("type", values.at("result-type"), element_type_names);
}

std::string Case::data_hash() const {
  return input_hash.empty() || table.hash.empty() ? input_hash + table.hash
                                                  : input_hash + "+" + table.hash;
}

}  // namespace gpuprim
