#pragma once

#include "plan/library_call.hpp"
#include "primitives/common/operator.hpp"

namespace gpuprim {

using Reduce = Arithmetic;

int cub_reduce(LibraryCall& call, const Reduce& reduce);

}  // namespace gpuprim
