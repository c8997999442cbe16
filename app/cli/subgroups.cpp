#include "base/errors.hpp"
#include "campaign/campaign.hpp"
#include "check/subgroup_survey.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "plan/shape.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

/// Enough for a wrong size that fails only now and then.
constexpr std::uint32_t rounds_on_gpu = 20;
constexpr std::uint32_t rounds_on_software = 2;

bool is_simulated(const Case& subject) { return subject.is("backend", "simulator"); }

ExperimentSet timed_experiments(const Options& options, bool on_software) {
  Names surveyed;
  for (const Primitive& primitive : all_primitives()) {
    if (primitive.scrutiny.is_surveyed) surveyed.push_back(primitive.name);
  }
  ExperimentSet set = experiments_from_flags(options, surveyed);
  set.defaults["subgroup"] = {parse_axis_list(*find_axis("subgroup"), "all")};
  // Emulated sizes would take a software device minutes at the usual size.
  if (on_software) set.defaults["n"] = {{"30000"}};
  return set;
}

/// A user's shader is never emulated, so a size that the device lacks goes to the simulator.
std::vector<Case> at_real_sizes(std::vector<Case> cases, const Device& device) {
  std::vector<Case> real;
  for (Case& subject : cases) {
    const std::vector<std::uint32_t> sizes = subject.source->sizes_to_simulate();
    if (!sizes.empty() && subject.chosen("subgroup") &&
        !runs_natively(device, subject.number("subgroup"))) {
      if (!has(sizes, subject.number("subgroup"))) continue;
      subject.values["backend"] = "simulator";
    }
    real.push_back(std::move(subject));
  }
  return real;
}

/// The untimed cases that best expose a wrong size, for each of `surveyed`.
std::vector<Group> hard_cases_beside(const std::vector<Group>& surveyed,
                                     const std::vector<Case>& timed_cases, const Options& options) {
  std::set<std::string> fixed;
  for (const auto& sweep : options.sweeps) fixed.insert(sweep.first);
  std::map<std::string, Case> hard_by_id;
  for (const Group& group : surveyed) {
    for (const Case& subject : group) {
      for (const Case& hard : hard_cases_for(subject, fixed))
        hard_by_id.emplace(case_id(hard), hard);
    }
  }
  for (const Case& subject : timed_cases) hard_by_id.erase(case_id(subject));
  std::vector<Case> hard_cases;
  hard_cases.reserve(hard_by_id.size());
  for (const auto& entry : hard_by_id) hard_cases.push_back(entry.second);
  return select_groups(hard_cases);
}

}  // namespace

ExitCode subgroups_command(const Options& options) {
  check_before_running(options, {expand(timed_experiments(options, false))});
  defer_interrupts();
  Runner runner(options.launch);
  const bool on_software = runner.device().is_software();
  const std::vector<Case> surveyed =
      at_real_sizes(expand(timed_experiments(options, on_software)), runner.device());
  std::vector<Case> timed_cases = surveyed;
  std::erase_if(timed_cases, is_simulated);
  const std::vector<Group> timed = select_groups(timed_cases, options.selection);
  const std::vector<Group> hard =
      hard_cases_beside(select_groups(surveyed, options.selection), timed_cases, options);
  if (options.dry_run) {
    list_cases(hard);
    return list_cases(timed);
  }

  Job job;
  job.add(hard_cases_beside(select_groups(surveyed), timed_cases, options));
  job.add(select_groups(timed_cases));
  Campaign campaign(options, std::move(job), {{&runner}});
  {
    ProgressBar progress(case_count(hard) + case_count(timed));
    const Method correctness{.depth = Method::Depth::correctness,
                             .samples = options.method.samples.value_or(
                                 on_software ? rounds_on_software : rounds_on_gpu),
                             .require_repeatable = options.method.require_repeatable};
    Method brief = correctness;
    brief.samples = options.method.samples;
    for (const Group& group : hard) {
      Group in_simulator;
      Group on_device;
      std::ranges::partition_copy(group, std::back_inserter(in_simulator),
                                  std::back_inserter(on_device), is_simulated);
      if (!on_device.empty()) campaign.measure({&runner}, on_device, correctness, progress);
      if (!in_simulator.empty()) campaign.measure({&runner}, in_simulator, brief, progress);
    }
    Method timing = options.method;
    timing.depth = Method::Depth::time;
    timing.max_time_s /= 8;  // sizes differ by factors, not by percents
    for (const Group& group : timed) campaign.measure({&runner}, group, timing, progress);
  }
  Report report = campaign.report();
  report.subgroups = advise(report.results);
  for (Result& result : report.results) {
    // That a user's shader fails at a size that the device lacks is a finding, not a fault.
    if (is_failure(result.status) && result.param("backend") == "simulator")
      result.excuse({.is_for_all = true});
  }
  return campaign.finish(report, options);
}

}  // namespace gpuprim
