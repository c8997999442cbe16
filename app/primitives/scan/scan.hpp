#pragma once

#include "plan/library_call.hpp"
#include "primitives/common/operator.hpp"

namespace gpuprim {

struct Scan : Arithmetic {
  Scan(const Case& subject);

  bool inclusive;
};

int cub_scan(LibraryCall& call, const Scan& scan);

}  // namespace gpuprim
