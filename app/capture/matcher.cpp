#include "capture/matcher.hpp"

#include <fmt/core.h>

#include <cstring>
#include <ranges>

#include "capture/other_ports.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "os/process.hpp"
#include "planner/workload.hpp"

namespace gpuprim::capture {
namespace {

/// So many right items are no accident.
constexpr std::size_t telling_items = 16;
constexpr std::size_t most_readings = 8;

bool is_constant(const Array& items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (items.bits(i) != items.bits(0)) return false;
  }
  return true;
}

bool starts_with(const Array& items, const Array& start) {
  return start.size_bytes() <= items.size_bytes() &&
         std::memcmp(start.bytes().data(), items.bytes().data(), start.size_bytes()) == 0;
}

bool has_special_floats(const Array& items) {
  for (std::size_t i = 0; is_float(items.type()) && i < items.size(); ++i) {
    if (!is_plain_number(items.type(), items.bits(i))) return true;
  }
  return false;
}

/// Small integers read as tiny floats, which the bounds of a float sum take for zeros.
bool has_only_tiny_floats(const Array& items) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if ((items.bits(i) & infinity_bits(items.type())) > infinity_bits(items.type()) / 8)
      return false;
  }
  return true;
}

std::size_t changes_in(const Array& items) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < items.size(); ++i) changes += items.bits(i) != items.bits(i - 1);
  return changes;
}

/// Among items that are nearly all the same, almost any index is that of a maximum.
bool is_varied(const Array& items) {
  return changes_in(items) >= std::min(telling_items, items.size() / 2);
}

/// Or else the wrong items only show that the size is a wrong guess.
bool reaches_end(const View& output, const Array& answer) {
  const std::optional<Span>& changed = output.use->changed;
  return !changed || changed->bytes() == 0 ||
         changed->end >= output.span.begin + answer.size_bytes() * 15 / 16;
}

View cut_to(View view, std::uint64_t bytes) {
  view.span = view.first(in_whole_words(bytes));
  return view;
}

std::vector<View> views_in(const std::map<std::string, View>& ports) {
  const auto views = std::views::values(ports);
  return {views.begin(), views.end()};
}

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
        guesser_(&matcher.guesser_),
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
      const bool is_whole = try_pairings(candidate, output, &Guesser::guesses, [&] {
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
      try_pairings(candidate, output, &Guesser::flawed_guesses,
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
  bool try_pairings(const Candidate& candidate, const View& output,
                    decltype(&Guesser::guesses) guesses, const std::function<bool()>& is_done) {
    std::vector<Pairing> pairings;
    for (const View& input : inputs_) {
      if (!guesser_->may_pair(candidate, input, output)) continue;
      std::ranges::move(guesser_->pairings(candidate, input, output, hints_from(input.step)),
                        std::back_inserter(pairings));
    }
    // Each pass of a sort holds the same items, so its input is the earliest. Anything else that
    // has the same answer for an earlier array of that size came after a sort or a copy.
    const bool takes_earliest = candidate.primitive().yield == Yield::all_items;
    std::ranges::stable_sort(pairings, std::greater{}, [&](const Pairing& each) {
      return std::tuple(each.n * bytes_of(each.type),
                        takes_earliest ? ~each.input->step : each.input->step);
    });
    const std::uint64_t effort = guesser_->effort() + effort_for(pairings);
    for (const Pairing& pairing : pairings) {
      if (interrupted()) throw Interrupted();
      if (guesser_->effort() > effort) return false;
      for (const Guess& guess :
           (guesser_->*guesses)(candidate, pairing, hints_from(pairing.input->step)))
        confirm(candidate, pairing, guess);
      if (is_done()) break;
    }
    return true;
  }

  Array actual(const View& view, const Expected& expected) const {
    return guesser_->items_of(view, expected.low.type(), expected.low.size());
  }

  /// A result for each workgroup, which a later pass over the same input goes on with, is a step of
  /// something else.
  bool is_partial_result(const Pairing& pairing) {
    if (pairing.row == pairing.n || hints_from(pairing.input->step).given.contains(pairing.row))
      return false;
    const std::vector<Operation>& all = trace_->operations;
    for (std::size_t step = end_ + 1; step < all.size() && step <= end_ + 8; ++step) {
      const auto touches = [&](const View& view) {
        return std::ranges::any_of(all[step].uses,
                                   [&](const Use& use) { return use.span.overlaps(view.span); });
      };
      if (all[step].signature == all[pairing.input->step].signature) break;
      if (touches(*pairing.input) && touches(*pairing.output)) return true;
    }
    return false;
  }

  struct Verdict {
    Contract contract;
    Reference reference;
    std::optional<Objection> objection;
  };

  /// Under the strictest contract that allows the view, or else the one that comes nearest.
  std::optional<Verdict> verdict_on(const Case& subject, const Arrays& inputs,
                                    const std::string& port, const View& view,
                                    const Contract& least) const {
    std::vector rules{least.floats};
    if (least.floats == FloatRules::total && has_special_floats(inputs.at("input")))
      rules.push_back(FloatRules::numpy);
    std::optional<Verdict> best;
    for (const FloatRules floats : rules) {
      for (const Ties ties : {Ties::first, Ties::any, Ties::any_order}) {
        if (ties < least.ties || ties > loosest_ties(subject)) continue;
        auto reference = reference_of(subject, inputs, {ties, floats});
        if (!reference) continue;
        auto objection = judge(reference->at(port), actual(view, reference->at(port)));
        if (!objection) return Verdict{{ties, floats}, std::move(*reference)};
        if (!best || objection->wrong_items < best->objection->wrong_items)
          best = {{ties, floats}, std::move(*reference), std::move(objection)};
      }
    }
    return best;
  }

  /// Zeros, or the input itself, are the answer to too much.
  bool is_dull(const Pairing& pairing, const Case& subject, const Array& items) {
    const bool is_as_long = subject.primitive->outputs(subject).front().capacity == pairing.n;
    const bool is_idle =
        (is_constant(items) && items.bits(0) == 0) ||
        (is_as_long &&
         starts_with(items, guesser_->items_of(*pairing.output, pairing.type, pairing.n)));
    readings_.has_dull_data |= is_idle && is_as_long && pairing.n >= telling_items;
    return is_idle || (rounds(subject) && has_only_tiny_floats(items));
  }

  void confirm(const Candidate& candidate, const Pairing& pairing, const Guess& guess) {
    const Array items = guesser_->items_of(*pairing.input, pairing.type, pairing.n);
    if (is_dull(pairing, guess.subject, items)) return;
    const auto verdict =
        verdict_on(guess.subject, {{"input", items}}, guess.port, *pairing.output, {});
    if (!verdict || is_partial_result(pairing)) return;
    const Expected& expected = verdict->reference.at(guess.port);
    const Array answer = actual(*pairing.output, expected);
    if (answer.size() < std::max<std::size_t>(expected.low.size(), 1)) return;
    if (answer.size() > 1 && (is_constant(answer) || starts_with(items, answer))) return;
    // Any zeroed buffer starts with the selection of a lone zero.
    const bool selects = guess.subject.primitive->yield == Yield::some_items;
    if (selects && changes_in(answer) < telling_items / 2) return;
    if (verdict->objection && (!reaches_end(*pairing.output, answer) ||
                               !is_near(guess, expected, *verdict->objection, items, answer)))
      return;

    Match match{.subject = guess.subject,
                .inputs = {{"input", cut_to(*pairing.input, items.size_bytes())}},
                .outputs = {{guess.port, cut_to(*pairing.output, answer.size_bytes())}},
                .contract = verdict->contract,
                .is_certain = changes_in(answer) >= telling_items};
    go_to_first_run(match, guess.port, expected);
    match.steps = chain_between(*trace_, views_in(match.inputs), views_in(match.outputs));
    if (!is_varied(items) && (is_constant(items) || !match.is_certain)) {
      if (!verdict->objection && match.is_certain) readings_.dull_steps = match.steps;
      readings_.has_dull_data |= !readings_.dull_steps.empty();
      return;
    }
    if (verdict->objection) {
      match.fault = fault_text(guess.port, *verdict->objection, answer);
    } else if (!add_other_ports(candidate, match, items)) {
      return;
    }
    if (match.fault.empty()) {
      readings_.matches.push_back(std::move(match));
    } else if (!readings_.near_miss && !has_other_input(match)) {
      readings_.near_miss = std::move(match);
    }
  }

  bool is_near(const Guess& guess, const Expected& expected, const Objection& objection,
               const Array& items, const Array& answer) const {
    if (!seeks_faults_ || readings_.near_miss || changes_in(answer) < telling_items) return false;
    if (guess.is_close) return true;
    const Yield yield = guess.subject.primitive->yield;
    if (yield != Yield::totals) {
      // A selection by another rule is much like this one.
      std::size_t same = 0;
      for (std::size_t i = 0; i < answer.size(); ++i)
        same +=
            is_between(answer.type(), answer.bits(i), expected.low.bits(i), expected.high.bits(i));
      return yield != Yield::some_items && answer.size() <= items.size() / 4 &&
             same >= answer.size() * 7 / 8;
    }
    // One wrong total may spoil all the later ones. Items that ascend are their own running
    // maximum.
    const Array right = answer.prefix(objection.index);
    return changes_in(right) >= telling_items && !starts_with(items, right);
  }

  static std::string fault_text(const std::string& port, const Objection& objection,
                                const Array& answer) {
    return fmt::format("{}[{}] is {}, expected {}; {} of {} items differ", port, objection.index,
                       item_text(answer.type(), answer.bits(objection.index)), objection.expected,
                       objection.wrong_items, answer.size());
  }

  /// Flags, offsets or weights make it another primitive, and not a faulty one.
  bool has_other_input(const Match& match) const {
    std::set<Span> explained;
    for (const auto& [port, view] : match.inputs) explained.insert(view.span);
    for (const std::size_t step : match.steps) {
      explained.insert(trace_->operations[step].target);
      for (const Use& use : trace_->operations[step].uses) {
        if (use.writes) explained.insert(use.span);
      }
    }
    return std::ranges::any_of(match.steps, [&](std::size_t step) {
      return std::ranges::any_of(trace_->operations[step].uses, [&](const Use& use) {
        const bool is_table = use.declared != nullptr && !use.declared->is_uniform &&
                              use.span.bytes() > 16 && !use.declared->members.empty() &&
                              use.declared->members.back().bytes == 0;
        const bool is_count =
            is_table && use.before &&
            trace_->words(*use.before, use.span.first(4)).at(0) == match.subject.n();
        return is_table && !is_count &&
               std::ranges::none_of(explained, [&](Span each) { return each.overlaps(use.span); });
      });
    });
  }

  bool has_same_parameters(const Operation& one, const Operation& other) const {
    for (std::size_t i = 0; i < one.uses.size(); ++i) {
      const Use& own = one.uses[i];
      const Use& theirs = other.uses[i];
      if (own.declared == nullptr || own.writes || own.span.bytes() > 1024 || !own.before ||
          !theirs.before)
        continue;
      if (trace_->words(*own.before, own.span) != trace_->words(*theirs.before, theirs.span))
        return false;
    }
    return true;
  }

  /// A pass that finds the answer there already is no new run, since it has other parameters.
  bool starts_again(const Operation& start, const Operation& end, const Operation& next) const {
    if (next.pipeline != start.pipeline) return false;
    return (start.submission == end.submission && next.submission != end.submission) ||
           (next.signature == start.signature && has_same_parameters(start, next));
  }

  /// What another dispatch of the same pipeline leaves in that place.
  std::optional<View> like(const View& output, std::size_t step) const {
    for (const View& view : views_after(*trace_, step, true)) {
      if (view.use->place == output.use->place && view.use->kind == output.use->kind &&
          view.span.begin - view.use->span.begin == output.span.begin - output.use->span.begin)
        return cut_to(view, output.span.bytes());
    }
    return std::nullopt;
  }

  /// The input's first reader may belong to an earlier frame than the end does.
  void go_to_first_run(Match& match, const std::string& port, const Expected& expected) const {
    const std::vector<Operation>& all = trace_->operations;
    const std::size_t start = match.inputs.at("input").step;
    View& output = match.outputs.at(port);
    std::optional<View> last_end;
    for (std::size_t step = start; step <= end_; ++step) {
      if (last_end && starts_again(all[start], all[last_end->step], all[step]) &&
          is_same_answer(*last_end, output, expected)) {
        output = *last_end;
        break;
      }
      if (all[step].pipeline != all[end_].pipeline) continue;
      if (const auto view = like(output, step)) last_end = view;
    }
    // What only reads the answer through an address comes after the end.
    for (std::size_t step = output.step; !output.use->writes && step-- > start;) {
      for (const View& view : views_after(*trace_, step)) {
        if (view.span.begin == output.span.begin) output = cut_to(view, output.span.bytes());
      }
    }
  }

  bool is_same_answer(const View& one, const View& other, const Expected& expected) const {
    if (one.room < other.span.bytes()) return false;
    const Array answer = actual(one, expected);
    return starts_with(answer, actual(other, expected)) || !judge(expected, answer);
  }

  /// False if the match makes no sense without one that is not there.
  bool add_other_ports(const Candidate& candidate, Match& match, const Array& items) {
    OtherPorts search(*trace_, *guesser_, match);
    if (candidate.cargo != nullptr) {
      if (const auto cargo = search.cargo(*candidate.cargo, items)) {
        match.subject = cargo->subject;
        match.inputs[cargo->port.in_place_of] = cargo->input;
        match.outputs[cargo->port.name] = cargo->output;
        const Arrays inputs{{"input", items},
                            {cargo->port.in_place_of,
                             guesser_->items_of(cargo->input, cargo->port.type, items.size())}};
        const auto verdict = cargo->is_stable ? std::nullopt
                                              : verdict_on(match.subject, inputs, cargo->port.name,
                                                           cargo->output, match.contract);
        if (verdict) match.contract = verdict->contract;
        if (verdict && verdict->objection) {
          match.fault = fault_text(cargo->port.name, *verdict->objection,
                                   actual(cargo->output, verdict->reference.at(cargo->port.name)));
        }
      }
    } else if (!search.add_outputs(items)) {
      return false;
    }
    match.steps = chain_between(*trace_, views_in(match.inputs), views_in(match.outputs));
    return true;
  }

  const Trace* trace_;
  Guesser* guesser_;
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
