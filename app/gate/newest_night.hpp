#pragma once

// Finds which files and cards belong to a history's newest night, and what that night lacks.

#include "gate/case_history.hpp"

namespace gpuprim {

/// The cards that ran the case shortly before its newest run, or in it.
std::vector<const CaseHistory*> cards_of_newest_night(const CaseHistory& series,
                                                      const std::vector<StoredReport>& stored);

/// The last files, in which no case's time has been followed by a newer one, and those of the same
/// night's other cards. They may be of many shards, experiments and devices.
std::set<std::size_t> files_of_newest_night(const std::vector<CaseHistory>& all,
                                            const std::vector<StoredReport>& stored);

/// A sentence for each interruption and each missing shard.
Names gaps_in(const std::vector<StoredReport>& stored, const std::set<std::size_t>& newest_night);

}  // namespace gpuprim
