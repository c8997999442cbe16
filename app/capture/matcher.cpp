#include "capture/matcher.hpp"

#include <functional>

#include "base/errors.hpp"
#include "capture/confirmation.hpp"
#include "os/process.hpp"

namespace gpuprim::capture {
namespace {

constexpr std::size_t most_readings = 8;

/// How many items the tests may look at, for one primitive in one output.
std::uint64_t effort_for(const std::vector<Pairing>& pairings) {
  return 20'000'000 + (pairings.empty() ? 0 : 100 * pairings.front().n);
}

/// More is better.
auto fullness_of(const Match& match) {
  const std::size_t lacking =
      match.subject.primitive->outputs(match.subject).size() - match.outputs.size();
  std::uint64_t answer_bytes = 0;
  for (const auto& [port, view] : match.outputs) answer_bytes += view.span.bytes();
  return std::tuple(match.inputs.at("input").span.bytes(), answer_bytes,
                    match.subject.primitive->yield == Yield::indices, ~lacking);
}

}  // namespace

/// For one dispatch as the end.
class Matcher::Search {
 public:
  Search(Matcher& matcher, std::size_t end, bool seeks_faults)
      : trace_(matcher.trace_),
        cache_(&matcher.cache_),
        end_(end),
        ancestors_(ancestors_of(*trace_, {end})),
        inputs_(inputs_among(*trace_, ancestors_)),
        outputs_(views_after(*trace_, end)),
        seeks_faults_(seeks_faults) {}

  /// Whether a certain match already says all that one of this primitive could.
  bool outranks(const Candidate& candidate) const {
    return std::ranges::any_of(readings_.matches, [&](const Match& match) {
      return match.is_certain && keeps_size(match.subject.primitive->yield) &&
             (match.outputs.size() > 1 || !keeps_size(candidate.primitive().yield));
    });
  }

  void try_candidate(const Candidate& candidate, bool wants_all) {
    for (const View& output : outputs_) {
      if (!wants_all && outranks(candidate)) return;
      const std::size_t earlier = readings_.matches.size();
      const bool is_whole = try_pairings(candidate, output, &guesses_for, [&] {
        // A few right items may be chance, and must not hide a better reading.
        const std::size_t found = readings_.matches.size() - earlier;
        return found >= most_readings || (found != 0 && readings_.matches.back().is_certain);
      });
      readings_.is_cut_short |= !is_whole;
    }
  }

  /// This costs more, so it is for when nothing fits. Right indices do not excuse wrong keys that
  /// the same dispatch has written.
  void try_for_flaws(const Candidate& candidate) {
    const auto has_indices = [](const Match& match) {
      return match.subject.primitive->yield == Yield::indices;
    };
    if (!seeks_faults_ || candidate.primitive().yield != Yield::all_items) return;
    for (const View& output : outputs_) {
      if (readings_.near_miss || !std::ranges::all_of(readings_.matches, has_indices)) return;
      if (!readings_.matches.empty() && output.use->is_unchanged()) continue;
      try_pairings(candidate, output, &flawed_guesses_for,
                   [&] { return readings_.near_miss.has_value(); });
      if (readings_.near_miss) readings_.matches.clear();
    }
  }

  Readings finish() {
    std::ranges::stable_sort(readings_.matches, std::greater{}, fullness_of);
    return std::move(readings_);
  }

 private:
  /// From the dispatch that reads the input on, and then those just before it, which may turn a
  /// count into a grid.
  const Hints& hints_from(std::size_t start) {
    if (hints_.contains(start)) return hints_.at(start);
    const auto first = std::ranges::lower_bound(ancestors_, start);
    constexpr std::ptrdiff_t neighbours = 3;
    Steps steps{start, end_};
    steps.insert(steps.end(), first - std::min(first - ancestors_.begin(), neighbours),
                 first + std::min(ancestors_.end() - first, neighbours));
    return hints_.try_emplace(start, *trace_, steps).first->second;
  }

  /// False if there are too many to try.
  bool try_pairings(const Candidate& candidate, const View& output, decltype(&guesses_for) guesses,
                    const std::function<bool()>& is_done) {
    std::vector<Pairing> pairings;
    for (const View& input : inputs_) {
      if (!may_pair(*cache_, candidate, input, output)) continue;
      std::ranges::move(pairings_of(*cache_, candidate, input, output, hints_from(input.step)),
                        std::back_inserter(pairings));
    }
    // Each pass of a sort holds the same items, so its input is the earliest. Anything else that
    // has the same answer for an earlier array of that size came after a sort or a copy.
    const bool takes_earliest = candidate.primitive().yield == Yield::all_items;
    std::ranges::stable_sort(pairings, std::greater{}, [&](const Pairing& each) {
      // Narrow items may end within a word, so among sizes with as many words a stated one comes
      // first.
      const bool is_stated =
          is_narrow(each.type) && hints_from(each.input->step).given.contains(each.n);
      return std::tuple(ceil_div(each.n * bytes_of(each.type), 4),
                        takes_earliest ? ~each.input->step : each.input->step, is_stated);
    });
    const std::uint64_t effort = cache_->effort() + effort_for(pairings);
    for (const Pairing& pairing : pairings) {
      if (interrupted()) throw Interrupted();
      if (cache_->effort() > effort) return false;
      for (const Guess& guess :
           guesses(*cache_, candidate, pairing, hints_from(pairing.input->step)))
        confirm(*cache_, {&candidate, pairing, &hints_from(pairing.input->step), guess},
                seeks_faults_, readings_);
      if (is_done()) break;
    }
    return true;
  }

  const Trace* trace_;
  ArrayCache* cache_;
  std::size_t end_;
  Steps ancestors_;
  std::vector<View> inputs_;
  std::vector<View> outputs_;
  bool seeks_faults_;
  std::map<std::size_t, Hints> hints_;
  Readings readings_;
};

Readings Matcher::ending_at(std::size_t end, bool seeks_faults, bool wants_all) {
  Search search(*this, end, seeks_faults);
  for (const Candidate& candidate : *candidates_) search.try_candidate(candidate, wants_all);
  for (const Candidate& candidate : *candidates_) search.try_for_flaws(candidate);
  return search.finish();
}

}  // namespace gpuprim::capture
