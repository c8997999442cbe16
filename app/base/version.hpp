#pragma once

#include <string>

namespace gpuprim {

std::string tool_version();
/// The commit that was built, with `-dirty` if files had changed. Empty outside a git checkout.
std::string tool_commit();

}  // namespace gpuprim
