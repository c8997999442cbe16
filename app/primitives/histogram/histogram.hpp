#pragma once

#include <cstdint>

#include "plan/library_call.hpp"

namespace gpuprim {

struct Case;

struct Histogram {
  Histogram(const Case& subject);

  std::uint32_t buckets;
  bool has_range;
};

/// With `float_levels`, CUB finds a bin by a float product, which is exact here, and not by an
/// integer division.
int cub_histogram(LibraryCall& call, const Histogram& histogram, bool float_levels);
int cub_float_histogram(LibraryCall& call, const Histogram& histogram, float low, float high);

}  // namespace gpuprim
