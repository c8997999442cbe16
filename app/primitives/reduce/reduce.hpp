#pragma once

#include "plan/library_call.hpp"
#include "primitives/common/operator.hpp"

namespace gpuprim {

/// A reduction has no axes but its type and its operator.
using Reduce = Arithmetic;

int cub_reduce(LibraryCall& call, const Reduce& reduce);

}  // namespace gpuprim
