#pragma once

#include <string>

namespace gpuprim {

/// The build of gpuprim that measured.
struct Tool {
  std::string version;
  /// These two are empty where they are not known.
  std::string commit;
  std::string cub_version;

  bool operator==(const Tool&) const = default;
};

Tool this_tool();

}  // namespace gpuprim
