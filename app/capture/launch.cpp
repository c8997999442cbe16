#include "capture/launch.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "capture/format.hpp"
#include "measure/json.hpp"
#include "os/files.hpp"

namespace gpuprim::capture {
namespace {

constexpr const char* layer_name = "VK_LAYER_GPUPRIM_capture";

/// Beside the executable in a build folder, and under lib/ once it is installed.
std::string layer_library() {
  const char* chosen = std::getenv("GPUPRIM_CAPTURE_LAYER");
  const std::string file = "libgpuprim_recorder.so";
  const Names places = chosen != nullptr
                           ? Names{chosen}
                           : Names{beside(own_executable(), file),
                                   beside(own_executable(), GPUPRIM_RECORDER_FOLDER "/" + file)};
  const auto found = std::ranges::find_if(places, has_content);
  if (found == places.end())
    throw InputError("the capture layer is missing: there is no {}", join(places, " and no "));
  return canonical_path(*found);
}

std::string put_first(const std::string& entry, const char* variable,
                      const std::string& fallback = "") {
  const char* set = std::getenv(variable);
  const std::string rest = set != nullptr && *set != '\0' ? set : fallback;
  return rest.empty() ? entry : entry + ":" + rest;
}

}  // namespace

ProgramEnd record(const Names& command, const std::string& folder, const Limits& limits) {
  // No folder that the loader searches by itself has the layer, so no other program can get it.
  const TemporaryFolder data;
  const std::string layers = data.file("vulkan/explicit_layer.d");
  make_directories(layers);
  const Json layer{{"name", layer_name},
                   {"type", "GLOBAL"},
                   {"library_path", layer_library()},
                   {"api_version", "1.4.0"},
                   {"implementation_version", "1"},
                   {"description", "Records compute work for gpuprim capture"}};
  replace_file(layers + "/capture.json",
               {json_text({{"file_format_version", "1.1.2"}, {"layer", layer}})});
  Environment environment{{"VK_INSTANCE_LAYERS", put_first(layer_name, "VK_INSTANCE_LAYERS")},
                          {folder_variable, canonical_path(folder)},
                          {first_variable, std::to_string(limits.first_submission)},
                          {last_variable, std::to_string(limits.last_submission)},
                          {bytes_variable, std::to_string(limits.bytes)}};
  // VK_LAYER_PATH replaces the usual search, and Ubuntu 22.04's loader has no VK_ADD_LAYER_PATH.
  if (std::getenv("VK_LAYER_PATH") != nullptr) {
    environment["VK_LAYER_PATH"] = put_first(layers, "VK_LAYER_PATH");
  } else {
    environment["XDG_DATA_DIRS"] =
        put_first(data.file(""), "XDG_DATA_DIRS", "/usr/local/share:/usr/share");
  }
  return run_attached(command, environment);
}

}  // namespace gpuprim::capture
