#include "gate/compare.hpp"

#include <map>
#include <set>

#include "base/errors.hpp"
#include "gate/changes.hpp"
#include "report/sections.hpp"
#include "report/spellings.hpp"

namespace gpuprim {
namespace {

/// Lower is closer.
enum class Kinship : std::uint8_t { same_driver, same_gpu, same_model, unrelated };

Kinship kinship(const Device& one, const Device& other) {
  if (!is_same_model(one, other)) return Kinship::unrelated;
  if (one.uuid != other.uuid) return Kinship::same_model;
  return one.driver == other.driver ? Kinship::same_driver : Kinship::same_gpu;
}

/// For each new result, its partner in the base. Cases pair one by one rather than device by
/// device, because a fleet may give a shard to another GPU of the same model each night.
std::vector<const Result*> partners_in(const Report& base, const Report& latest, bool cross_device,
                                       std::multimap<std::string, const Result*>& unpaired) {
  for (const Result& result : base.results) unpaired.emplace(result.id, &result);
  std::vector<const Result*> partners(latest.results.size());
  for (const Kinship wanted :
       {Kinship::same_driver, Kinship::same_gpu, Kinship::same_model, Kinship::unrelated}) {
    if (wanted == Kinship::unrelated && !cross_device) break;
    for (std::size_t i = 0; i < partners.size(); ++i) {
      const Result& result = latest.results[i];
      auto [at, end] = unpaired.equal_range(result.id);
      for (; at != end && partners[i] == nullptr; ++at) {
        if (kinship(base.device(at->second->device), latest.device(result.device)) != wanted)
          continue;
        partners[i] = at->second;
        unpaired.erase(at);
        break;
      }
    }
  }
  return partners;
}

void require_comparable(const Result& before, const Result& after, const GateRules& rules) {
  if (!rules.inputs_may_differ && before.param("input_hash") != after.param("input_hash")) {
    throw InputError("{}: the input's hash changed from {} to {}, so the times cannot be compared",
                     after.id, before.param("input_hash"), after.param("input_hash"));
  }
  if (before.validated != after.validated) {
    throw InputError(
        "{}: one side ran with --validate and one without, so the times cannot be compared",
        after.id);
  }
}

/// Nothing for a case that ran on neither side.
std::optional<Judgement> judge_case(const Result* before, const Result& after,
                                    const GateRules& rules) {
  const bool passed_before = before != nullptr && before->status == Status::pass;
  if (is_failure(after.status))
    return Judgement{.verdict = Verdict::failed, .message = after.message};
  if (after.status == Status::skipped) {
    if (!passed_before) return std::nullopt;
    return Judgement{.verdict = Verdict::missing, .message = "now skipped: " + after.message};
  }
  if (!passed_before) return Judgement{.verdict = Verdict::added};
  if (!before->timing && after.timing)
    return Judgement{.verdict = Verdict::added, .message = "it has no time in the base"};
  if (!before->timing) return Judgement{.verdict = Verdict::same};
  if (!after.timing && after.has_flaked())
    return Judgement{.verdict = Verdict::inconclusive, .message = "it has no time, as it flaked"};
  if (!after.timing) return Judgement{.verdict = Verdict::missing, .message = "it now has no time"};
  require_comparable(*before, after, rules);
  return judge(*before->timing, *after.timing, rules.margins);
}

/// What the results show but the id does not, as `auto` chose it.
void note_changed_choices(Names& notes, const Result& before, const Result& after) {
  Params old_values;
  Params new_values;
  for (const auto& [name, value] : after.params) {
    if (!before.params.contains(name) || before.param(name) == value) continue;
    old_values[name] = before.param(name);
    new_values[name] = value;
  }
  if (old_values.empty()) return;
  notes.push_back(fmt::format("{} ran with {}, and now with {}.", after.id, params_text(old_values),
                              params_text(new_values)));
}

/// A side that lacks cases would let any change in them pass.
Names gaps_in(const Report& base, const Report& latest) {
  Names gaps;
  for (const auto& [name, side] : {std::pair("the base", &base), {"the new side", &latest}}) {
    if (side->interrupted) gaps.push_back(fmt::format("{} was interrupted", name));
    if (side->stopped_early) gaps.push_back(fmt::format("{} stopped at its first failure", name));
    if (side->results.empty() && !side->is_one_shard())
      gaps.push_back(fmt::format("{} has no cases", name));
    if (side->is_all_skipped()) gaps.push_back(fmt::format("every case of {} was skipped", name));
    if (!side->missing_shards.empty())
      gaps.push_back(fmt::format("{} lacks shard {}", name, join(side->missing_shards)));
  }
  const auto has_times = [](const Report& side) {
    return std::ranges::any_of(side.results,
                               [](const Result& result) { return result.timing.has_value(); });
  };
  if (base.count(Status::pass) != 0 && !has_times(base) && has_times(latest))
    gaps.emplace_back("the base has no times, as `check` and `--sanitize` take none");
  return gaps;
}

}  // namespace

Report compare(Report base, Report latest, const GateRules& rules) {
  Spellings spellings;
  spellings.unify(latest);
  spellings.unify(base);
  std::multimap<std::string, const Result*> unpaired;
  const std::vector<const Result*> partners =
      partners_in(base, latest, rules.cross_device, unpaired);
  std::vector<Judgement> judgements;
  Names changes;
  Names choices;
  note_change(changes, "gpuprim", base.tool.version, latest.tool.version);
  if (!base.tool.commit.empty() && !latest.tool.commit.empty())
    note_change(changes, "gpuprim's commit", base.tool.commit, latest.tool.commit);
  note_label_changes(changes, base.labels(), latest.labels());
  for (std::size_t i = 0; i < partners.size(); ++i) {
    const Result& after = latest.results[i];
    if (auto judgement = judge_case(partners[i], after, rules)) {
      judgement->id = after.id;
      judgement->device = after.device;
      judgements.push_back(*judgement);
    }
    if (partners[i] == nullptr) continue;
    const Device& old_device = base.device(partners[i]->device);
    const Device& new_device = latest.device(after.device);
    note_change(changes, "The device", old_device.name, new_device.name);
    note_change(changes, "The driver", old_device.driver, new_device.driver);
    note_change(changes, "The queue", old_device.queue, new_device.queue);
    if (after.timing && partners[i]->timing) note_changed_choices(choices, *partners[i], after);
  }

  for (const auto& [id, before] : unpaired) {
    if (before->status != Status::pass) continue;
    const Device& device = base.device(before->device);
    const auto partner = std::ranges::min_element(
        latest.devices, {}, [&](const Device& each) { return kinship(device, each); });
    const bool has_partner =
        partner != latest.devices.end() && (rules.cross_device || is_same_model(device, *partner));
    judgements.push_back(
        {.id = id,
         .device = has_partner ? partner->key : before->device,
         .verdict = Verdict::missing,
         .message =
             has_partner
                 ? fmt::format("it passed on {}, and has no new result", device.name)
                 : fmt::format("no new device matches {}; --cross-device pairs different GPUs",
                               device.name)});
  }
  if (std::ranges::any_of(judgements,
                          [](const Judgement& each) { return each.ratio && !each.bounds; })) {
    changes.push_back(fmt::format(
        "With under {0} processes a side there are no bounds, and only a change of over {1:.0f}% "
        "is certain. "
        "For a finer gate, measure both sides with --repeat {0} or more, or use `gpuprim ab`.",
        least_processes_for_bounds,
        100 * std::max(rules.margins.threshold, least_threshold_without_bounds)));
  }
  changes.insert(changes.end(), choices.begin(), choices.end());
  latest.gaps = gaps_in(base, latest);
  latest.comparisons = std::move(judgements);
  latest.changes = std::move(changes);
  return latest;
}

void excuse_verdicts(Report& report, const CaseList& expected) {
  std::map<std::pair<std::string, std::string>, const Result*> results;
  for (Result& result : report.results) {
    Excuses excuses = result.excuses();
    excuses.add(expected.excuses_for(result.id));
    result.excuse(excuses);
    results[{result.device, result.id}] = &result;
  }
  std::set<std::string> slower;
  std::set<std::string> not_slower;
  for (Judgement& judgement : *report.comparisons) {
    const Result* after = results[{judgement.device, judgement.id}];
    judgement.expected_to_fail =
        is_excused(judgement.verdict, after,
                   after != nullptr ? after->excuses() : expected.excuses_for(judgement.id));
    if (judgement.expected_to_fail && judgement.ratio && judgement.verdict != Verdict::inconclusive)
      (judgement.verdict == Verdict::slower ? slower : not_slower).insert(judgement.id);
  }
  for (Result& result : report.results) {
    if (result.status != Status::pass) continue;
    if (not_slower.contains(result.id)) result.expected_to_fail = true;
    if (slower.contains(result.id)) result.expected_to_fail = false;
  }
}

}  // namespace gpuprim
