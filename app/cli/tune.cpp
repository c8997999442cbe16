#include "base/stopwatch.hpp"
#include "campaign/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "report/formats.hpp"
#include "tune/profile_writer.hpp"
#include "tune/search.hpp"

namespace gpuprim {
namespace {

bool is_header(const std::string& path) { return lower_case(path).ends_with(".h"); }
bool is_parameters_file(const std::string& path) {
  return is_header(path) || format_for_path(path).name == "json";
}

const Winner* winner_of(const TuningClass& tuned, const Campaign& campaign) {
  const auto found = std::ranges::find(campaign.winners(), case_id(tuned.common()), &Winner::id);
  return found == campaign.winners().end() ? nullptr : &*found;
}

void tune_classes(std::vector<TuningClass> classes, Campaign& campaign, Runner& runner,
                  const Options& options) {
  const double budget_each_s = options.budget_s / static_cast<double>(classes.size());
  std::erase_if(classes,
                [&](const TuningClass& each) { return winner_of(each, campaign) != nullptr; });
  const double budget_s = budget_each_s * static_cast<double>(classes.size());
  const Stopwatch stopwatch;
  ProgressBar progress(classes.size());
  double deadline_s = 0;
  const Search search{.measure =
                          [&](const Group& group, const Method& method) {
                            progress.show(case_id(group.front()));
                            return interrupted() ? std::vector<Result>()
                                                 : runner.measure(group, method);
                          },
                      .seconds_left = [&] { return deadline_s - stopwatch.seconds(); },
                      .target = target_of(runner, options),
                      .bounds = options.sweeps,
                      .method = options.method};
  for (std::size_t index = 0; index < classes.size() && !interrupted(); ++index) {
    // What one class leaves unused goes to the rest.
    const double now_s = stopwatch.seconds();
    deadline_s = now_s + (budget_s - now_s) / static_cast<double>(classes.size() - index);
    std::vector<Result> results;
    const std::optional<Winner> winner = tune(classes[index], search, results);
    campaign.add(results, winner);
    if (!winner && !interrupted())
      log_warning("no candidate ran correctly for " + case_id(classes[index].common()));
    progress.advance();
  }
}

}  // namespace

ExitCode tune_command(const Options& options) {
  const std::vector<TuningClass> classes = classes_of(experiments_from_flags(options));
  std::vector<Group> inputs;
  inputs.reserve(classes.size());
  for (const TuningClass& each : classes) inputs.push_back(each.inputs);
  check_before_running(options, inputs);
  if (options.dry_run) return list_cases(inputs);

  defer_interrupts();
  Runner runner(options.launch);
  require_real_device(runner, "tune");
  Job job;
  job.add(inputs);
  Campaign campaign(options, std::move(job), {{&runner}});
  tune_classes(classes, campaign, runner, options);
  std::vector<TunedCase> tuned;
  for (const TuningClass& each : classes) {
    if (const Winner* winner = winner_of(each, campaign)) tuned.push_back({each.common(), *winner});
  }

  Options outputs = options;
  // With nothing to say, an earlier profile is worth more than an empty one.
  if (tuned.empty()) std::erase_if(outputs.output_paths, is_parameters_file);
  return campaign.finish(campaign.report(), outputs,
                         [&](const std::string& path) -> std::optional<std::string> {
                           if (!is_parameters_file(path)) return std::nullopt;
                           return is_header(path) ? write_header(runner.device(), tuned)
                                                  : write_profile(runner.device(), tuned, path);
                         });
}

}  // namespace gpuprim
