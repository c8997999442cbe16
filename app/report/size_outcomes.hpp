#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "measure/result.hpp"

namespace gpuprim {

/// How one primitive fared at one subgroup size.
struct SizeOutcome {
  /// native, emulated, simulated or assumed.
  std::string mode;
  /// The first failure, else `pass` if any case ran.
  Status status = Status::skipped;
  std::vector<double> times_us;
};

/// By primitive and subgroup size.
using SizeOutcomes = std::map<std::pair<std::string, std::uint32_t>, SizeOutcome>;

SizeOutcomes outcomes_by_size(const std::vector<Result>& results);

}  // namespace gpuprim
