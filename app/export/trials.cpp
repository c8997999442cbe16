#include "export/trials.hpp"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "measure/adapted_plan.hpp"

namespace gpuprim {
namespace {

/// Several of the largest tiles, and a multiple of none. The simulator sorts so many in a second.
constexpr std::uint64_t most_items_on_software = 50'021;
/// Up to here, a case with no count is simulated as it is.
constexpr std::uint64_t most_items_without_count = 1 << 20;

/// The trial itself and, if it has a count, the same at the counts where kernels are likeliest to
/// fail.
void add_counts(std::vector<Trial>& trials, const Trial& trial, const Target& target) {
  trials.push_back(trial);
  const Case& subject = trial.subject;
  if (!subject.has("count")) return;
  const std::uint64_t most = subject.has("input") ? subject.valid_count() : subject.n();
  std::set<std::uint64_t> counts{0, std::min<std::uint64_t>(most, 1), most};
  if (most == subject.n() && most < std::numeric_limits<std::uint32_t>::max())
    counts.insert(most + 1);
  // A count that is clamped to the capacity takes the same paths as the capacity itself.
  if (trial.planned_n && counts.contains(most + 1) && subject.valid_count() == most)
    trials.pop_back();
  for (const std::uint64_t count : counts) {
    if (count == subject.valid_count()) continue;
    Trial other = trial;
    other.subject.values["count"] = std::to_string(count);
    if (!subject.source->domain.limits_count || target.pinned(other.subject))
      trials.push_back(other);
  }
}

/// The tier on buffers that are smaller than its own, as most of its runs have.
Trial on_smaller_buffers(Case subject, std::uint64_t capacity, const Device& device) {
  std::uint64_t items = capacity - capacity / 7;
  if (device.is_software()) items = std::min(items, most_items_on_software);
  if (!subject.has("input")) subject.values["count"] = subject.values.at("n");
  return {with_capacity(subject, scales_to(subject, items) ? items : capacity), capacity};
}

/// Returns whether the tier has a kernel that was not yet known.
bool learn_kernels(std::set<Kernel>& known, const Tier& tier) {
  const std::size_t before = known.size();
  for (const Step& step : tier.plan.steps) known.insert(step.kernel);
  return known.size() > before;
}

}  // namespace

std::string Trial::remark() const {
  return (planned_n ? fmt::format("/planned-for={}", *planned_n) : "") +
         (is_in_place ? "/in-place" : "");
}

Examination examination_of(const Case& subject, const Variant& variant, const Target& target) {
  const Device& device = variant.device;
  Case counted = subject;
  counted.values.emplace("count", subject.values.at("n"));
  const bool borrows_count = device.is_simulated && !subject.has("count") &&
                             subject.n() > most_items_without_count && takes_any_capacity(counted);
  const bool can_shrink = takes_any_capacity(subject) || borrows_count;

  Examination trials;
  const bool runs_whole =
      !device.is_simulated || !can_shrink || subject.n() <= most_items_on_software;
  if (runs_whole) add_counts(trials.all, {subject}, target);
  if (can_shrink) add_counts(trials.all, on_smaller_buffers(counted, subject.n(), device), target);
  if (!variant.full().stagings.empty()) {
    trials.all.push_back(can_shrink ? on_smaller_buffers(counted, subject.n(), device)
                                    : Trial{subject});
    trials.all.back().is_in_place = true;
  }
  std::set<Kernel> known;
  learn_kernels(known, variant.full());
  for (const Tier& tier : std::span(variant.tiers).first(variant.tiers.size() - 1)) {
    const Trial trial = on_smaller_buffers(subject, tier.capacity, device);
    if (learn_kernels(known, tier) || !device.is_software()) {
      add_counts(trials.all, trial, target);
    } else {
      trials.all.push_back(trial);
    }
  }

  if (!device.is_simulated) {
    trials.words = "on " + device.name;
    return trials;
  }
  std::uint64_t most = 0;
  for (const Trial& trial : trials.all) most = std::max(most, trial.subject.n());
  trials.words = "only in the simulator";
  if (most < subject.n()) trials.words += fmt::format(", on up to {} items", most);
  if (borrows_count) trials.words += ", in the form that takes a count";
  return trials;
}

}  // namespace gpuprim
