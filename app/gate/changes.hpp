#pragma once

// Sentences on what differs between two runs, and so may explain a change in time.

#include <string>

#include "base/text.hpp"

namespace gpuprim {

/// Adds nothing if the two are equal, or if `notes` says so already.
void note_change(Names& notes, const std::string& what, const std::string& before,
                 const std::string& after);

/// Only for the labels that both runs have.
void note_label_changes(Names& notes, const Params& before, const Params& after);

}  // namespace gpuprim
