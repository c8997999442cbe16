#include "export/package.hpp"

#include <filesystem>
#include <utility>

#include "base/errors.hpp"
#include "export/c_text.hpp"
#include "planner/workload.hpp"
#include "shaders/other_compilers.hpp"

namespace gpuprim {
namespace {

/// No device asks for more of a descriptor's offset, and it is a multiple of any cache line.
constexpr std::uint64_t alignment = 256;

bool needs_cpu(Kernel kernel, const Spirv& code, const CompileSettings& settings) {
  return !kernel.user && kernel.macros.erase("CPU_DEVICE") != 0 && !settings.debug_info &&
         compile_kernel(kernel, settings) != code;
}

Module compiled(const Kernel& kernel, const std::string& stem, const CompileSettings& settings) {
  Module module{
      .file = fmt::format("{}_{}.spv", stem,
                          identifier_for(std::filesystem::path(kernel.path).stem().string())),
      .kernel = kernel};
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
  return module;
}

void lay_out(Package& package, std::uint64_t guard) {
  const std::vector<Buffer>& buffers = package.plan.buffers;
  package.guard = guard;
  package.placements.resize(buffers.size());
  std::uint64_t end = 0;
  for (const bool kept : {true, false}) {
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const Buffer& buffer = buffers[index];
      if (buffer.role == BufferRole::input || buffer.role == BufferRole::output) {
        package.placements[index] = {buffer.name};
      } else if (is_kept(buffer) == kept) {
        package.placements[index] = {"scratch", end + guard};
        end +=
            ceil_div(std::max<std::uint64_t>(buffer.bytes, 1) + 2 * guard, alignment) * alignment;
      }
    }
    if (kept) package.kept_bytes = end;
  }
  // A VkBuffer cannot be empty.
  package.scratch_bytes = std::max(end, alignment);
}

}  // namespace

std::size_t Package::module_of(const Step& step) const {
  return std::ranges::find(modules, step.kernel, &Module::kernel) - modules.begin();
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

std::optional<std::uint64_t> Package::length_offset() const {
  std::optional<std::uint64_t> offset;
  for (const Stage& stage : stages_of(subject)) {
    const Yield yield = stage.primitive->yield;
    if (yield == Yield::some_items && !stage.is_last) {
      // A manifest that does a whole chain keeps its counts where it likes.
      const auto count = plan.find(stage.output_name("output_count"));
      offset = count ? std::optional(placements.at(*count).offset) : std::nullopt;
    } else if (yield != Yield::all_items && yield != Yield::totals && yield != Yield::indices) {
      offset.reset();
    }
  }
  return offset;
}

Package make_package(std::string name, Case subject, Device device, Plan plan,
                     const CompileSettings& settings, std::uint64_t guard) {
  Package package{std::move(name), std::move(subject), std::move(device), std::move(plan)};
  if (package.plan.steps.empty()) throw Unsupported("the case has no dispatch");
  for (const Step& step : package.plan.steps) {
    const std::size_t index = package.module_of(step);
    if (index == package.modules.size())
      package.modules.push_back(
          compiled(step.kernel, fmt::format("{}_{}", package.name, index), settings));
    for (const Binding& binding : step.bindings) package.modules[index].descriptors[binding.place];
  }
  lay_out(package, guard);
  return package;
}

}  // namespace gpuprim
