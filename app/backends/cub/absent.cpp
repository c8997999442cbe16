// Stands in for the CUB backend in a build without CUDA.
#include "backends/cub/cub.hpp"

namespace gpuprim {

std::unique_ptr<Backend> open_cub(const Device& /*device*/) {
  throw Unsupported(
      "this gpuprim was built without CUB, which needs a CUDA toolkit and -DGPUPRIM_CUB=ON");
}

std::string cub_version() { return {}; }

}  // namespace gpuprim
