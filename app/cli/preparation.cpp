#include "cli/preparation.hpp"

#include <filesystem>
#include <set>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "campaign/output.hpp"
#include "data/input_file.hpp"
#include "experiment/axes.hpp"
#include "measure/preflight.hpp"
#include "os/files.hpp"
#include "planner/planner.hpp"
#include "planner/profile.hpp"
#include "planner/workload.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// A file with the wrong path would leave the built-in kernel to be measured in its place.
void check_kernel_dir(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  if (!fs::is_directory(folder))
    throw InputError("--kernel-dir: {} is not a folder", folder.string());
  for (const fs::path file : kernel_files_in(folder)) {
    if (!embedded_file("kernels/" + file.lexically_relative(folder).string()))
      log_warning(fmt::format("--kernel-dir: {} replaces no built-in file", file.string()));
  }
}

void check_save_dir(const std::string& save_dir, const std::vector<Group>& groups,
                    const std::set<std::string>& inputs) {
  if (case_count(groups) != 1) {
    throw InputError("--save is for one case, and there are {}", case_count(groups));
  }
  make_directories(save_dir);
  require_writable(save_dir + "/input.npy");
  Names saved;
  for (const Group& group : groups) {
    if (group.empty()) continue;
    saved = saved_inputs(group.front());
    for (const Stage& stage : stages_of(group.front())) {
      for (const Port& port : stage.primitive->outputs(stage.subject))
        saved.push_back(stage.output_name(port.name));
    }
  }
  for (const std::string& name : saved) {
    for (const std::string& input : inputs) {
      if (is_same_file(fmt::format("{}/{}.npy", save_dir, name), input))
        throw InputError("--save would overwrite the input {}; choose another folder", input);
    }
  }
}

}  // namespace

ExperimentSet experiments_from_flags(const Options& options, const Names& fallback) {
  ExperimentSet set{.overrides = options.sweeps};
  Names primitives;
  if (!options.operands.empty()) {
    primitives = parse_primitives(options.operands[0]);
  } else if (options.sweeps.contains("kernel")) {
    const Sweep& kernels = options.sweeps.at("kernel");
    for (const std::string& kernel : kernels.values)
      add_distinct(primitives, set.source_of(kernel, kernels).domain.primitive);
  }
  if (primitives.empty()) primitives = fallback;
  if (primitives.empty()) throw InputError("name a primitive: {}", join(primitive_names()));
  set.experiments = {{primitives}};
  return set;
}

ExperimentSet experiments_from_file(const Options& options) {
  ExperimentSet set = read_experiment_file(options.operands.at(0));
  set.overrides = options.sweeps;
  return set;
}

void check_before_running(const Options& options, const std::vector<Group>& groups) {
  const Setup& setup = options.launch.setup;
  std::set<std::string> inputs(options.operands.begin(), options.operands.end());
  inputs.insert(setup.profile);
  std::set<std::string> notes;
  std::vector<const Case*> cases;
  for (const Group& group : groups) {
    for (const Case& subject : group) {
      cases.push_back(&subject);
      for (const auto& path : subject.paths) inputs.insert(file_of_input(path.second));
      notes.insert(subject.input_notes.begin(), subject.input_notes.end());
    }
  }
  if (options.resume && options.output_paths.empty())
    throw InputError("--resume needs the -o file that the unfinished run was writing");
  check_outputs(options, names_from(inputs));
  if (!setup.profile.empty()) check_profile(setup.profile, cases);
  preflight_manifests(groups, setup.compilers);
  if (!setup.kernel_dir.empty()) check_kernel_dir(setup.kernel_dir);
  if (!options.method.save_dir.empty() && !options.dry_run)
    check_save_dir(options.method.save_dir, groups, inputs);
  for (const std::string& note : notes) log_note(note);
}

ExitCode list_cases(const std::vector<Group>& groups) {
  std::string text;
  for (const Group& group : groups) {
    for (const Case& subject : group) text += case_id(subject) + '\n';
  }
  print(text);
  return ExitCode::fine;
}

void require_real_device(const Runner& runner, std::string_view command) {
  if (runner.device().is_simulated)
    throw InputError("--device: {} needs a real device, not the simulator", command);
}

Target target_of(const Runner& runner, const Options& options) {
  return {options.method.device_to_plan_for(runner.device()),
          choices_for(runner.device(), options.launch.setup.profile)};
}

Package package_for(const Case& subject, const std::string& name, const Runner& runner,
                    const Options& options, std::uint64_t guard) {
  const Target target = target_of(runner, options);
  const Setup& setup = options.launch.setup;
  Variant variant{.name = "device",
                  .device = target.device_for(subject),
                  .tiers = {{subject.n(), plan_case(subject, target)}}};
  compile_variant(variant, settings_for(variant.device, setup.kernel_dir, setup.compilers));
  return make_package(name, subject, {variant}, guard);
}

}  // namespace gpuprim
