#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"

namespace gpuprim {

/// The same for failures that one fault is likely to explain: those of one algorithm or manifest
/// that are wrong in the same buffer, or whose messages differ only in their numbers.
std::string cause_of(const Result& failure);

/// The failures of each cause, with its shrunk or else its smallest case first. Expected failures
/// come last.
std::vector<std::vector<const Result*>> failures_by_cause(const std::vector<Result>& results);

/// Such as "scan lookback".
std::string implementation_of(const Result& result);

/// A failure's message without the command that repeats it.
std::string bare_message(const Result& failure);

}  // namespace gpuprim
