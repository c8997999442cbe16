#include "experiment/sources.hpp"

#include "manifest/manifest.hpp"

namespace gpuprim {

std::shared_ptr<const KernelSource> KernelSources::at(const std::string& path) {
  if (path.empty()) return built_in_kernels();
  if (!manifests_.contains(path)) manifests_.emplace(path, std::make_shared<Manifest>(path));
  return manifests_.at(path);
}

std::shared_ptr<const KernelSource> KernelSources::of(const Case& subject) {
  if (subject.is("backend", "cub")) return cub_baselines();
  return at(subject.paths.contains("kernel") ? subject.paths.at("kernel") : "");
}

}  // namespace gpuprim
