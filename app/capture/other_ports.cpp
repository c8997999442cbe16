#include "capture/other_ports.hpp"

#include <ranges>

#include "planner/workload.hpp"

namespace gpuprim::capture {
namespace {

/// Values may be moved by a dispatch of their own, after the keys.
constexpr std::size_t most_later_steps = 3;

/// Of a sample of places, the share that have the cargo of the item which belongs there.
double share_in_place(const Array& before, const Array& after, const Array& origins) {
  const std::size_t step = ceil_div(origins.size(), 256);
  double right = 0;
  for (std::size_t i = 0; i < origins.size(); i += step)
    right += after.bits(i) == before.bits(origins.bits(i)) ? 1 : 0;
  return right / static_cast<double>(ceil_div(origins.size(), step));
}

bool is_all_in_place(const Array& before, const Array& after, const Array& origins) {
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (after.bits(i) != before.bits(origins.bits(i))) return false;
  }
  return true;
}

}  // namespace

OtherPorts::OtherPorts(const Trace& trace, ArrayCache& cache, Match& match)
    : cache_(&cache), match_(&match) {
  const std::vector<Operation>& all = trace.operations;
  Steps steps = match.steps;
  const std::size_t end = steps.back();
  // A pass of its own may turn the starts of runs into lengths, or write the count.
  std::vector<View> later;
  for (std::size_t step = end + 1; step < all.size() && step <= end + most_later_steps; ++step) {
    const bool is_same_work = std::ranges::any_of(
        match.steps, [&](std::size_t own) { return all[own].pipeline == all[step].pipeline; });
    if (all[step].signature == all[match.inputs.at("input").step].signature) break;
    if (all[step].submission != all[end].submission) continue;
    if (is_same_work) {
      steps.push_back(step);
    } else if (match.subject.primitive->yield == Yield::some_items) {
      std::ranges::move(views_after(trace, step), std::back_inserter(later));
    }
  }
  std::map<std::uint64_t, View> firsts;
  std::map<std::uint64_t, View> lasts;
  for (const std::size_t step : steps) {
    if (step < match.inputs.at("input").step) continue;
    for (const View& view : views_before(trace, step)) firsts.try_emplace(view.span.begin, view);
    for (const View& view : views_after(trace, step)) lasts.insert_or_assign(view.span.begin, view);
  }
  std::ranges::copy(std::views::values(firsts), std::back_inserter(firsts_));
  std::ranges::copy(std::views::values(lasts), std::back_inserter(lasts_));
  std::ranges::stable_sort(firsts_, {}, &View::step);
  std::ranges::stable_sort(lasts_, std::greater{}, &View::step);
  lasts_.insert(lasts_.end(), later.begin(), later.end());
}

bool OtherPorts::is_taken(const View& view) const {
  return std::ranges::any_of(match_->outputs, [&](const auto& output) {
    return output.second.span.overlaps(view.first(4));
  });
}

std::optional<OtherPorts::Cargo> OtherPorts::cargo(const Axis& axis, const Array& items) {
  for (const std::string& value : axis.choices | std::views::drop(1)) {
    Case subject = match_->subject;
    subject.values[axis.name] = value;
    if (auto found = cargo_of(subject, items)) return found;
  }
  return std::nullopt;
}

std::optional<OtherPorts::Cargo> OtherPorts::cargo_of(const Case& subject, const Array& items) {
  const std::uint64_t n = items.size();
  const Port port = subject.primitive->outputs(subject).at(1);
  const auto checksum = [&](const View& view) { return cache_->checksum_of(view, port.type, n); };
  const auto array = [&](const View& view) { return cache_->items_of(view, port.type, n); };
  const auto could_be = [&](const View& view) {
    return view.span.bytes() >= port.bytes() &&
           checksum(view) != checksum(match_->inputs.at("input"));
  };
  std::optional<Cargo> best;
  double best_share = 0;
  // A case's own values are the places that the items come from.
  Array origins;
  for (const View& output : lasts_) {
    // What comes last is the answer, even if an earlier copy was better.
    if (best && output.step < best->output.step) break;
    if (is_taken(output) || !could_be(output)) continue;
    for (const View& input : firsts_ | std::views::filter(could_be)) {
      if (std::ranges::equal(array(input).items<std::uint32_t>(),
                             array(output).items<std::uint32_t>()))
        continue;
      if (origins.size() == 0)
        origins = reference_of(subject, {{"input", items}}, {.floats = match_->contract.floats})
                      ->at(port.name)
                      .low;
      // An unstable sort of many equal keys leaves few in place, and a faulty one loses some.
      const double share = share_in_place(array(input), array(output), origins) +
                           (checksum(input) == checksum(output) ? 0.75 : 0);
      if (share < 0.75 || share <= best_share) continue;
      best_share = share;
      best = {subject, port, input, output, is_all_in_place(array(input), array(output), origins)};
      best->input.span = input.first(port.bytes());
      best->output.span = output.first(port.bytes());
    }
  }
  return best;
}

bool OtherPorts::add_outputs(const Array& items) {
  const Case& subject = match_->subject;
  const std::vector<Port> ports = subject.primitive->outputs(subject);
  if (ports.size() == 1) return true;
  const auto reference =
      reference_of(subject, {{"input", items}}, {loosest_ties(subject), match_->contract.floats});
  return reference && std::ranges::all_of(ports, [&](const Port& port) {
           if (match_->outputs.contains(port.name)) return true;
           const Expected& expected = reference->at(port.name);
           for (const View& view : lasts_) {
             if (is_taken(view) ||
                 judge(expected, cache_->items_of(view, port.type, expected.low.size())))
               continue;
             match_->outputs[port.name] = view.cut_to(expected.low.size_bytes());
             return true;
           }
           return port.is_payload;
         });
}

std::optional<Span> count_of(const Trace& trace, const Match& match) {
  const View& input = match.inputs.at("input");
  const std::uint64_t n = match.subject.n();
  std::vector<const Use*> uses;
  bool is_pushed = false;
  for (const std::size_t step : match.steps) {
    is_pushed |= has(trace.operations[step].words, n);
    for (const Use& use : trace.operations[step].uses) uses.push_back(&use);
  }
  const bool is_indirect = std::ranges::count(uses, UseKind::grid, &Use::kind) != 0;
  if (!is_indirect && (is_pushed || input.use->span.end <= input.span.end)) return std::nullopt;
  for (const Use* use : uses) {
    if (use->kind == UseKind::grid || !use->is_unchanged() || !use->before ||
        use->span.overlaps(input.span))
      continue;
    if (const auto* declared = use->declared;
        declared != nullptr && (declared->last_used.offset != 0 || declared->last_used.bytes > 4 ||
                                (declared->is_uniform && !is_indirect)))
      continue;
    if (trace.words(*use->before, use->span.first(4)) == Words(1, n)) return use->span.first(4);
  }
  return std::nullopt;
}

}  // namespace gpuprim::capture
