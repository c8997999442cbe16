#pragma once

#include <string>

#include "primitives/primitive.hpp"
#include "shaders/compiler.hpp"

namespace gpuprim {

struct DraftRequest {
  /// The primitive, at its defaults.
  Case subject;
  /// Paths, in the order in which the shaders run.
  Names shaders;
  /// What they need defined in order to compile.
  Macros macros;
  Names include_dirs;
  CompileSettings settings;
  /// The folder that the manifest's paths will be relative to.
  std::string folder;
};

/// A first manifest, from what the shaders declare. A comment marks each guess. Throws InputError
/// for a shader that does not compile.
std::string draft_manifest(DraftRequest request);

}  // namespace gpuprim
