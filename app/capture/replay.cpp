// Works out a chain's buffers. replay_writer.cpp turns them into a manifest.
#include "capture/replay.hpp"

#include <ranges>

#include "base/errors.hpp"
#include "capture/other_ports.hpp"

namespace gpuprim::capture {
namespace {

/// Behind an address, more than this is taken for scratch even if the chain leaves it alone.
constexpr std::uint64_t most_parameter_bytes = 1 << 16;

bool overlaps_any(const auto& spans, Span span) {
  return std::ranges::any_of(spans, [&](Span each) { return each.overlaps(span); });
}

std::optional<std::uint32_t> only_word_of(const Array& array) {
  const auto words = array.items<const std::uint32_t>();
  if (std::ranges::adjacent_find(words, std::not_equal_to{}) != words.end()) return std::nullopt;
  return words.front();
}

}  // namespace

Replay::Replay(const Trace& trace, Match match, std::string folder, std::uint32_t subgroup)
    : trace_(&trace), match_(std::move(match)), folder_(std::move(folder)) {
  for (const std::size_t step : match_.steps) {
    const Operation& operation = trace.operations[step];
    if (!operation.problem.empty()) throw Unsupported("a dispatch {}", operation.problem);
    if (!operation.pipeline || !operation.pipeline->uses_subgroups || subgroup_ != 0) continue;
    const std::uint32_t pinned = operation.pipeline->pinned_subgroup;
    subgroup_ = pinned != 0 ? pinned : subgroup;
  }
  if (match_.subject.primitive) count_ = count_of(trace, match_);
  find_variables();
  if (count_ && overlaps_any(variables_, *count_)) count_.reset();
  find_regions();
  name_regions();
  for (Region& region : regions_) find_starts(region);
}

std::vector<const Use*> Replay::uses() const {
  std::vector<const Use*> all;
  for (const std::size_t step : match_.steps) {
    for (const Use& use : trace_->operations[step].uses) all.push_back(&use);
  }
  return all;
}

std::vector<Span> Replay::ports() const {
  std::vector<Span> spans;
  for (const auto* ports : {&match_.inputs, &match_.outputs}) {
    for (const auto& [name, view] : *ports) spans.push_back(view.span);
  }
  return spans;
}

/// A shader may go past the next address, as into the second half of a ping-pong pair, but not
/// from a port into scratch or back.
Span Replay::reach_of(const Use& use) const {
  Span reach = use.reach;
  if (use.kind != UseKind::address) return reach;
  for (const Span port : ports()) {
    if (port.holds(use.span.first(1))) return {reach.begin, std::max(port.end, use.span.end)};
    if (port.begin > reach.begin) reach.end = std::min(reach.end, port.begin);
  }
  return reach;
}

bool Replay::is_changed(Span span) const {
  return std::ranges::any_of(match_.steps, [&](std::size_t step) {
    const Operation& operation = trace_->operations[step];
    return std::ranges::any_of(operation.uses, [&](const Use& use) {
      const bool may_write = use.kind == UseKind::descriptor && use.writes;
      return use.span.overlaps(span) && (may_write || !use.is_unchanged());
    });
  });
}

bool Replay::is_set_by(std::initializer_list<OperationKind> kinds, Span span) const {
  return std::any_of(
      trace_->operations.begin(), trace_->operations.begin() + match_.steps.back(),
      [&](const Operation& each) { return has(kinds, each.kind) && each.target.overlaps(span); });
}

void Replay::find_variables() {
  const std::vector<Span> own = ports();
  variables_ = {own.begin(), own.end()};
  for (const Use* use : uses()) {
    if (use->kind != UseKind::address) {
      if (use->writes) variables_.insert(use->span);
      continue;
    }
    const bool is_given = !is_changed(use->span) && use->before &&
                          use->span.bytes() <= most_parameter_bytes &&
                          (is_set_by({OperationKind::update, OperationKind::copy}, use->span) ||
                           use->span.begin == count_.value_or(Span()).begin ||
                           (!is_changed({use->buffer, use->reach.end}) &&
                            only_word_of(trace_->read(*use->before, use->span)) != 0U));
    if (!is_given) variables_.insert(use->span);
  }
  for (const std::size_t step : match_.steps) {
    const Operation& operation = trace_->operations[step];
    if (overlaps_any(variables_, operation.source)) variables_.insert(operation.target);
  }
}

bool Replay::is_constant(const Use& use) const { return !overlaps_any(variables_, use.span); }

void Replay::find_regions() {
  std::set<Span> spans = variables_;
  for (const Use* use : uses()) {
    if (!is_constant(*use)) spans.insert(reach_of(*use));
  }
  for (const Span span : spans) {
    if (!regions_.empty() && regions_.back().span.overlaps(span)) {
      regions_.back().span.end = std::max(regions_.back().span.end, span.end);
    } else if (span.bytes() != 0) {
      regions_.push_back({span});
    }
  }
}

/// A region is a port's own buffer only if it is just that, and is treated as ports must be.
void Replay::name_regions() {
  const std::vector<Span> all = ports();
  std::size_t number = 0;
  for (Region& region : regions_) {
    const bool is_alone =
        std::ranges::count_if(all, [&](Span port) { return port.overlaps(region.span); }) == 1;
    for (const auto& [name, view] : match_.inputs) {
      if (is_alone && view.span == region.span && !is_changed(region.span)) region.name = name;
    }
    for (const auto& [name, view] : match_.outputs) {
      // Nothing says that the program leaves alone what lies past the end of its answer.
      const bool may_be_shorter = count_ || match_.subject.primitive->yield == Yield::some_items;
      if (is_alone && view.span == region.span && !may_be_shorter) region.name = name;
    }
    region.is_port = !region.name.empty();
    if (!region.is_port) region.name = fmt::format("buffer_{}", ++number);
  }
}

const Replay::Region* Replay::region_at(Span span) const {
  const auto found =
      std::ranges::find_if(regions_, [&](const Region& each) { return each.span.overlaps(span); });
  return found == regions_.end() ? nullptr : &*found;
}

void Replay::find_starts(Region& region) {
  std::set<std::uint64_t> cuts{region.span.begin, region.span.end};
  const auto cut_at = [&](Span span) {
    if (!region.span.overlaps(span)) return;
    cuts.insert({std::max(span.begin, region.span.begin), std::min(span.end, region.span.end)});
  };
  std::ranges::for_each(ports(), cut_at);
  for (const Use* use : uses()) {
    cut_at(use->span);
    if (use->declared != nullptr && use->declared->members.size() > 1)
      cut_at(use->span.first(use->declared->members.back().offset / 4 * 4));
  }
  for (std::size_t step = 0; step < match_.steps.back(); ++step) {
    const Operation& operation = trace_->operations[step];
    if (operation.kind == OperationKind::fill || has(match_.steps, step)) cut_at(operation.target);
  }
  for (auto end = std::next(cuts.begin()); end != cuts.end(); ++end) {
    const Span piece{*std::prev(end), *end};
    const auto is_input = [&](const auto& input) { return input.second.span.overlaps(piece); };
    if (std::ranges::none_of(match_.inputs, is_input)) add_start(region, piece);
  }
}

std::vector<const Use*> Replay::uses_of(Span piece) const {
  std::vector<const Use*> touching;
  for (const std::size_t step : match_.steps) {
    const Operation& operation = trace_->operations[step];
    if (touching.empty() && operation.target.holds(piece)) break;
    for (const Use& use : operation.uses) {
      if (use.span.overlaps(piece)) touching.push_back(&use);
    }
  }
  return touching;
}

void Replay::add_start(Region& region, Span piece) {
  const std::vector<const Use*> touching = uses_of(piece);
  if (touching.empty() || !touching.front()->before || !touching.front()->span.holds(piece)) return;
  const Snapshot first = *touching.front()->before;
  Start start{piece, first, only_word_of(trace_->read(first, piece))};
  const bool is_padding = std::ranges::any_of(match_.inputs, [&](const auto& input) {
    return input.second.span.begin == region.span.begin && input.second.span.end == piece.begin;
  });
  if (is_padding && start.word && piece.end == region.span.end) {
    region.padding = start.word;
    return;
  }
  // Nobody tries whether counters matter: a look-back could wait for ever on poison, and an atomic
  // minimum could be right by luck.
  const Use& opener = *touching.front();
  const bool is_port = overlaps_any(ports(), piece);
  const bool holds_counters = opener.declared != nullptr
                                  ? opener.declared->is_accumulated && (!is_port || start.word)
                                  : !is_port && is_set_by({OperationKind::fill}, piece);
  start.is_needed = holds_counters;
  std::optional<Snapshot> last = first;
  for (const Use* use : touching) last = use->writes ? use->after : last;
  const bool cleans_up = start.word == 0U && trace_->covers(last, piece) &&
                         trace_->difference(first, *last, piece).bytes() == 0;
  if (holds_counters && !is_port && (cleans_up || is_cleared_once(piece))) {
    region.is_persistent = true;
  } else {
    starts_.push_back(start);
  }
}

/// Whether the chain's first run finds zeros there, and the second what the first has left.
bool Replay::is_cleared_once(Span piece) const {
  const auto use_in = [&](std::size_t step) -> const Use* {
    const std::vector<Use>& all = trace_->operations[step].uses;
    const auto use = std::ranges::find_if(all, [&](const Use& each) {
      return each.span.holds(piece) && trace_->covers(each.before, piece);
    });
    return use == all.end() ? nullptr : &*use;
  };
  const std::size_t opener = *std::ranges::find_if(match_.steps, use_in);
  const auto is_opener = [&](std::size_t step) {
    return trace_->operations[step].pipeline == trace_->operations[opener].pipeline &&
           use_in(step) != nullptr;
  };
  const std::size_t in_each_run = std::ranges::count_if(match_.steps, is_opener);
  std::vector<std::optional<std::uint32_t>> starts;
  for (std::size_t step = 0, seen = 0; step < trace_->operations.size() && starts.size() < 2;
       ++step) {
    if (seen != 0 && trace_->operations[step].target.overlaps(piece)) return false;
    if (is_opener(step) && seen++ % in_each_run == 0)
      starts.push_back(only_word_of(trace_->read(*use_in(step)->before, piece)));
  }
  return starts.size() == 2 && starts[0] == 0U && starts[1] != 0U;
}

std::vector<std::uint64_t> Replay::doubts() const {
  std::vector<std::uint64_t> sizes;
  for (const Start& start : starts_) {
    if (!start.is_needed) sizes.push_back(start.span.bytes());
  }
  return sizes;
}

}  // namespace gpuprim::capture
