#include "cli/job.hpp"

#include <fmt/chrono.h>

#include <random>

#include "data/input_file.hpp"
#include "os/files.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

Params values_of(const Sweeps& sweeps) {
  Params values;
  for (const auto& [name, sweep] : sweeps) values[name] = join(sweep.values, ",");
  return values;
}

/// All but the cases that would make two parts' results unlike those of one run. `--exclude` is not
/// among them, so that a case which hangs the machine can be left out.
std::string settings_of(const Options& options, const Job& job) {
  const Setup& setup = options.launch.setup;
  const Method& method = options.method;
  Names parts{fmt::format("{} {} {} {} {} {} {} {}", method.portable, method.samples.value_or(0),
                          method.max_time_s, options.repeat.value_or(0), method.require_repeatable,
                          setup.validate, setup.sanitize, shard_text(options.selection.shard)),
              setup.profile.empty() ? "" : read_file(setup.profile),
              setup.kernel_dir,
              params_text(setup.compilers),
              params_text(values_of(options.sweeps)),
              join(options.selection.filters),
              join(job.inputs)};
  for (const SideOptions& side : options.sides)
    parts.push_back(side.executable + params_text(side.environment) +
                    params_text(values_of(side.sweeps)));
  return content_hash(join(parts, "\n"));
}

}  // namespace

std::string utc_time(int hours_from_now) {
  using namespace std::chrono;
  const auto time = system_clock::now() + hours(hours_from_now);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(time)),
                     duration_cast<milliseconds>(time.time_since_epoch()).count() % 1000);
}

void Job::add(const std::vector<Group>& groups, const Naming& id_of) {
  for (const Group& group : groups) {
    for (const Case& subject : group) {
      ids.push_back(id_of(subject));
      add_distinct(inputs, subject.data_hash());
    }
  }
}

Run start_run(const Options& options, const Job& job) {
  std::random_device random;
  Run run{.id = fmt::format("{:08x}{:08x}", random(), random()),
          .started = utc_time(),
          .host = host_name(),
          .command = options.command_line,
          .labels = options.labels,
          .shard = options.selection.shard,
          .job = content_hash(options.command_name + "\n" + join(job.ids, "\n")),
          .settings = settings_of(options, job)};
  if (options.command_name != "ab") return run;
  for (const auto& [key, side] : {std::pair("a", options.sides[0]), {"b", options.sides[1]}})
    run.sides[key] = {side.executable, side.environment, values_of(side.sweeps)};
  return run;
}

}  // namespace gpuprim
