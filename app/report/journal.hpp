#pragma once

// The file in which a run keeps its finished cases until it can write its results. Its first line
// is a results file, and each further line adds `results` and `tuned` to that.

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpuprim {

inline constexpr std::string_view journal_ending = ".partial";

/// Replaces any journal at `path`.
void start_journal(const std::string& path, const Report& so_far);
/// Returns when they are on the disk. A crash keeps all of them or none.
void add_to_journal(const std::string& path, const std::vector<Result>& results,
                    const std::vector<Winner>& winners);

/// An interrupted Report, with one result for each case. Throws InputError.
Report parse_journal(const std::string& text);

}  // namespace gpuprim
