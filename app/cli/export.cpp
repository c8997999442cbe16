#include <limits>
#include <set>

#include "backends/vulkan/needs.hpp"
#include "base/errors.hpp"
#include "campaign/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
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
    throw InputError("--backend: an export is for a real device, not the simulator");
  if (subject.n() == 0) throw InputError("--n: an export needs room for at least one item");
  if (subject.has("count")) subject.values["count"] = std::to_string(subject.valid_count());
  return subject;
}

/// The case itself and, if it has a count, the same kernels at the counts where they are likeliest
/// to fail.
std::vector<Group> cases_to_verify(const Case& subject, const Target& target) {
  std::vector<Group> groups{{subject}};
  if (!subject.has("count")) return groups;
  const std::uint64_t most = subject.has("input") ? subject.valid_count() : subject.n();
  std::set<std::uint64_t> counts{0, std::min<std::uint64_t>(most, 1), most};
  if (most == subject.n() && most < std::numeric_limits<std::uint32_t>::max())
    counts.insert(most + 1);
  for (const std::uint64_t count : counts) {
    if (count == subject.valid_count()) continue;
    Case other = subject;
    other.values["count"] = std::to_string(count);
    if (!subject.source->domain.limits_count || target.pinned(other)) groups.push_back({other});
  }
  return groups;
}

/// The header could not tell such a shader's right devices from its wrong ones.
void require_known_subgroups(const Package& package) {
  for (const Module& module : package.modules) {
    const auto is_subgroup_operation = [](const vulkan::Need& need) {
      return std::holds_alternative<vulkan::SubgroupOperation>(need);
    };
    if (module.kernel.user && module.kernel.full_subgroup == 0 &&
        std::ranges::any_of(vulkan::needs_of(module.facts), is_subgroup_operation)) {
      throw InputError(
          "{} uses subgroup operations, so it can be exported only for a subgroup size that this "
          "device runs, and not with --portable",
          module.kernel.path);
    }
  }
}

}  // namespace

ExitCode export_command(const Options& options) {
  if (options.folder.empty()) throw InputError("name the folder to write with -o DIR");
  const Case subject = the_one_case(options);
  const std::string name =
      options.export_name.empty() ? identifier_for(subject.primitive->name) : options.export_name;
  at_place("--name", [&] { require_identifier(name); });
  check_before_running(options, {{subject}});
  at_place("-o", [&] { check_export_folder(options.folder, name, subject); });

  defer_interrupts();
  Runner runner(options.launch);
  require_real_device(runner, "export");
  const std::vector<Group> groups = cases_to_verify(subject, target_of(runner, options));
  Job job;
  job.add(groups);
  Campaign campaign(options, std::move(job), {{&runner}});
  Method method = options.method;
  method.depth = Method::Depth::correctness;
  {
    ProgressBar progress(groups.size());
    for (const Group& group : groups) campaign.measure({&runner}, group, method, progress);
  }
  const Report report = campaign.report();
  if (const ExitCode code = exit_code_for(report);
      code != ExitCode::fine || report.count(Status::pass) != groups.size()) {
    publish(report, options);
    log_note("nothing was exported");
    return code == ExitCode::fine ? ExitCode::no_device : code;
  }
  for (const std::string& warning : report.results.front().warnings) log_warning(warning);
  const Package package = package_for(subject, name, runner, options);
  require_known_subgroups(package);
  write_export(options.folder, package);
  print(
      fmt::format("{} passed on {}.\n{}/{}.h runs it, and the comment at its top says how.\n"
                  "To try it: cc -std=c99 {} -lvulkan && ./a.out\n",
                  case_id(subject), runner.device().name, options.folder, name,
                  shell_word(options.folder + "/example.c")));
  return ExitCode::fine;
}

}  // namespace gpuprim
