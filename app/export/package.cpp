#include "export/package.hpp"

#include <filesystem>
#include <utility>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "export/c_text.hpp"
#include "measure/adapted_plan.hpp"
#include "planner/workload.hpp"
#include "shaders/other_compilers.hpp"

namespace gpuprim {
namespace {

/// More tiers would suit a capacity better, but each may bring pipelines of its own to create.
std::vector<std::uint64_t> capacities_below(std::uint64_t n) {
  std::vector<std::uint64_t> capacities;
  for (std::uint64_t decade = 10'000; decade < n; decade *= 10) {
    for (const std::uint64_t step : {1, 2, 3, 5}) {
      if (step * decade <= n - n / 5) capacities.push_back(step * decade);
    }
  }
  return capacities;
}

Tier tier_for(const Case& subject, bool has_capacity, const Target& target) {
  Tier tier{subject.n(), plan_case(subject, target)};
  if (has_capacity) tier.clamping = clamping_step(tier.plan, tier.capacity, target.device);
  for (const Port& output : in_place_outputs(subject))
    tier.stagings.push_back(staging_step(tier.plan, output, target.device));
  return tier;
}

bool needs_cpu(Kernel kernel, const Spirv& code, const CompileSettings& settings) {
  return !kernel.user && kernel.macros.erase("CPU_DEVICE") != 0 && !settings.debug_info &&
         compile_kernel(kernel, settings) != code;
}

void compile_module(Module& module, const CompileSettings& settings) {
  const Kernel& kernel = module.kernel;
  CompileSettings listening = settings;
  listening.on_source = [&](const std::string& name, const std::string& text) {
    module.sources[name] = text;
  };
  module.code = compile_kernel(kernel, listening);
  if (!is_compiled_by_program(kernel, settings.compilers))
    module.glslc_flags = glslc_flags(kernel, settings);
  module.facts = facts_of(module.code, kernel);
  module.needs_cpu = needs_cpu(kernel, module.code, settings);
  if (kernel.user) module.descriptors = reflect(module.code, kernel).descriptors;
}

/// Kernels whose macros differ often compile to the same code.
bool is_same_pipeline(const Module& one, const Module& other) {
  const auto essence = [](const Module& module) {
    const Kernel& kernel = module.kernel;
    return std::tie(module.code, kernel.pinned_subgroup, kernel.full_subgroup, kernel.user);
  };
  return essence(one) == essence(other);
}

void take_modules(Package& package, Variant& variant) {
  std::vector<Module>& all = package.modules;
  std::vector<std::size_t> moved_to;
  for (Module& module : std::exchange(variant.modules, {})) {
    const auto same =
        std::ranges::find_if(all, std::bind_front(is_same_pipeline, std::ref(module)));
    moved_to.push_back(same - all.begin());
    if (same == all.end()) all.push_back(std::move(module));
  }
  for (auto& entry : variant.places) entry.second = moved_to[entry.second];
  for (const Step& step : variant.full().plan.steps) {
    const std::size_t place = variant.places.at(step.kernel);
    for (const Binding& binding : step.bindings) all[place].descriptors[binding.place];
    all[place].file =
        fmt::format("{}_{}_{}.spv", package.name, place,
                    identifier_for(std::filesystem::path(step.kernel.path).stem().string()));
  }
}

/// The buffer with the number of items in the outputs, if a stage before the last decides it.
std::optional<std::size_t> length_buffer(const Case& subject, const Plan& plan) {
  std::optional<std::size_t> buffer;
  for (const Stage& stage : stages_of(subject)) {
    const Yield yield = stage.primitive->yield;
    if (yield == Yield::some_items && !stage.is_last) {
      // A manifest that does a whole chain keeps its counts where it likes.
      buffer = plan.find(stage.output_name("output_count"));
    } else if (yield != Yield::all_items && yield != Yield::totals && yield != Yield::indices) {
      buffer.reset();
    }
  }
  return buffer;
}

std::uint64_t aligned_in_scratch(std::uint64_t bytes) {
  return ceil_div(bytes, scratch_alignment) * scratch_alignment;
}

/// Places the tier's buffers that are kept, or else all its others, from `end` on. Returns where
/// they end.
std::uint64_t place_buffers(const Package& package, Tier& tier, bool kept, std::uint64_t end) {
  std::vector<Buffer> buffers = tier.plan.buffers;
  if (tier.clamping) buffers.push_back({.bytes = sizeof(std::uint32_t)});
  tier.placements.resize(buffers.size());
  const auto place = [&](std::size_t index) {
    const Buffer& buffer = buffers[index];
    if (!tier.placements[index].member.empty() || is_kept(buffer) != kept) return;
    if (buffer.role == BufferRole::input || buffer.role == BufferRole::output) {
      tier.placements[index] = {buffer.name};
      return;
    }
    tier.placements[index] = {"scratch", end + package.guard};
    end += aligned_in_scratch(std::max<std::uint64_t>(buffer.bytes, 1) + 2 * package.guard);
  };
  // It comes first, so that it has the same offset in every tier.
  if (const auto length = length_buffer(package.subject, tier.plan)) place(*length);
  for (std::size_t index = 0; index < buffers.size(); ++index) place(index);
  return end;
}

void lay_out(Package& package) {
  for (Variant& variant : package.variants) {
    std::uint64_t end = 0;
    for (Tier& tier : variant.tiers) end = place_buffers(package, tier, true, end);
    package.kept_bytes = std::max(package.kept_bytes, end);
  }
  for (Variant& variant : package.variants) {
    std::uint64_t most = scratch_alignment;  // A VkBuffer cannot be empty.
    for (Tier& tier : variant.tiers) {
      most = std::max(most, place_buffers(package, tier, false, package.kept_bytes));
      tier.scratch_bytes = most;
    }
  }
}

}  // namespace

std::vector<Step> Tier::steps() const {
  std::vector<Step> all = stagings;
  if (clamping) all.insert(all.begin(), *clamping);
  all.insert(all.end(), plan.steps.begin(), plan.steps.end());
  return all;
}

std::set<std::size_t> Variant::module_places() const {
  std::set<std::size_t> all;
  for (const auto& entry : places) all.insert(entry.second);
  return all;
}

const Variant& Package::main_variant() const {
  return *std::ranges::min_element(variants, {}, [](const Variant& variant) {
    return std::pair(variant.device.is_simulated && variant.is_for_a_family(),
                     variant.name == "portable");
  });
}

Leeway Package::leeway() const {
  Leeway widest = plan().leeway;
  for (const Variant& variant : variants) {
    const Leeway& own = variant.full().plan.leeway;
    widest.sum_depth = std::max(widest.sum_depth, own.sum_depth);
    widest.non_finite = std::max(widest.non_finite, own.non_finite);
  }
  return widest;
}

std::vector<Port> Package::ports() const {
  std::vector<Port> all = input_ports(subject);
  for (const Port& port : subject.primitive->outputs(subject)) {
    if (buffer_of(port).role == BufferRole::output) all.push_back(port);
  }
  return all;
}

bool Package::has_descriptors() const {
  return std::ranges::any_of(modules, [](const Module& each) { return !each.descriptors.empty(); });
}

std::uint64_t Package::scratch_bytes() const {
  std::uint64_t bytes = 0;
  for (const Variant& variant : variants) bytes = std::max(bytes, variant.full().scratch_bytes);
  if (!has_in_place()) return bytes;
  for (const Port& output : in_place_outputs(subject)) bytes += aligned_in_scratch(output.bytes());
  return bytes;
}

std::optional<std::uint64_t> Package::length_offset() const {
  const std::optional<std::size_t> buffer = length_buffer(subject, plan());
  return buffer ? std::optional(main_variant().full().placements.at(*buffer).offset) : std::nullopt;
}

bool takes_any_capacity(const Case& subject) {
  return subject.has("count") && scales_to(subject, ceil_div(subject.n(), 2));
}

std::vector<Tier> tiers_for(const Case& subject, const Target& target) {
  const bool has_capacity = takes_any_capacity(subject);
  Tier full = tier_for(subject, has_capacity, target);
  std::vector<Tier> tiers;
  for (const std::uint64_t capacity : capacities_below(subject.n())) {
    if (!has_capacity || !scales_to(subject, capacity)) continue;
    try {
      tiers.push_back(tier_for(with_capacity(subject, capacity), has_capacity, target));
    } catch (const Unsupported&) {
      continue;  // The next tier takes its runs.
    }
  }
  tiers.push_back(std::move(full));
  return tiers;
}

void compile_variant(Variant& variant, const CompileSettings& settings) {
  for (const Tier& tier : variant.tiers) {
    if (tier.plan.steps.empty()) throw Unsupported("the case has no dispatch");
    for (const Step& step : tier.steps()) {
      if (variant.places.emplace(step.kernel, variant.modules.size()).second)
        variant.modules.push_back({.kernel = step.kernel});
    }
  }
  for_each_index(variant.modules.size(),
                 [&](std::size_t index) { compile_module(variant.modules[index], settings); });
}

Package make_package(std::string name, Case subject, std::vector<Variant> variants,
                     std::uint64_t guard) {
  Package package{std::move(name), std::move(subject), std::move(variants)};
  package.guard = guard;
  for (Variant& variant : package.variants) take_modules(package, variant);
  lay_out(package);
  return package;
}

}  // namespace gpuprim
