#pragma once

#include <map>
#include <memory>
#include <string>

#include "primitives/kernel_source.hpp"

namespace gpuprim {

/// Reads each manifest once.
class KernelSources {
 public:
  /// `path` is that of a manifest, or empty for the built-in kernels. Throws InputError.
  std::shared_ptr<const KernelSource> at(const std::string& path);
  /// The source that the case's `backend` and `kernel` name.
  std::shared_ptr<const KernelSource> of(const Case& subject);

 private:
  std::map<std::string, std::shared_ptr<const KernelSource>> manifests_;
};

}  // namespace gpuprim
