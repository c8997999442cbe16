#include <set>

#include "base/errors.hpp"
#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"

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
  Side(std::string key, const SideOptions& own, ExperimentSet set, const Options& options)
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
    groups_ = select_cases(groups_, options.selection,
                           [&](const Case& subject) { return paired_ids_.at(case_id(subject)); });
  }

  const std::vector<Group>& groups() const { return groups_; }
  Runner& runner() { return *runner_; }

  void open() {
    runner_ = std::make_unique<Runner>(launch_);
    runner_->retire_worker();
  }

  void measure_in_fresh_process(const Method& method, ProgressBar& progress) {
    const std::size_t earlier = results_.size();
    measure_groups(*runner_, groups_, method, progress, results_);
    runner_->retire_worker();
    // A case that did not pass has no time to refine, and might cost a timeout each round.
    std::set<std::string> settled;
    for (std::size_t i = earlier; i < results_.size(); ++i) {
      if (results_[i].status != Status::pass) settled.insert(results_[i].id);
    }
    for (Group& group : groups_)
      std::erase_if(group, [&](const Case& each) { return settled.contains(case_id(each)); });
    std::erase_if(groups_, [](const Group& group) { return group.empty(); });
  }

  Report report(const Options& options) const {
    Report report{.tool_version = runner_->worker_version(),
                  .devices = {runner_->device()},
                  .results = combine_by_id(results_)};
    report.devices.front().key = key_;
    for (Result& result : report.results) {
      result.device = key_;
      result.id = paired_ids_.contains(result.id) ? paired_ids_.at(result.id) : result.id;
    }
    finish_report(report, options);
    return report;
  }

 private:
  std::string key_;
  Launch launch_;
  std::vector<Group> groups_;
  std::map<std::string, std::string> paired_ids_;
  std::unique_ptr<Runner> runner_;
  std::vector<Result> results_;
};

void interleave(Side& a, Side& b, const Options& options) {
  Method method = options.method;
  method.depth = Method::Depth::time;
  const std::uint32_t rounds = options.repeat.value_or(default_processes);
  ProgressBar progress(rounds * (case_count(a.groups()) + case_count(b.groups())));
  for (std::uint32_t round = 0; round < rounds && !interrupted(); ++round) {
    // A B, B A: neither side always runs on the warmer device.
    (round % 2 == 0 ? a : b).measure_in_fresh_process(method, progress);
    (round % 2 == 0 ? b : a).measure_in_fresh_process(method, progress);
  }
}

}  // namespace

ExitCode ab_command(const Options& options) {
  const ExperimentSet set = experiments_from_file(options);
  Side a("a", options.sides[0], set, options);
  Side b("b", options.sides[1], set, options);
  for (const Side* side : {&a, &b}) check_before_running(options, side->groups());
  if (options.dry_run) {
    list_cases(a.groups());
    return list_cases(b.groups());
  }

  defer_interrupts();
  a.open();
  b.open();
  if (!options.gate.cross_device && !is_same_model(a.runner().device(), b.runner().device())) {
    throw InputError("side a runs on {} and side b on {}; add --cross-device to compare them",
                     a.runner().device().name, b.runner().device().name);
  }
  start_report(b.runner());
  interleave(a, b, options);

  GateRules rules = options.gate;
  rules.inputs_may_differ = std::ranges::any_of(
      options.sides, [](const SideOptions& side) { return !side.sweeps.empty(); });
  const Report base = a.report(options);
  Report report = compare(base, b.report(options), rules);
  report.name = set.name;
  report.devices.insert(report.devices.begin(), base.devices.front());
  report.results.insert(report.results.begin(), base.results.begin(), base.results.end());
  publish(report, options);
  return exit_code_for(report, options);
}

}  // namespace gpuprim
