#pragma once

#include "manifest/scope.hpp"

namespace gpuprim {

/// The Step of a pass that has a `shader`. `common` has what all the manifest's kernels share.
Step dispatch_of(const Node& pass, const Node& root, Scope& scope, const Kernel& common);

}  // namespace gpuprim
