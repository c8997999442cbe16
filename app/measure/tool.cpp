#include "measure/tool.hpp"

#include "backends/cub/cub.hpp"
#include "base/version.hpp"

namespace gpuprim {

Tool this_tool() { return {tool_version(), tool_commit(), cub_version()}; }

}  // namespace gpuprim
