#pragma once

// The runs that a variant must pass before it is exported.

#include <string>
#include <vector>

#include "export/package.hpp"

namespace gpuprim {

struct Trial {
  Case subject;
  /// The capacity of the tier that runs it, where that is not the case's `n`.
  std::optional<std::uint64_t> planned_n;
  bool is_in_place = false;

  /// What sets it apart from the plain case, as the end of its id.
  std::string remark() const;
};

struct Examination {
  std::vector<Trial> trials;
  /// Where they run and what they leave out, in words that can follow "verified".
  std::string words;
};

Examination examination_of(const Case& subject, const Variant& variant, const Target& target);

}  // namespace gpuprim
