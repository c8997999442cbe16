#include "measure/second_input.hpp"

#include "experiment/axes.hpp"

namespace gpuprim {
namespace {

void generate_with(Case& subject, const std::string& distribution) {
  subject.values.erase("input");
  subject.values["distribution"] = distribution;
  subject.values["seed"] = std::to_string((subject.has("seed") ? subject.number("seed") : 1) + 1);
}

/// A benchmark's shaders may be meant for its kind of data alone, so the second input keeps to the
/// range of the first. Data that is in order, or all alike, gives way to uniform data, on which a
/// sort in place cannot pass by doing nothing.
std::string distribution_beside(const Case& subject) {
  const std::string& first = subject.values.at("distribution");
  const Names within_uniform{"sorted", "reversed", "constant", "identity", "lone"};
  return has(within_uniform, split(first, ':').front()) ? "uniform" : first;
}

}  // namespace

Case second_case_of(const Case& subject, const Method& method) {
  const bool is_check = method.depth == Method::Depth::correctness;
  Case second = subject;
  if (rounds(subject)) {
    // The bounds of a float sum cannot see a dropped tile, so it also runs where it must be exact.
    generate_with(second, "sparse");
    for (const Axis& axis : all_axes()) {
      if (second.has(axis.name) && !axis.sparse_value.empty())
        second.values[axis.name] = axis.sparse_value;
    }
  } else if (is_check) {
    generate_with(second, "uniform");
  } else if (!subject.has("input")) {
    generate_with(second, distribution_beside(subject));
  }
  // A library call has its count built in.
  if (is_check && subject.has("count") && !subject.is("backend", "cub") &&
      !subject.source->domain.limits_count) {
    second.values["count"] =
        std::to_string((subject.valid_count() + subject.n() / 2 + 1) % (subject.n() + 1));
  }
  return second;
}

std::string second_input_text(const Dataset& second) {
  const Case& subject = second.subject();
  std::string text = subject.has("input")
                         ? "items drawn at random from " + subject.values.at("input")
                         : case_id(subject);
  for (const std::string& change : second.workload().changes()) text += ", with " + change;
  return "its second input (" + text + ")";
}

}  // namespace gpuprim
