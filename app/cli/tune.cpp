#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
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

std::vector<TunedCase> tune_classes(const std::vector<TuningClass>& classes, Runner& runner,
                                    const Options& options, std::vector<Result>& results) {
  std::vector<TunedCase> tuned;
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
    deadline_s = now_s + (options.budget_s - now_s) / static_cast<double>(classes.size() - index);
    if (const auto winner = tune(classes[index], search, results)) {
      tuned.push_back({classes[index].common(), *winner});
    } else if (!interrupted()) {
      log_warning("no candidate ran correctly for " + case_id(classes[index].common()));
    }
    progress.advance();
  }
  return tuned;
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
  Report report = start_report(runner);
  const std::vector<TunedCase> tuned = tune_classes(classes, runner, options, report.results);
  for (const TunedCase& each : tuned) report.winners.push_back(each.winner);
  finish_report(report, options);

  Options outputs = options;
  // With nothing to say, an earlier profile is worth more than an empty one.
  if (tuned.empty()) std::erase_if(outputs.output_paths, is_parameters_file);
  publish(report, outputs, [&](const std::string& path) -> std::optional<std::string> {
    if (!is_parameters_file(path)) return std::nullopt;
    return is_header(path) ? write_header(runner.device(), tuned)
                           : write_profile(runner.device(), tuned, path);
  });
  return exit_code_for(report, options);
}

}  // namespace gpuprim
