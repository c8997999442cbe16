#pragma once

#include "capture/array_cache.hpp"
#include "capture/match.hpp"

namespace gpuprim::capture {

/// The input's first reader may belong to an earlier frame than the output does. This moves the
/// output back to the end of that frame's run.
void go_to_first_run(ArrayCache& cache, Match& match, const std::string& port,
                     const Expected& expected);

}  // namespace gpuprim::capture
