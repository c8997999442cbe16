#pragma once

#include <cstdint>
#include <functional>

namespace gpuprim {

/// A small size at which `fails`, given that it does at `failing`. Faults come and go with the
/// size, so this is not always the smallest.
std::uint64_t shrink_size(std::uint64_t failing, const std::function<bool(std::uint64_t)>& fails);

}  // namespace gpuprim
