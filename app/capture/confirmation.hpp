#pragma once

#include "capture/guesses.hpp"
#include "capture/match.hpp"

namespace gpuprim::capture {

/// A guess, and what it was made from.
struct Lead {
  const Candidate* candidate;
  Pairing pairing;
  const Hints* hints;
  Guess guess;
};

/// Compares the whole answer with the reference's, and adds what that shows to the readings.
void confirm(ArrayCache& cache, const Lead& lead, bool seeks_faults, Readings& readings);

}  // namespace gpuprim::capture
