#include "experiment/schema.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "experiment/axes.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

using Json = nlohmann::ordered_json;

Json one_or_list(const Json& value) {
  return {{"anyOf", {value, {{"type", "array"}, {"minItems", 1}, {"items", value}}}}};
}

/// A string may be an expression, a range or a name such as `auto`.
Json number_value() { return {{"type", Json::array({"number", "string"})}}; }

Json value_of(const Axis& axis) {
  if (axis.kind == Axis::Kind::number) return number_value();
  Names choices = axis.choices;
  if (axis.name == "algorithm") {
    choices = {"auto", "all"};
    for (const Primitive& primitive : all_primitives()) {
      for (const std::string& name : primitive.algorithm_names()) {
        if (!has(choices, name)) choices.push_back(name);
      }
    }
  }
  if (!axis.pattern.empty())
    return {{"anyOf", {{{"enum", choices}}, {{"type", "string"}, {"pattern", axis.pattern}}}}};
  return choices.empty() ? Json{{"type", "string"}} : Json{{"enum", choices}};
}

Json axes_object() {
  const std::string chain = fmt::format(R"(^({0})(\+({0}))+$)", join(primitive_names(), "|"));
  Json keys;
  keys["primitive"] = one_or_list(
      {{"anyOf", {{{"enum", primitive_names()}}, {{"type", "string"}, {"pattern", chain}}}}});
  keys["primitive"]["description"] = "a primitive, or several joined by + into a chain";
  for (const Axis& axis : all_axes()) {
    keys[axis.name] = one_or_list(value_of(axis));
    keys[axis.name]["description"] = axis.help;
  }
  keys["params"] = {{"description", "other tuning parameters, by name"},
                    {"type", "object"},
                    {"additionalProperties", one_or_list(number_value())}};
  return {{"type", "object"}, {"properties", keys}, {"additionalProperties", false}};
}

}  // namespace

std::string experiment_schema() {
  const Json axes{{"$ref", "#/definitions/axes"}};
  const Json names_primitive{{"type", "object"}, {"required", Json::array({"primitive"})}};
  const Json schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"title", "gpuprim experiment file"},
      {"type", "object"},
      {"required", Json::array({"experiments"})},
      {"properties",
       {{"$schema", {{"type", "string"}}},
        {"name", {{"type", "string"}}},
        {"defaults", axes},
        {"experiments", one_or_list(axes)}}},
      {"additionalProperties", false},
      {"if",
       {{"required", Json::array({"defaults"})}, {"properties", {{"defaults", names_primitive}}}}},
      {"else", {{"properties", {{"experiments", one_or_list(names_primitive)}}}}},
      {"definitions", {{"axes", axes_object()}}}};
  return schema.dump(2) + '\n';
}

}  // namespace gpuprim
