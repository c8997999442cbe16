#include "capture/flow.hpp"

#include <ranges>
#include <set>

namespace gpuprim::capture {
namespace {

/// A bitonic sort of 2^28 items has 406 dispatches.
constexpr std::size_t most_ancestors = 1024;
constexpr std::size_t most_modules = 32;
constexpr std::size_t most_distance = 8192;
/// Up to this size, a buffer may be a counter or some parameters, and each member has a view.
constexpr std::uint64_t most_header_bytes = 4096;

void add_views(std::size_t step, const Use& use, Snapshot snapshot, std::vector<View>& views) {
  if (use.kind == UseKind::grid || (use.declared != nullptr && use.declared->is_uniform)) return;
  std::map<std::uint64_t, std::string> starts{{0, ""}};
  if (use.declared != nullptr) {
    for (const ShaderInterface::Member& member : use.declared->members)
      starts[member.offset] = member.scalar;
  }
  for (auto each = starts.begin(); each != starts.end() && each->first < use.span.bytes(); ++each) {
    const auto next = std::next(each);
    const std::uint64_t begin = use.span.begin + each->first / 4 * 4;
    const Span span = Span{begin, use.span.end}.first(
        next == starts.end() ? use.span.bytes() : (next->first - each->first) / 4 * 4);
    if (span.bytes() == 0) continue;
    const std::uint64_t room = use.kind == UseKind::address ? use.reach.end - begin : span.bytes();
    views.push_back({step, &use, snapshot, span, room, each->second});
  }
}

/// Addresses, as spans that may overlap.
class Memory {
 public:
  void add(Span span) { spans_.insert(span); }
  bool overlaps(Span span) const {
    return std::ranges::any_of(spans_, [&](Span each) { return each.overlaps(span); });
  }
  void remove(Span span) {
    std::set<Span> left;
    for (const Span each : spans_) {
      if (each.begin < span.begin) left.insert({each.begin, std::min(each.end, span.begin)});
      if (each.end > span.end) left.insert({std::max(each.begin, span.end), each.end});
    }
    spans_ = std::move(left);
  }

  bool is_written_by(const Operation& operation) const {
    return overlaps(operation.target) || std::ranges::any_of(operation.uses, [&](const Use& use) {
             return use.writes && overlaps(use.span);
           });
  }
  /// Makes it what matters before the operation, given that it is what matters after.
  void go_back_over(const Operation& operation) {
    if (!operation.is_dispatch()) remove(operation.target);
    add(operation.source);
    for (const Use& use : operation.uses) add(use.reach);
  }

 private:
  std::set<Span> spans_;
};

bool writes_any(const Operation& operation, const std::vector<View>& views) {
  return std::ranges::any_of(views, [&](const View& view) {
    return operation.target.overlaps(view.span) ||
           std::ranges::any_of(operation.uses, [&](const Use& use) {
             const bool is_real = use.kind != UseKind::address || !use.is_unchanged();
             return use.writes && is_real && use.span.overlaps(view.span);
           });
  });
}

/// Unrelated submissions often share scratch. If the last one reads an array that none of the work
/// has written, the input is among what it reads.
void drop_earlier_work(const Trace& trace, const Steps& steps, std::vector<View>& inputs) {
  const Operation& end = trace.operations[steps.back()];
  Memory written;
  Memory read;
  std::vector<View> own;
  for (const std::size_t step : steps) {
    for (const Use& use : trace.operations[step].uses) {
      if (use.writes) written.add(use.span);
    }
    if (trace.operations[step].submission == end.submission)
      std::ranges::move(views_before(trace, step), std::back_inserter(own));
  }
  std::uint64_t least_bytes = 256;
  for (const Use& use : end.uses) {
    if (use.writes) least_bytes = std::min(least_bytes, use.span.bytes());
  }
  bool has_own_input = false;
  for (const View& view : own) {
    read.add(view.span);
    has_own_input |=
        view.span.bytes() >= least_bytes && view.span.bytes() > 16 && !written.overlaps(view.span);
  }
  if (!has_own_input) return;
  std::erase_if(inputs, [&](const View& view) {
    return trace.operations[view.step].submission != end.submission &&
           (!read.overlaps(view.span) || written.overlaps(view.span));
  });
}

}  // namespace

View View::cut_to(std::uint64_t bytes) const {
  View view = *this;
  view.span = first(in_whole_words(bytes));
  return view;
}

std::vector<View> views_before(const Trace& trace, std::size_t step) {
  std::vector<View> views;
  for (const Use& use : trace.operations[step].uses) {
    if (use.before) add_views(step, use, *use.before, views);
  }
  return views;
}

std::vector<View> views_after(const Trace& trace, std::size_t step, bool all) {
  std::vector<View> views;
  for (const Use& use : trace.operations[step].uses) {
    if (use.after && (use.writes || all)) add_views(step, use, *use.after, views);
  }
  return views;
}

Steps ancestors_of(const Trace& trace, const Steps& ends, std::size_t earliest) {
  Steps found;
  Memory wanted;
  std::set<std::size_t> modules;
  for (std::size_t step = ends.back() + 1; step-- > earliest;) {
    const Operation& operation = trace.operations[step];
    if (ends.back() - step > most_distance || found.size() == most_ancestors) break;
    if (!has(ends, step) && !wanted.is_written_by(operation)) continue;
    if (operation.pipeline) modules.insert(operation.pipeline->module);
    if (modules.size() > most_modules) break;
    wanted.go_back_over(operation);
    found.push_back(step);
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<View> inputs_among(const Trace& trace, const Steps& steps) {
  std::map<std::pair<std::uint64_t, const Pipeline*>, std::size_t> runs;
  const auto runs_of = [&](std::size_t step) -> std::size_t& {
    return runs[{trace.operations[step].submission, trace.operations[step].pipeline.get()}];
  };
  for (const std::size_t step : steps) ++runs_of(step);
  std::vector<View> inputs;
  std::map<Span, Snapshot> latest;
  for (const std::size_t step : steps) {
    for (const View& view : views_before(trace, step)) {
      // In a still scene, what makes the input writes the same bytes again.
      if (view.use->kind == UseKind::descriptor && view.use->writes && view.use->is_unchanged() &&
          runs_of(step) == 1)
        continue;
      const auto [known, is_new] = latest.try_emplace(view.span, view.snapshot);
      if (!is_new && trace.difference(known->second, view.snapshot, view.span).bytes() == 0)
        continue;
      known->second = view.snapshot;
      inputs.push_back(view);
    }
  }
  drop_earlier_work(trace, steps, inputs);
  return inputs;
}

Steps chain_between(const Trace& trace, const std::vector<View>& inputs,
                    const std::vector<View>& outputs) {
  const std::size_t start = std::ranges::min(inputs, {}, &View::step).step;
  Steps ends;
  for (const View& output : outputs) ends.push_back(output.step);
  std::ranges::sort(ends);
  Steps chain = ancestors_of(trace, ends, start);
  // Values may be made after the keys are first read.
  std::erase_if(chain, [&](std::size_t step) {
    return std::ranges::any_of(inputs, [&](const View& input) {
      return step < input.step && writes_any(trace.operations[step], {input});
    });
  });
  Memory wanted;
  Memory footprint;
  for (const std::size_t step : std::views::reverse(chain)) {
    wanted.go_back_over(trace.operations[step]);
    for (const Use& use : trace.operations[step].uses) footprint.add(use.reach);
  }
  std::set<std::size_t> last_signatures;
  for (const std::size_t end : ends) last_signatures.insert(trace.operations[end].signature);
  for (std::size_t step = start; step-- > 0;) {
    const Operation& operation = trace.operations[step];
    // What has the signature of its end is the chain's previous run.
    if (operation.submission != trace.operations[start].submission ||
        last_signatures.contains(operation.signature))
      break;
    if (!wanted.is_written_by(operation)) continue;
    const bool is_foreign = std::ranges::any_of(operation.uses, [&](const Use& use) {
      return use.span.bytes() > most_header_bytes && !footprint.overlaps(use.span);
    });
    const bool is_upload =
        operation.kind == OperationKind::copy && !footprint.overlaps(operation.source);
    if (is_foreign || is_upload || !operation.problem.empty() || writes_any(operation, inputs)) {
      // What it wrote is where the chain starts from.
      wanted.remove(operation.target);
      for (const Use& use : operation.uses) wanted.remove(use.writes ? use.span : Span());
      continue;
    }
    wanted.go_back_over(operation);
    chain.insert(chain.begin(), step);
  }
  std::erase_if(chain, [&](std::size_t step) { return trace.operations[step].is_first_clear; });
  return chain;
}

std::vector<Steps> connected_parts(const Trace& trace, const Steps& steps) {
  std::vector<Steps> parts;
  std::set<std::size_t> left(steps.begin(), steps.end());
  while (!left.empty()) {
    const std::size_t end = *left.rbegin();
    std::size_t first = end;
    while (first > 0 && trace.operations[first - 1].submission == trace.operations[end].submission)
      --first;
    Steps part = ancestors_of(trace, {end}, first);
    std::erase_if(part, [&](std::size_t step) {
      const Operation& operation = trace.operations[step];
      return operation.is_dispatch() ? left.erase(step) == 0 : operation.is_first_clear;
    });
    parts.push_back(std::move(part));
  }
  std::ranges::reverse(parts);
  return parts;
}

std::size_t dispatches_in(const Trace& trace, const Steps& steps) {
  return std::ranges::count_if(
      steps, [&](std::size_t step) { return trace.operations[step].is_dispatch(); });
}

}  // namespace gpuprim::capture
