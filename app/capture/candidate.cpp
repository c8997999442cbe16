#include "capture/candidate.hpp"

#include "experiment/expand.hpp"
#include "planner/workload.hpp"

namespace gpuprim::capture {
namespace {

std::vector<Params> with_each(const std::vector<Params>& settings, const std::string& axis,
                              const Names& values) {
  std::vector<Params> all;
  for (const Params& setting : settings) {
    for (const std::string& value : values) all.emplace_back(setting)[axis] = value;
  }
  return all;
}

}  // namespace

Candidate::Candidate(const std::string& name) : base(expand({.experiments = {{{name}}}}).front()) {
  for (const Axis* axis : primitive().axes) {
    const bool is_number = axis->kind == Axis::Kind::number;
    if (axis->reach != Axis::Reach::ordinary) {
      if (is_number && axis->reach == Axis::Reach::layout) length = axis;
      if (axis->implied_value != nullptr) sum_type = axis;
    } else if (axis->implied_by_bindings != nullptr) {
      cargo = axis;
      base.values[axis->name] = axis->choices.front();
    } else if (is_number) {
      (is_read_from_buffer(base, axis->name) ? threshold : results) = axis;
    } else if (axis->unset_value != nullptr && axis->unset_value(base) == "0:32") {
      bit_range = axis;
    } else if (axis != &type_axis() && !axis->choices.empty()) {
      const auto& own = primitive().choices;
      settings = with_each(settings, axis->name,
                           own.contains(axis->name) ? own.at(axis->name) : axis->choices);
    }
  }
}

std::vector<Candidate> candidates_among(const Names& primitives) {
  std::vector<Candidate> all;
  for (const std::string& name : primitives) {
    Candidate candidate(name);
    // Any program copies. What takes only some items is a special case of what takes all.
    if (!candidate.primitive().is_identity && !candidate.primitive().check_input)
      all.push_back(std::move(candidate));
  }
  std::ranges::stable_partition(
      all, [](const Candidate& each) { return keeps_size(each.primitive().yield); });
  return all;
}

Params meaning_of(const Case& subject) {
  Params meaning{{"type", subject.values.at("type")}};
  for (const Axis* axis : subject.primitive->axes) {
    if (subject.has(axis->name)) meaning[axis->name] = subject.values.at(axis->name);
  }
  return meaning;
}

}  // namespace gpuprim::capture
