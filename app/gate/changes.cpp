#include "gate/changes.hpp"

#include <fmt/core.h>

namespace gpuprim {

void note_change(Names& notes, const std::string& what, const std::string& before,
                 const std::string& after) {
  if (before != after)
    add_distinct(notes, fmt::format("{} changed from {} to {}.", what, before, after));
}

void note_label_changes(Names& notes, const Params& before, const Params& after) {
  for (const auto& [label, value] : after) {
    if (before.contains(label)) note_change(notes, "The label " + label, before.at(label), value);
  }
}

}  // namespace gpuprim
