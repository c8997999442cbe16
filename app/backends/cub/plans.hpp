#pragma once

#include <vector>

#include "backends/cub/calls.hpp"
#include "plan/plan.hpp"

namespace gpuprim::cub_calls {

/// Enqueues a Plan's library call. `buffers` follows the Plan's.
void enqueue(const Plan& plan, const std::vector<void*>& buffers, cudaStream_t stream);

}  // namespace gpuprim::cub_calls
