#pragma once

#include <vector>

#include "experiment/selection.hpp"

namespace gpuprim {

/// Plans, compiles and reflects each manifest with no device, and throws InputError for one that
/// works for none of its first cases.
void preflight_manifests(const std::vector<Group>& groups, const Params& compilers);

}  // namespace gpuprim
