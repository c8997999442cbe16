#include "measure/preflight.hpp"

#include <limits>

#include "base/errors.hpp"
#include "planner/planner.hpp"
#include "shaders/reflection.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_cases_tried = 4;

Device boundless_device(std::uint32_t subgroup) {
  constexpr auto most = std::numeric_limits<std::uint32_t>::max();
  return {.subgroup = {subgroup, subgroup, subgroup, subgroup},
          .limits = {.max_workgroup = most,
                     .max_groups = {most, most, most},
                     .max_buffer_bytes = 1ULL << 60,
                     .max_binding_bytes = 1ULL << 60,
                     .binding_alignment = 4}};
}

using Shaders = std::map<Kernel, ShaderInterface>;

/// Passes may share one list of constants, so it is enough that any shader has each.
void require_known_constants(const Shaders& shaders) {
  for (const auto& [kernel, shader] : shaders) {
    for (const auto& [id, value] : kernel.user->constants) {
      const auto takes = [id = id](const auto& each) {
        return each.first.user->constants.contains(id) && each.second.constants.contains(id);
      };
      if (!is_wgsl(kernel.path) && std::ranges::none_of(shaders, takes))
        throw CaseError("{} has no specialization constant with the id {}", kernel.path, id);
    }
  }
}

/// A fill that looks like padding can still be the clear of some counters.
void require_timed_counters(const Plan& plan, const Step& step, const ShaderInterface& shader) {
  for (const Binding& binding : step.bindings) {
    const auto descriptor = shader.descriptors.find(binding.place);
    if (descriptor == shader.descriptors.end() || !descriptor->second.is_accumulated) continue;
    for (const Transfer& fill : plan.before) {
      const bool is_timed_too =
          std::ranges::find(plan.steps, fill.name, &Step::name) != plan.steps.end();
      if (fill.from || fill.to.buffer != binding.slice.buffer || is_timed_too) continue;
      throw InputError(
          "{}: {} changes {} with atomics, so its fill is part of the primitive's work; move that "
          "fill from 'before' to 'passes'",
          step.place, step.kernel.path, plan.buffers[fill.to.buffer].name);
    }
  }
}

void compile_and_reflect(const Plan& plan, const Params& compilers) {
  Shaders shaders;
  for (const Step& step : plan.steps) {
    if (!step.kernel.user) continue;
    if (!shaders.contains(step.kernel)) {
      shaders[step.kernel] =
          reflect(compile_kernel(step.kernel, {.compilers = compilers}), step.kernel);
    }
    require_fit(shaders.at(step.kernel), step);
    require_timed_counters(plan, step, shaders.at(step.kernel));
  }
  require_known_constants(shaders);
}

/// A shader may rightly refuse some subgroup sizes or parameters, so one success is enough.
void preflight(const std::vector<const Case*>& cases, const Params& compilers) {
  std::string first_problem;
  for (const Case* subject : cases) {
    for (const std::uint32_t subgroup : {32, 8, 64, 16, 4}) {
      try {
        compile_and_reflect(plan_case(*subject, {boundless_device(subgroup)}), compilers);
        return;
      } catch (const Unsupported&) {
        continue;  // its result will say why
      } catch (const CaseError& problem) {
        if (first_problem.empty()) first_problem = problem.what();
      }
    }
  }
  if (!first_problem.empty()) throw InputError("{}", first_problem);
}

}  // namespace

void preflight_manifests(const std::vector<Group>& groups, const Params& compilers) {
  std::map<std::string, std::vector<const Case*>> by_manifest;
  for (const Group& group : groups) {
    for (const Case& subject : group) {
      if (!subject.paths.contains("kernel")) continue;
      std::vector<const Case*>& cases = by_manifest[subject.paths.at("kernel")];
      if (cases.size() < most_cases_tried) cases.push_back(&subject);
    }
  }
  for (const auto& entry : by_manifest) preflight(entry.second, compilers);
}

}  // namespace gpuprim
