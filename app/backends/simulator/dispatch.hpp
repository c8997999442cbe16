#pragma once

#include "backends/simulator/run.hpp"

namespace gpuprim::simulator {

/// Runs one step to its end, with its workgroups and their subgroups in an order that the Run's
/// seed chooses.
void dispatch(Run& run, std::size_t step);

}  // namespace gpuprim::simulator
