#pragma once

// Cheap tests that leave few cases to compute a whole reference for. Each rests only on what a
// primitive's Yield says of its answer.

#include "capture/pairings.hpp"

namespace gpuprim::capture {

struct Guess {
  Case subject;
  /// Which of its outputs the pairing has.
  std::string port;
  /// Whether the test alone shows that the answer is right or nearly so.
  bool is_close = false;
};

std::vector<Guess> guesses_for(ArrayCache& cache, const Candidate& candidate,
                               const Pairing& pairing, const Hints& hints);

/// For a primitive that rearranges its items, where the output has nearly those in nearly that
/// order.
std::vector<Guess> flawed_guesses_for(ArrayCache& cache, const Candidate& candidate,
                                      const Pairing& pairing, const Hints& hints);

}  // namespace gpuprim::capture
