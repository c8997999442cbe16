#include "base/version.hpp"

namespace gpuprim {

std::string tool_version() { return GPUPRIM_VERSION; }

}  // namespace gpuprim
