#include "capture/confirmation.hpp"

#include <fmt/core.h>

#include <ranges>

#include "capture/first_run.hpp"
#include "capture/other_ports.hpp"
#include "capture/stated_sizes.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"

namespace gpuprim::capture {
namespace {

/// So many right items are no accident.
constexpr std::size_t telling_items = 16;

bool is_constant(const Array& items) {
  return starts_with(items, items.after(std::min<std::size_t>(items.size(), 1)));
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

/// It stops at `telling_items`.
std::size_t changes_in(const Array& items) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < items.size() && changes < telling_items; ++i)
    changes += items.bits(i) != items.bits(i - 1);
  return changes;
}

/// Among items that are nearly all the same, almost any index is that of a maximum.
bool is_varied(const Array& items) {
  return changes_in(items) >= std::min(telling_items, items.size() / 2);
}

/// The unused part of a buffer reads as rows whose answers are right.
bool ends_in_idle_row(const Pairing& pairing, const Array& items) {
  for (std::size_t i = pairing.n - pairing.row; i < pairing.n; ++i) {
    if (items.bits(i) != items.bits(pairing.n - 1)) return false;
  }
  return true;
}

std::size_t differences_between(const Array& items, const Array& start) {
  std::size_t differences = 0;
  for (std::size_t i = 0; i < start.size(); ++i) differences += items.bits(i) != start.bits(i);
  return differences;
}

/// Whether so many right totals are no accident. Items that ascend are their own running maximum.
bool is_telling(const Array& items, const Array& totals) {
  return changes_in(totals) >= telling_items &&
         differences_between(items, totals) >= telling_items / 2;
}

/// Whether bins lack a few of their items, and have no others.
bool lacks_few(const Array& bins, const Array& right) {
  std::uint64_t all = 0;
  std::uint64_t lacking = 0;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (bins.bits(i) > right.bits(i)) return false;
    all += right.bits(i);
    lacking += right.bits(i) - bins.bits(i);
  }
  return lacking <= all / 16;
}

/// Or else the wrong items only show that the size is a wrong guess.
bool reaches_end(const View& output, const Array& answer) {
  const std::optional<Span>& changed = output.use->changed;
  return !changed || changed->bytes() == 0 ||
         changed->end >= output.span.begin + answer.size_bytes() * 15 / 16;
}

std::vector<View> views_in(const std::map<std::string, View>& ports) {
  const auto views = std::views::values(ports);
  return {views.begin(), views.end()};
}

class Confirmation {
 public:
  Confirmation(ArrayCache& cache, const Hints& hints, bool seeks_faults, Readings& readings)
      : trace_(&cache.trace()),
        cache_(&cache),
        hints_(&hints),
        seeks_faults_(seeks_faults),
        readings_(&readings) {}

  void confirm(const Candidate& candidate, const Pairing& pairing, const Guess& guess) {
    const Array items = cache_->items_of(*pairing.input, pairing.type, pairing.n);
    if (is_dull(pairing, guess, items)) return;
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
    if (verdict->objection && !((is_whole_ || reaches_end(*pairing.output, answer)) &&
                                is_near(guess, expected, *verdict->objection, items, answer)))
      return;

    Match match{.subject = guess.subject,
                .inputs = {{"input", pairing.input->cut_to(items.size_bytes())}},
                .outputs = {{guess.port, pairing.output->cut_to(answer.size_bytes())}},
                .contract = verdict->contract,
                .is_certain = changes_in(answer) >= telling_items};
    // The bounds of a float sum of zeros let any denormals pass.
    if (rounds(guess.subject)) match.is_certain &= changes_in(expected.low) >= telling_items;
    go_to_first_run(*cache_, match, guess.port, expected);
    match.steps = chain_between(*trace_, views_in(match.inputs), views_in(match.outputs));
    if (!is_varied(items) && (is_constant(items) || !match.is_certain)) {
      if (!verdict->objection && match.is_certain) readings_->dull_steps = match.steps;
      readings_->has_dull_data |= !readings_->dull_steps.empty();
      return;
    }
    if (verdict->objection) {
      if (has_guessed_row(pairing, match)) return;
      match.fault = fault_text(guess.port, *verdict->objection, answer);
    } else if (stops_short(candidate, pairing, guess, match) ||
               !add_other_ports(candidate, match, items)) {
      return;
    }
    match.is_certain &=
        !ends_in_idle_row(pairing, items) && !has_guessed_count(candidate, pairing, match);
    add(std::move(match));
  }

 private:
  void add(Match match) {
    if (match.fault.empty()) {
      readings_->matches.push_back(std::move(match));
    } else if (!readings_->near_miss && !has_other_input(match)) {
      readings_->near_miss = std::move(match);
    }
  }

  /// If the chain was given more items than its answer has, it is judged on all of them.
  bool stops_short(const Candidate& candidate, Pairing pairing, Guess guess, Match& match) {
    const std::uint64_t n = pairing.n;
    const std::uint64_t capacity = pairing.input->span.bytes() / bytes_of(pairing.type);
    if (!keeps_size(candidate.primitive().yield) || !match.is_certain || n >= capacity ||
        is_told(*trace_, match, hints_->given, n))
      return false;
    match.capacity = capacity;
    const std::uint64_t answer_bytes = match.outputs.at(guess.port).span.bytes();
    const std::uint64_t most =
        std::min({2 * n, capacity, pairing.output->room / (answer_bytes / n)});
    const auto whole = hints_->given.lower_bound(most);
    if (whole == hints_->given.end() || *whole <= n || is_built_in(*trace_, match, n)) return false;
    if (pairing.row == n) pairing.row = *whole;
    if (*whole % pairing.row != 0) return false;
    pairing.n = *whole;
    guess.subject.values["n"] = std::to_string(*whole);
    guess.is_close = is_whole_ = true;
    confirm(candidate, pairing, guess);
    return true;
  }

  /// The results of a selection by a threshold are also the best so many items.
  bool has_guessed_count(const Candidate& candidate, const Pairing& pairing,
                         const Match& match) const {
    if (candidate.primitive().yield != Yield::best_items) return false;
    return match.outputs.size() == 1 &&
           match.outputs.begin()->second.span != pairing.output->span &&
           !hints_->given.contains(match.subject.number(candidate.results->name));
  }

  Array actual(const View& view, const Expected& expected) const {
    return cache_->items_of(view, expected.low.type(), expected.low.size());
  }

  /// A result for each workgroup, which a later pass over the same input goes on with, is a step of
  /// something else.
  bool is_partial_result(const Pairing& pairing) const {
    if (pairing.row == pairing.n || hints_->given.contains(pairing.row)) return false;
    const std::vector<Operation>& all = trace_->operations;
    const std::size_t end = pairing.output->step;
    for (std::size_t step = end + 1; step < all.size() && step <= end + 8; ++step) {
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

  /// Long stretches of equal items fit many readings as a scan, whose whole references would take
  /// long. So this tries ever longer starts of the input, for a wrong total that comes too early to
  /// be a fault.
  bool is_no_scan(const Pairing& pairing, const Guess& guess, const Array& items) const {
    const Primitive& primitive = *guess.subject.primitive;
    if (primitive.yield != Yield::totals || guess.is_close || pairing.n <= 1) return false;
    const Array answer =
        cache_->items_of(*pairing.output, primitive.outputs(guess.subject).front().type, pairing.n);
    if (is_constant(answer)) return true;
    Case start = guess.subject;
    for (std::uint64_t n = 4096; n < pairing.n; n *= 8) {
      start.values["n"] = std::to_string(n);
      const auto verdict =
          verdict_on(start, {{"input", items.prefix(n)}}, guess.port, *pairing.output, {});
      if (verdict && verdict->objection)
        return !is_telling(items, answer.prefix(verdict->objection->index));
    }
    return false;
  }

  /// Zeros, or the input itself, are the answer to too much.
  bool is_dull(const Pairing& pairing, const Guess& guess, const Array& items) {
    const Case& subject = guess.subject;
    const bool is_as_long = subject.primitive->outputs(subject).front().capacity == pairing.n;
    const bool is_idle =
        (is_constant(items) && items.bits(0) == 0) ||
        (is_as_long &&
         starts_with(items, cache_->items_of(*pairing.output, pairing.type, pairing.n)));
    readings_->has_dull_data |= is_idle && is_as_long && pairing.n >= telling_items;
    return is_idle || (rounds(subject) && has_only_tiny_floats(items)) ||
           is_no_scan(pairing, guess, items);
  }

  /// The extremes of rows that are a little too long are mostly right.
  bool has_guessed_row(const Pairing& pairing, const Match& match) const {
    return pairing.row != pairing.n && !keeps_size(match.subject.primitive->yield) &&
           !hints_->given.contains(pairing.row) && !is_built_in(*trace_, match, pairing.row);
  }

  bool is_near(const Guess& guess, const Expected& expected, const Objection& objection,
               const Array& items, const Array& answer) const {
    if (!seeks_faults_ || readings_->near_miss || changes_in(answer) < telling_items) return false;
    if (guess.is_close) return true;
    const Yield yield = guess.subject.primitive->yield;
    if (yield == Yield::bins && hints_->given.contains(items.size()) &&
        lacks_few(answer, expected.low))
      return true;
    if (yield != Yield::totals) {
      // A selection by another rule is much like this one.
      std::size_t same = 0;
      for (std::size_t i = 0; i < answer.size(); ++i)
        same +=
            is_between(answer.type(), answer.bits(i), expected.low.bits(i), expected.high.bits(i));
      return yield != Yield::some_items && answer.size() <= items.size() / 4 &&
             same >= answer.size() * 7 / 8;
    }
    // One wrong total may spoil all the later ones.
    return is_telling(items, answer.prefix(objection.index));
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

  /// False if the match makes no sense without one that is not there.
  bool add_other_ports(const Candidate& candidate, Match& match, const Array& items) {
    OtherPorts search(*trace_, *cache_, match);
    if (candidate.cargo != nullptr) {
      if (const auto cargo = search.cargo(*candidate.cargo, items)) {
        match.subject = cargo->subject;
        match.inputs[cargo->port.in_place_of] = cargo->input;
        match.outputs[cargo->port.name] = cargo->output;
        const Arrays inputs{{"input", items},
                            {cargo->port.in_place_of,
                             cache_->items_of(cargo->input, cargo->port.type, items.size())}};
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
  ArrayCache* cache_;
  const Hints* hints_;
  bool seeks_faults_;
  /// Whether the size is known to be that of the whole input.
  bool is_whole_ = false;
  Readings* readings_;
};

}  // namespace

void confirm(ArrayCache& cache, const Lead& lead, bool seeks_faults, Readings& readings) {
  Confirmation(cache, *lead.hints, seeks_faults, readings)
      .confirm(*lead.candidate, lead.pairing, lead.guess);
}

}  // namespace gpuprim::capture
