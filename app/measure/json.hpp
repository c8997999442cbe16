#pragma once

// How devices and results stand in results files, and travel between processes.

#include <nlohmann/json.hpp>

#include "measure/result.hpp"
#include "measure/tool.hpp"
#include "plan/device.hpp"

namespace gpuprim {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const Tool& tool);
void from_json(const Json& json, Tool& tool);
void to_json(Json& json, const Device& device);
void from_json(const Json& json, Device& device);
void to_json(Json& json, const Result& result);
void from_json(const Json& json, Result& result);

/// Numbers become numbers, and back.
Json params_json(const Params& params);
Params params_from(const Json& json);

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

/// Leaves `value` as it is if the key is missing.
template <class T>
void read_if_present(const Json& json, const char* key, T& value) {
  if (json.contains(key)) json.at(key).get_to(value);
}
template <class T>
void read_if_present(const Json& json, const char* key, std::optional<T>& value) {
  if (json.contains(key) && !json.at(key).is_null()) value = json.at(key).get<T>();
}

template <class T>
void write_if_set(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

/// Leaves out what is false or empty.
template <class T>
void write_if_any(Json& json, const char* key, const T& value) {
  if (value != T{}) json[key] = value;
}

// With these, one list of a struct's fields serves for writing and for reading.
inline auto writer(Json& json) {
  return [&json](const char* key, const auto& value) { json[key] = value; };
}
inline auto sparse_writer(Json& json) {
  return [&json](const char* key, const auto& value) { write_if_any(json, key, value); };
}
inline auto reader(const Json& json) {
  return [&json](const char* key, auto& value) { read_if_present(json, key, value); };
}

}  // namespace gpuprim
