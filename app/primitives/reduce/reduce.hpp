#pragma once

#include "plan/library_call.hpp"
#include "primitives/common/operator.hpp"

namespace gpuprim {

using Reduce = Arithmetic;

int cub_reduce(LibraryCall& call, const Reduce& reduce);
/// From CCCL 3.2 on: a sum that promises no order, whose workgroups add to the output atomically.
int cub_atomic_sum(LibraryCall& call, const Reduce& reduce);

}  // namespace gpuprim
