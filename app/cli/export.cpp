#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "campaign/job.hpp"
#include "campaign/log.hpp"
#include "campaign/output.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "cli/variant_run.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "export/audience.hpp"
#include "export/contract.hpp"
#include "export/folder.hpp"

namespace gpuprim {
namespace {

Case the_one_case(const Options& options) {
  std::vector<Case> cases = expand(experiments_from_flags(options));
  if (cases.size() != 1)
    throw InputError("an export is one case, and the flags describe {}", cases.size());
  Case& subject = cases.front();
  if (subject.is("backend", "cub")) throw InputError("CUB has no Vulkan kernels to export");
  if (subject.is("backend", "simulator"))
    throw InputError("--backend: an export is for real devices, which --for names");
  if (subject.n() == 0) throw InputError("--n: an export needs room for at least one item");
  if (subject.has("count")) subject.values["count"] = std::to_string(subject.valid_count());
  return subject;
}

/// Empty if the flags leave it to the device.
Names audience_asked_for(const Options& options) {
  if (!options.method.portable) return options.audience;
  if (!options.audience.empty())
    throw InputError("--portable means --for portable; add portable to the list of --for instead");
  return {"portable"};
}

/// On a machine with no driver, `launch` is changed to open the simulator.
Device chosen_device(Launch& launch, const Names& audience) {
  const bool is_needed = has(audience, "device");
  try {
    const Runner runner(launch);
    if (is_needed) require_real_device(runner, "--for device");
    return runner.device();
  } catch (const NoDevice& reason) {
    if (is_needed || launch.setup.require_gpu || !launch.setup.device.empty()) throw;
    log_note(fmt::format("{}; the simulator stands in", reason.what()));
  }
  launch.setup.device = "sim";
  return Runner(launch).device();
}

std::vector<VariantRun> run_variants(const Case& subject, const std::vector<Recipient>& recipients,
                                     const Options& options) {
  std::vector<VariantRun> runs;
  runs.reserve(recipients.size());
  for (const Recipient& recipient : recipients) runs.emplace_back(subject, recipient, options);
  ProgressBar progress(runs.size());
  for_each_index(runs.size(), [&](std::size_t index) {
    progress.show("the kernels for " + runs[index].variant().label());
    runs[index].run();
    progress.advance();
  });
  if (interrupted()) throw Interrupted();
  return runs;
}

/// A profile that no variant takes would be lost without a word.
void require_use_of_profile(const std::vector<Recipient>& recipients, const Device& chosen,
                            const std::string& profile) {
  const auto takes_it = [&](const Recipient& each) { return each.launch.setup.profile == profile; };
  if (std::ranges::any_of(recipients, takes_it)) return;
  choices_for(chosen, profile);  // It refuses a profile for another device.
  throw InputError("--for: {} is a profile for {}; add device", profile, chosen.name);
}

/// Where nobody named the variants, those that cannot run the case are left out, unless all are.
void leave_out_skipped(std::vector<VariantRun>& runs) {
  if (std::ranges::all_of(runs, &VariantRun::is_skipped)) return;
  for (const VariantRun& run : runs) {
    if (run.is_skipped())
      log_note(fmt::format("{} is left out: {}", run.variant().label(), run.obstacle()->message));
  }
  std::erase_if(runs, std::mem_fn(&VariantRun::is_skipped));
}

std::string obstacles_in(const std::vector<VariantRun>& runs) {
  Names labels;
  for (const VariantRun& run : runs) {
    if (run.obstacle() != nullptr) labels.push_back(run.variant().label());
  }
  return labels.empty() ? "" : ", because the kernels did not pass for " + join(labels);
}

Report report_of(const std::vector<VariantRun>& runs, const Case& subject, const Options& options) {
  Job job;
  job.add({{subject}});
  Report report{.runs = {start_run(options, job)}};
  apply_rules(report, options, job.ids);
  for (const VariantRun& run : runs) run.add_to(report);
  return report;
}

void announce(const Package& package, const Report& report, const Options& options) {
  Names warnings;
  for (const Result& result : report.results) {
    for (const std::string& warning : result.warnings) add_distinct(warnings, warning);
  }
  for (const std::string& warning : warnings) log_warning(warning);
  const Variant& only = package.variants.front();
  if (package.variants.size() == 1 && only.name == "device" && only.device.is_software())
    log_note("these kernels are for a software driver, and a GPU may well refuse them");
  print(
      fmt::format("{} passed. The header has these kernels:\n{}\n{}/{}.h runs it, and the comment "
                  "at its top says how.\nTo try it: cc -std=c99 {} -lvulkan && ./a.out\n",
                  case_id(package.subject), join(variant_lines(package), "\n"), options.folder,
                  package.name, shell_word(options.folder + "/example.c")));
}

}  // namespace

ExitCode export_command(const Options& options) {
  if (options.folder.empty()) throw InputError("name the folder to write with -o DIR");
  const Case subject = the_one_case(options);
  const std::string name =
      options.export_name.empty() ? identifier_for(subject.primitive->name) : options.export_name;
  at_place("--name", [&] { require_identifier(name); });
  const Names asked = audience_asked_for(options);
  check_before_running(options, {{subject}});
  at_place("-o", [&] { check_export_folder(options.folder, name, subject); });

  defer_interrupts();
  Launch launch = options.launch;
  const std::string profile = std::exchange(launch.setup.profile, "");
  const Device chosen = chosen_device(launch, asked);
  const std::vector<Recipient> recipients =
      recipients_for(asked.empty() ? default_audience(chosen) : asked, chosen, launch, profile);
  require_use_of_profile(recipients, chosen, profile);
  std::vector<VariantRun> runs = run_variants(subject, recipients, options);
  if (asked.empty()) {
    // With no portable form, the software driver's own kernels keep the export running here.
    if (chosen.is_cpu_driver() && runs.back().is_skipped()) {
      runs.push_back(
          run_variants(subject, recipients_for({"device"}, chosen, launch, profile), options)[0]);
    }
    leave_out_skipped(runs);
  }

  const Report report = report_of(runs, subject, options);
  if (const ExitCode code = exit_code_for(report);
      code != ExitCode::fine || report.count(Status::pass) != report.results.size()) {
    publish(report, options);
    log_note("nothing was exported" + obstacles_in(runs));
    return code == ExitCode::fine ? ExitCode::no_device : code;
  }
  std::vector<Variant> variants;
  variants.reserve(runs.size());
  for (VariantRun& run : runs) variants.push_back(run.take_variant());
  const Package package = make_package(name, subject, std::move(variants));
  write_export(options.folder, package);
  announce(package, report, options);
  return ExitCode::fine;
}

}  // namespace gpuprim
