#include "campaign/job.hpp"

#include <fmt/chrono.h>

#include <filesystem>
#include <random>

#include "base/errors.hpp"
#include "data/document.hpp"
#include "data/input_file.hpp"
#include "manifest/sources.hpp"
#include "os/files.hpp"
#include "report/sections.hpp"
#include "shaders/compiler.hpp"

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

/// A file that cannot be read gets the reason in place of a hash. Whatever needs it will fail.
Params hashes_of(const Names& paths) {
  Params hashes;
  for (const std::string& path : paths) {
    // A pipe can be read only once, which is for the worker to do.
    if (std::error_code missing; std::filesystem::is_other(path, missing)) continue;
    try {
      hashes[valid_text(path)] = content_hash(read_file(path));
    } catch (const InputError& error) {
      hashes[valid_text(path)] = valid_text(error.what());
    }
  }
  return hashes;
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
      if (subject.paths.contains("kernel")) add_distinct(manifests, subject.paths.at("kernel"));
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

void fingerprint(Run& run, const Options& options, const Job& job, const Names& code_files) {
  const Setup& setup = options.launch.setup;
  Names sources;
  add_distinct(sources, setup.profile);
  if (!setup.kernel_dir.empty())
    std::ranges::move(kernel_files_in(setup.kernel_dir), std::back_inserter(sources));
  for (const std::string& manifest : job.manifests)
    std::ranges::move(source_files_of(manifest, setup.compilers), std::back_inserter(sources));
  run.sources = hashes_of(sources);
  run.libraries = hashes_of(code_files);
}

}  // namespace gpuprim
