#pragma once

#include <cstdint>
#include <string>

#include "report/report.hpp"

namespace gpuprim {

/// What a report comes to. The exit code and the report's first line both follow from it.
struct Outcome {
  enum class Kind : std::uint8_t { passed, failed, regression, nothing_ran, interrupted };
  enum class Tone : std::uint8_t { good, doubtful, bad };

  Kind kind = Kind::passed;
  Tone tone = Tone::good;
  /// Such as "Passed".
  std::string word;
  /// A sentence to follow it.
  std::string reason;

  std::string headline() const { return word + ": " + reason; }
};

/// The verdicts of a comparison or of a history, in one form.
std::vector<Judgement> verdicts_of(const Report& report);

Outcome outcome_of(const Report& report);

/// Such as "3 pass, 1 wrong; 1 slower, 2 same".
std::string status_summary(const Report& report);

/// Such as "+4.1%".
std::string change_text(double ratio);

}  // namespace gpuprim
