#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpuprim {

struct TunedCase {
  /// With every tuning parameter at `auto`.
  Case subject;
  Winner winner;
};

/// What `--profile` reads. A winner also serves the sizes nearest to its own, and the types of its
/// width that were not tuned. Manifests are named relative to `path`, the profile's own.
std::string write_profile(const Device& device, std::vector<TunedCase> tuned,
                          const std::string& path);

/// `GPUPRIM_<PRIMITIVE>_<PARAM>` macros, for C and GLSL.
std::string write_header(const Device& device, const std::vector<TunedCase>& tuned);

}  // namespace gpuprim
