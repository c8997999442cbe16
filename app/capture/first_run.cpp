#include "capture/first_run.hpp"

namespace gpuprim::capture {
namespace {

bool has_same_parameters(const Trace& trace, const Operation& one, const Operation& other) {
  for (std::size_t i = 0; i < one.uses.size(); ++i) {
    const Use& own = one.uses[i];
    const Use& theirs = other.uses[i];
    if (own.declared == nullptr || own.writes || own.span.bytes() > 1024 || !own.before ||
        !theirs.before)
      continue;
    if (trace.words(*own.before, own.span) != trace.words(*theirs.before, theirs.span))
      return false;
  }
  return true;
}

/// A pass that finds the answer there already is no new run, since it has other parameters.
bool starts_again(const Trace& trace, const Operation& start, const Operation& end,
                  const Operation& next) {
  if (next.pipeline != start.pipeline) return false;
  return (start.submission == end.submission && next.submission != end.submission) ||
         (next.signature == start.signature && has_same_parameters(trace, start, next));
}

/// What another dispatch of the same pipeline leaves in that place.
std::optional<View> same_place_at(const Trace& trace, const View& output, std::size_t step) {
  for (const View& view : views_after(trace, step, true)) {
    if (view.use->place == output.use->place && view.use->kind == output.use->kind &&
        view.span.begin - view.use->span.begin == output.span.begin - output.use->span.begin)
      return view.cut_to(output.span.bytes());
  }
  return std::nullopt;
}

bool is_same_answer(ArrayCache& cache, const View& one, const View& other,
                    const Expected& expected) {
  if (one.room < other.span.bytes()) return false;
  const auto items_in = [&](const View& view) {
    return cache.items_of(view, expected.low.type(), expected.low.size());
  };
  const Array answer = items_in(one);
  return starts_with(answer, items_in(other)) || !judge(expected, answer);
}

}  // namespace

void go_to_first_run(ArrayCache& cache, Match& match, const std::string& port,
                     const Expected& expected) {
  const Trace& trace = cache.trace();
  const std::vector<Operation>& all = trace.operations;
  const std::size_t start = match.inputs.at("input").step;
  View& output = match.outputs.at(port);
  const std::size_t end = output.step;
  std::optional<View> last_end;
  for (std::size_t step = start; step <= end; ++step) {
    if (last_end && starts_again(trace, all[start], all[last_end->step], all[step]) &&
        is_same_answer(cache, *last_end, output, expected)) {
      output = *last_end;
      break;
    }
    if (all[step].pipeline != all[end].pipeline) continue;
    if (const auto view = same_place_at(trace, output, step)) last_end = view;
  }
  // What only reads the answer through an address comes after the end.
  for (std::size_t step = output.step; !output.use->writes && step-- > start;) {
    for (const View& view : views_after(trace, step)) {
      if (view.span.begin == output.span.begin) output = view.cut_to(output.span.bytes());
    }
  }
}

}  // namespace gpuprim::capture
