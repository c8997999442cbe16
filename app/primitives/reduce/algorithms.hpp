#pragma once

#include <string>
#include <vector>

#include "primitives/algorithm.hpp"

namespace gpuprim {

std::vector<Algorithm> reduce_algorithms();
std::vector<Params> reduce_rare_paths();

/// A dispatch of kernels/reduce/rows.comp on ceil(count / divisor) items.
struct RowReduction {
  std::string name;
  std::uint32_t row = 1;
  std::uint32_t divisor = 1;
  /// The macros of kernels/lib/operator.glsl.
  Constants constants;
  NamedArguments arguments;
};

/// Returns the most additions that one item passes through.
std::uint64_t add_row_reduction(PlanBuilder& builder, const Shape& shape, RowReduction reduction);

}  // namespace gpuprim
