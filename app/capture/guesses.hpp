#pragma once

// Cheap tests that leave few cases to compute a whole reference for. Each rests only on what a
// primitive's Yield says of its answer.

#include <set>

#include "capture/candidate.hpp"
#include "capture/flow.hpp"

namespace gpuprim::capture {

using Numbers = std::set<std::uint64_t, std::greater<>>;

/// The numbers that some dispatches were given, among which are their sizes.
struct Hints {
  Hints(const Trace& trace, const Steps& steps);

  /// In push constants and small buffers.
  Numbers given;
  /// In grids and specialization constants.
  Numbers built_in;
  bool has_wide_numbers = false;
  bool has_narrow_numbers = false;
};

/// That `output` is an answer for the first `n` items of `input`.
struct Pairing {
  const View* input = nullptr;
  const View* output = nullptr;
  ElementType type{};
  std::uint64_t n = 0;
  /// `n` if it has no rows.
  std::uint64_t row = 0;
};

struct Guess {
  Case subject;
  /// Which of its outputs the pairing has.
  std::string port;
  /// Whether the test alone shows that the answer is right or nearly so.
  bool is_close = false;
};

class Guesser {
 public:
  explicit Guesser(const Trace& trace) : trace_(&trace) {}

  /// Whether the two could go together at any size. It reads only their first items.
  bool may_pair(const Candidate& candidate, const View& input, const View& output);
  /// The likeliest first, with any that differ only in their rows or types next to each other.
  std::vector<Pairing> pairings(const Candidate& candidate, const View& input, const View& output,
                                const Hints& hints);
  std::vector<Guess> guesses(const Candidate& candidate, const Pairing& pairing,
                             const Hints& hints);

  /// For a primitive that rearranges its items, where the output has nearly those in nearly that
  /// order.
  std::vector<Guess> flawed_guesses(const Candidate& candidate, const Pairing& pairing,
                                    const Hints& hints);

  Array items_of(const View& view, ElementType type, std::uint64_t count);
  /// It is the same for any order of the items.
  std::uint64_t checksum_of(const View& view, ElementType type, std::uint64_t count);
  /// Grows with the items that have been looked at.
  std::uint64_t effort() const { return effort_; }

 private:
  class Tests;
  using Key = std::tuple<Snapshot, std::uint64_t, ElementType, std::uint64_t>;

  const Trace* trace_;
  std::map<Key, Array> arrays_;
  std::uint64_t array_bytes_ = 0;
  std::uint64_t effort_ = 0;
  std::map<Key, std::uint64_t> checksums_;
};

}  // namespace gpuprim::capture
