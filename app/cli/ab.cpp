#include <set>

#include "base/errors.hpp"
#include "campaign/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t default_processes = 10;

/// The id that a case has on both sides.
std::string paired_id(Case subject, const Options& options) {
  for (const SideOptions& side : options.sides) {
    for (const auto& sweep : side.sweeps) subject.values.erase(sweep.first);
  }
  const bool sets_n = !subject.has("n");
  subject.values.emplace("n", "0");
  return sets_n ? replaced(case_id(subject), "/n=0", "") : case_id(subject);
}

class Side {
 public:
  Side(std::string key, const SideOptions& own, ExperimentSet set, const Options& options, Job& job)
      : key_(std::move(key)), launch_(options.launch) {
    launch_.executable = own.executable;
    launch_.environment = own.environment;
    for (const auto& [name, sweep] : own.sweeps) set.overrides[name] = sweep;
    groups_ = select_groups(expand(set));
    std::set<std::string> ids;
    for (Group& group : groups_) {
      for (const Case& subject : group) {
        const std::string& id = paired_ids_[case_id(subject)] = paired_id(subject, options);
        if (!ids.insert(id).second) {
          throw InputError(
              "side {} has several cases for {}; give an axis that is set one value on each side",
              key_, id);
        }
      }
    }
    job.add(groups_, naming());
    groups_ = select_cases(groups_, options.selection, naming());
  }

  const std::vector<Group>& groups() const { return groups_; }
  const Device& device() const { return runner_->device(); }
  Venue venue() { return {&*runner_, key_, naming()}; }

  void open() {
    try {
      at_place("side " + key_, [&] { runner_.emplace(launch_); });
    } catch (const NoDevice& error) {
      throw NoDevice("side {}: {}", key_, error.what());
    }
    runner_->retire_worker();
  }

  void measure_in_fresh_process(Campaign& campaign, const Method& method, ProgressBar& progress,
                                std::uint32_t round) {
    for (const Group& group : groups_) campaign.measure(venue(), group, method, progress, round);
    runner_->retire_worker();
  }

  /// Its part of the report of both sides.
  Report part_of(Report both) const {
    both.tool = runner_->worker_tool();
    both.interrupted = false;
    std::erase_if(both.devices, [&](const Device& device) { return device.key != key_; });
    std::erase_if(both.results, [&](const Result& result) { return result.device != key_; });
    return both;
  }

 private:
  Naming naming() const {
    return [this](const Case& subject) { return paired_ids_.at(case_id(subject)); };
  }

  std::string key_;
  Launch launch_;
  std::vector<Group> groups_;
  std::map<std::string, std::string> paired_ids_;
  std::optional<Runner> runner_;
};

void interleave(Campaign& campaign, Side& a, Side& b, const Options& options) {
  Method method = options.method;
  method.depth = Method::Depth::time;
  const std::uint32_t rounds = options.repeat.value_or(default_processes);
  ProgressBar progress(rounds * (case_count(a.groups()) + case_count(b.groups())));
  for (std::uint32_t round = 0; round < rounds && !interrupted(); ++round) {
    // A B, B A: neither side always runs on the warmer device.
    (round % 2 == 0 ? a : b).measure_in_fresh_process(campaign, method, progress, round);
    (round % 2 == 0 ? b : a).measure_in_fresh_process(campaign, method, progress, round);
  }
}

/// All that a side sets but for the variables that pick a driver, which only matter if they did.
auto settings_of(const SideOptions& side) {
  Params environment = side.environment;
  std::erase_if(environment, [](const auto& variable) {
    return has(Names{"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES",
                     "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE", "LD_LIBRARY_PATH"},
               variable.first);
  });
  std::map<std::string, Names> set;
  for (const auto& [name, sweep] : side.sweeps) set[name] = sweep.values;
  return std::tuple(canonical_path(side.executable.empty() ? own_executable() : side.executable),
                    environment, set);
}

bool are_alike(const Side& a, const Side& b, const Options& options) {
  const auto driver_of = [](const Device& device) {
    return std::tie(device.name, device.uuid, device.driver, device.driver_build);
  };
  return driver_of(a.device()) == driver_of(b.device()) &&
         settings_of(options.sides[0]) == settings_of(options.sides[1]);
}

}  // namespace

ExitCode ab_command(const Options& options) {
  const ExperimentSet set = experiments_from_file(options);
  Job job{set.name};
  Side a("a", options.sides[0], set, options, job);
  Side b("b", options.sides[1], set, options, job);
  for (const Side* side : {&a, &b}) check_before_running(options, side->groups());
  if (options.dry_run) {
    list_cases(a.groups());
    return list_cases(b.groups());
  }

  defer_interrupts();
  a.open();
  b.open();
  if (!options.gate.cross_device && !is_same_model(a.device(), b.device())) {
    throw InputError("side a runs on {} and side b on {}; add --cross-device to compare them",
                     a.device().name, b.device().name);
  }
  Campaign campaign(options, std::move(job), {a.venue(), b.venue()});
  const bool has_twins = are_alike(a, b, options);
  const std::string twins = fmt::format(
      "both sides report the same driver ({}) and have the same settings, so this may compare it "
      "with itself",
      a.device().driver);
  if (has_twins) log_warning(twins);
  interleave(campaign, a, b, options);

  GateRules rules = options.gate;
  rules.inputs_may_differ = std::ranges::any_of(
      options.sides, [](const SideOptions& side) { return !side.sweeps.empty(); });
  Report report = campaign.report();
  Report judged = compare(a.part_of(report), b.part_of(report), rules);
  report.comparisons = std::move(judged.comparisons);
  report.changes = std::move(judged.changes);
  if (!report.interrupted) report.gaps = std::move(judged.gaps);
  excuse_verdicts(report, options.expect_fail);
  if (has_twins) report.warnings.push_back(twins);
  return campaign.finish(report, options);
}

}  // namespace gpuprim
