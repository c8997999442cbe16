#include "check/subgroup_survey.hpp"

#include <limits>

#include "primitives/chain.hpp"
#include "primitives/common/values.hpp"
#include "report/size_outcomes.hpp"

namespace gpuprim {

std::vector<Case> hard_cases_for(const Case& timed, const std::set<std::string>& fixed) {
  const Primitive& primitive = *timed.primitive;
  std::vector<Params> variations{{{"n", "30011"}, {"distribution", "few-unique"}},
                                 {{"n", "20011"}, {"distribution", "uniform"}},
                                 {{"n", "4099"}, {"distribution", "extremes"}}};
  for (const Axis* axis : primitive.axes) {
    if (axis->hardest_value.empty() || is_opt_in(primitive, *axis)) continue;
    for (Params& variation : variations) variation[axis->name] = axis->hardest_value;
  }
  // The trial with which some libraries guess the size. Many wrong sizes pass it.
  variations.push_back({{"n", "8192"}, {"distribution", "reversed"}, {"type", "f32"}});
  const Domain& domain = timed.source->domain;
  const auto is_supported = [&](const std::string& axis, const std::string& value) {
    return !has(domain.open_axes, axis) && domain.allows(axis, value);
  };
  std::vector<Case> cases;
  for (const Params& variation : variations) {
    Case& subject = cases.emplace_back(timed);
    subject.values.erase("input");
    subject.values.erase("count");
    subject.values.emplace("seed", "1");
    subject.input_hash.clear();
    for (const auto& [name, value] : variation) {
      const bool is_data = name == "n" || name == "distribution";
      const bool is_free =
          is_supported(name, value) && primitive.has_axis(name) && !fixed.contains(name);
      if (is_data || is_free) subject.values[name] = value;
    }
    if (!settles(subject)) subject.values["type"] = timed.values.at("type");
  }
  return cases;
}

SubgroupAdvice advise(const std::vector<Result>& results) {
  SubgroupAdvice advice;
  std::map<std::string, std::pair<bool, double>> best;
  for (const auto& [key, outcome] : outcomes_by_size(results)) {
    if (outcome.status != Status::pass) continue;
    const auto& [primitive, size] = key;
    advice.largest_correct[primitive] = size;
    advice.largest_correct_mode[primitive] = outcome.mode;
    const std::pair cost(outcome.mode != "native", outcome.times_us.empty()
                                                       ? std::numeric_limits<double>::infinity()
                                                       : geometric_mean(outcome.times_us));
    if (!best.contains(primitive) || cost < best[primitive]) {
      best[primitive] = cost;
      advice.recommended[primitive] = size;
      advice.recommended_mode[primitive] = outcome.mode;
    }
  }
  return advice;
}

}  // namespace gpuprim
