#include "primitives/primitive.hpp"

namespace gpuprim {

std::string Primitive::default_value(const std::string& axis) const {
  if (defaults.contains(axis)) return defaults.at(axis);
  const Axis* found = find_axis(axis);
  return found == nullptr ? "" : found->default_value;
}

bool Primitive::has_axis(const std::string& axis) const {
  return std::ranges::find(axes, axis, &Axis::name) != axes.end();
}

bool Primitive::has_axis(const std::string& axis, const Case& subject) const {
  return has_axis(axis) || (unlocked_by.contains(axis) && subject.has_axis(unlocked_by.at(axis)));
}

bool Primitive::also_takes(const std::string& axis, const std::string& value) const {
  return other_values.contains(axis) && has(other_values.at(axis), value);
}

Names Primitive::algorithm_names(const Case& subject) const {
  Names names;
  for (const Algorithm& each : algorithms) {
    if (each.serves(subject)) names.push_back(each.name);
  }
  return names;
}

Names Primitive::algorithm_names() const {
  Names names;
  for (const Algorithm& each : algorithms) names.push_back(each.name);
  return names;
}

const Algorithm& Primitive::algorithm(const std::string& algorithm_name) const {
  const std::string known = choose_name("algorithm", algorithm_name, algorithm_names());
  return *std::ranges::find(algorithms, known, &Algorithm::name);
}

Port output_per_item(const Case& subject) {
  return {"output", subject.type(), subject.n(), "input"};
}

}  // namespace gpuprim
