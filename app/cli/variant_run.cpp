#include "cli/variant_run.hpp"

#include "backends/vulkan/needs.hpp"
#include "base/errors.hpp"
#include "export/trials.hpp"

namespace gpuprim {
namespace {

/// The header could not tell such a shader's right devices from its wrong ones.
void require_known_subgroups(const Variant& variant, bool may_be_left_out) {
  for (const Module& module : variant.modules) {
    const auto is_subgroup_operation = [](const vulkan::Need& need) {
      return std::holds_alternative<vulkan::SubgroupOperation>(need);
    };
    if (module.kernel.user && module.kernel.full_subgroup == 0 &&
        std::ranges::any_of(vulkan::needs_of(module.facts), is_subgroup_operation)) {
      const std::string reason = fmt::format(
          "{} uses subgroup operations, so it can be exported only for a subgroup size that the "
          "device runs, and is not portable",
          module.kernel.path);
      if (may_be_left_out) throw Unsupported("{}", reason);
      throw InputError("{}", reason);
    }
  }
}

}  // namespace

VariantRun::VariantRun(const Case& subject, const Recipient& recipient, const Options& options)
    : subject_(&subject),
      options_(&options),
      variant_{recipient.name, recipient.architecture},
      launch_(recipient.launch),
      method_(options.method) {
  method_.depth = Method::Depth::correctness;
  method_.portable = recipient.name == "portable";
}

void VariantRun::run() {
  // The simulator takes seconds for a million items.
  if (launch_.setup.device.starts_with("sim"))
    launch_.timeout_s *= std::max(1.0, static_cast<double>(subject_->n()) / 1e6);
  Runner runner(launch_);
  tool_ = runner.worker_tool();
  const Target target{method_.device_to_plan_for(runner.device()),
                      choices_for(runner.device(), launch_.setup.profile)};
  variant_.device = target.device;
  try {
    compile(target);
  } catch (const Unsupported& reason) {
    return stop(Status::skipped, reason.what());
  } catch (const CaseError& error) {
    return stop(Status::error, error.what());
  }
  const Examination examination = examination_of(*subject_, variant_, target);
  variant_.verification = "verified " + examination.words;
  if (!launch_.setup.profile.empty()) variant_.verification += ", as planned with your profile";
  for (const Trial& trial : examination.trials) {
    method_.planned_n = trial.planned_n;
    method_.in_place = trial.is_in_place;
    for (Result& result : runner.measure({trial.subject}, method_)) {
      result.id += trial.remark();
      // No other command runs a Plan in those ways.
      if (!result.command.empty() && !trial.remark().empty()) {
        result.message = replaced(result.message, result.command, options_->command_line);
        result.command = options_->command_line;
      }
      results_.push_back(std::move(result));
    }
    if (interrupted() || obstacle() != nullptr) return;
  }
}

void VariantRun::add_to(Report& report) const {
  report.tool = tool_;
  report.devices.push_back(variant_.device);
  report.devices.back().key = variant_.label();
  for (const Result& result : results_)
    report.results.emplace_back(result).device = variant_.label();
}

void VariantRun::compile(const Target& target) {
  variant_.tiers = tiers_for(*subject_, target);
  // The header gets the code that a GPU of the family would, and not the simulator's.
  Device real = target.device;
  real.is_simulated = false;
  compile_variant(variant_, settings_for(real, launch_.setup.kernel_dir, launch_.setup.compilers));
  require_known_subgroups(variant_, options_->audience.empty() && !options_->method.portable);
}

void VariantRun::stop(Status status, const std::string& message) {
  Result& result = results_.emplace_back(result_for(*subject_));
  result.status = status;
  result.message = message;
}

}  // namespace gpuprim
