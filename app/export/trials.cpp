#include "export/trials.hpp"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "measure/adapted_plan.hpp"

namespace gpuprim {
namespace {

/// Several of the largest tiles, and a multiple of none. The simulator sorts so many in a second.
constexpr std::uint64_t most_items_on_software = 50'021;
/// For the trials there that are not about the kernels' tiles.
constexpr std::uint64_t few_items = 1'009;
/// Up to here, a case with no count is simulated as it is.
constexpr std::uint64_t most_items_without_count = 1 << 20;

Trial with_count(Trial trial, std::uint64_t count) {
  trial.subject.values["count"] = std::to_string(count);
  return trial;
}

/// An input file has items only up to its count.
std::uint64_t most_valid(const Case& subject) {
  return subject.has("input") ? subject.valid_count() : subject.n();
}

/// One more than the capacity, where there are items for all of it.
std::uint64_t highest_count(const Case& subject) {
  const std::uint64_t most = most_valid(subject);
  return most == subject.n() && most < std::numeric_limits<std::uint32_t>::max() ? most + 1 : most;
}

/// The case itself and, if it has a count, the same at the counts where kernels are likeliest to
/// fail.
void add_whole_case(std::vector<Trial>& trials, const Case& subject, const Target& target) {
  trials.push_back({subject});
  if (!subject.has("count")) return;
  const std::uint64_t most = most_valid(subject);
  for (const std::uint64_t count :
       std::set<std::uint64_t>{0, std::min<std::uint64_t>(most, 1), most, highest_count(subject)}) {
    const Trial other = with_count({subject}, count);
    if (count != subject.valid_count() &&
        (!subject.source->domain.limits_count || target.pinned(other.subject)))
      trials.push_back(other);
  }
}

/// A tier on full buffers that are smaller than its own, as those of most runs are.
Trial on_smaller_buffers(const Case& subject, std::uint64_t capacity, const Device& device,
                         std::uint64_t most_on_software) {
  std::uint64_t items = capacity - capacity / 7;
  if (device.is_software()) items = std::min(items, most_on_software);
  // With too few items, an output of a fixed size may shrink too.
  while (items < capacity && !scales_to(subject, items)) items = std::min(2 * items + 1, capacity);
  const Case smaller = with_capacity(subject, items);
  return with_count({smaller, capacity}, highest_count(smaller));
}

void add_tier(std::vector<Trial>& trials, const Case& subject, std::uint64_t capacity,
              const Device& device) {
  // The simulator often makes a look-back recount, at a cost that grows with the square of the
  // tiles.
  const std::uint64_t most = most_items_on_software / (capacity == subject.n() ? 1 : 3);
  trials.push_back(on_smaller_buffers(subject, capacity, device, most));
  const Trial small = on_smaller_buffers(subject, capacity, device, few_items);
  trials.push_back(with_count(small, 0));
  if (most_valid(subject) != 0) trials.push_back(with_count(small, 1));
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

  Examination examination;
  std::vector<Trial>& trials = examination.trials;
  const bool runs_whole =
      !device.is_simulated || !can_shrink || subject.n() <= most_items_on_software;
  if (runs_whole) add_whole_case(trials, subject, target);
  if (can_shrink) add_tier(trials, counted, subject.n(), device);
  if (!variant.full().stagings.empty()) {
    trials.push_back(can_shrink ? on_smaller_buffers(counted, subject.n(), device, 5 * few_items)
                                : Trial{subject});
    trials.back().is_in_place = true;
  }
  std::set<Kernel> known;
  learn_kernels(known, variant.full());
  for (const Tier& tier : std::span(variant.tiers).first(variant.tiers.size() - 1)) {
    if (learn_kernels(known, tier) || !device.is_software()) {
      add_tier(trials, subject, tier.capacity, device);
    } else {
      trials.push_back(on_smaller_buffers(subject, tier.capacity, device, few_items));
    }
  }

  if (!device.is_simulated) {
    examination.words = "on " + device.name;
    return examination;
  }
  std::uint64_t most = 0;
  for (const Trial& trial : trials) most = std::max(most, trial.subject.n());
  examination.words = "only in the simulator";
  if (most < subject.n()) examination.words += fmt::format(", on up to {} items", most);
  if (borrows_count) examination.words += ", in the form that takes a count";
  return examination;
}

}  // namespace gpuprim
