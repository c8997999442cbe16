#include <fmt/format.h>

#include "export/c_text.hpp"
#include "export/commands.hpp"
#include "export/contract.hpp"
#include "export/writers.hpp"

namespace gpuprim {
namespace {

/// What the commands do with the caller's buffers, in Vulkan's flags.
struct Uses {
  Names usage{"SHADER_DEVICE_ADDRESS", "STORAGE_BUFFER"};
  Names scratch_usage{"SHADER_DEVICE_ADDRESS", "STORAGE_BUFFER", "INDIRECT_BUFFER", "TRANSFER_DST"};
  Names stages{"COMPUTE_SHADER"};
  Names access{"SHADER_READ", "SHADER_WRITE"};

  explicit Uses(const Package& package) {
    const auto use = [&](Slice slice, const char* as, const char* stage, const char* how) {
      add_distinct(package.placements[slice.buffer].member == "scratch" ? scratch_usage : usage,
                   as);
      add_distinct(stages, stage);
      add_distinct(access, how);
    };
    for (const Step& step : package.plan.steps) {
      if (const auto* grid = std::get_if<Slice>(&step.groups))
        use(*grid, "INDIRECT_BUFFER", "DRAW_INDIRECT", "INDIRECT_COMMAND_READ");
      for (const Binding& binding : step.bindings) {
        if (package.modules[package.module_of(step)].descriptors.at(binding.place).is_uniform)
          use(binding.slice, "UNIFORM_BUFFER", "COMPUTE_SHADER", "UNIFORM_READ");
      }
    }
    for (const auto* transfers : {&package.plan.before, &package.plan.after}) {
      for (const Transfer& step : *transfers) {
        if (step.from) use(*step.from, "TRANSFER_SRC", "TRANSFER", "TRANSFER_READ");
        use(step.to, "TRANSFER_DST", "TRANSFER", "TRANSFER_WRITE");
      }
    }
  }
};

std::string macros_code(const Package& package) {
  std::string text;
  const auto number = [&](const std::string& name, std::uint64_t value) {
    text += fmt::format("#define {} {}u\n", package.macro(name), value);
  };
  const auto flags = [&](const std::string& name, std::string_view start, Names bits) {
    for (std::string& bit : bits) bit = fmt::format("VK_{}_{}_BIT", start, bit);
    text += fmt::format("#define {} \\\n  ({})\n", package.macro(name), join(bits, " | \\\n   "));
  };
  number("capacity", package.subject.n());
  for (const Port& port : package.ports()) number(port.name + "_bytes", port.bytes());
  number("scratch_bytes", package.scratch_bytes);
  number("kept_bytes", package.kept_bytes);
  if (const auto offset = package.length_offset()) number("output_count_offset", *offset);
  // A look-back's state is the widest thing that a built-in kernel loads.
  number("alignment", package.has_descriptors() ? 256 : 32);
  number("kernel_count", package.modules.size());
  const Uses uses(package);
  flags("usage", "BUFFER_USAGE", uses.usage);
  flags("scratch_usage", "BUFFER_USAGE", uses.scratch_usage);
  flags("stages", "PIPELINE_STAGE", uses.stages);
  flags("access", "ACCESS", uses.access);
  return text;
}

std::string specialization_code(const std::string& name, const UserShader& shader) {
  Names entries;
  Names values;
  for (const auto& [id, value] : shader.constants) {
    entries.push_back(fmt::format("{{{}u, {}, 4}}", id, 4 * values.size()));
    values.push_back(fmt::format("{}u", value));
  }
  return fmt::format(
      "static const VkSpecializationMapEntry {0}_entries[] = {{{1}}};\n"
      "static const uint32_t {0}_values[] = {{{2}}};\n"
      "static const VkSpecializationInfo {0}_constants = {{\n"
      "  {3}, {0}_entries, sizeof({0}_values), {0}_values}};\n",
      name, join(entries), join(values), values.size());
}

std::string kernels_code(const Package& package) {
  std::string text;
  Names rows;
  std::uint32_t first_set_layout = 0;
  for (const Module& module : package.modules) {
    const std::string name = fmt::format("{}_impl_code{}", package.name, rows.size());
    Names words;
    for (const std::uint32_t word : module.code) words.push_back(fmt::format("{:#x}", word));
    text += fmt::format("/* {} */\nstatic const uint32_t {}[] = {{{}}};\n", module.file, name,
                        c_list(words, 12));
    const UserShader shader = module.kernel.user.value_or(UserShader());
    if (!shader.constants.empty()) text += specialization_code(name, shader);
    const std::uint32_t subgroup = module.kernel.full_subgroup;
    rows.push_back(fmt::format(
        "{{{{{0}, sizeof({0})}}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8:d},\n   {9}}}", name,
        c_string(shader.entry), shader.constants.empty() ? "NULL" : "&" + name + "_constants",
        first_set_layout, module.set_count(), module.facts.workgroup[0], module.threads(), subgroup,
        module.kernel.pinned_subgroup != 0,
        subgroup == 0 ? "NULL"
                      : c_string(fmt::format(
                            "the device cannot run subgroups of {} lanes in workgroups of {} "
                            "threads; export on it, or with --portable",
                            subgroup, module.threads()))));
    first_set_layout += module.set_count();
  }
  return text + fmt::format("static const {0}_impl_kernel {0}_impl_kernels[] = {{{1}}};",
                            package.name, c_list(rows, 1));
}

Params descriptor_values(const Package& package) {
  Names bindings;
  std::vector<std::size_t> first_bindings;
  std::vector<std::size_t> first_layouts;
  for (const Module& module : package.modules) {
    first_layouts.push_back(first_bindings.size());
    for (std::uint32_t set = 0; set < module.set_count(); ++set) {
      first_bindings.push_back(bindings.size());
      for (const auto& [place, descriptor] : module.descriptors) {
        if (place.set != set) continue;
        bindings.push_back(fmt::format("{{{}, {}, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}}",
                                       place.binding, descriptor_type_name(descriptor)));
      }
    }
  }
  std::vector<std::size_t> layouts_of_sets;
  std::size_t descriptors = 0;
  for (const Step& step : package.plan.steps) {
    const std::size_t index = package.module_of(step);
    descriptors += package.modules[index].descriptors.size();
    for (std::uint32_t set = 0; set < package.modules[index].set_count(); ++set)
      layouts_of_sets.push_back(first_layouts[index] + set);
  }
  return {{"DESCRIPTORS", ""},
          {"SET_LAYOUT_COUNT", std::to_string(first_bindings.size())},
          {"SET_COUNT", std::to_string(layouts_of_sets.size())},
          {"DESCRIPTOR_COUNT", std::to_string(descriptors)},
          {"DESCRIPTOR_TABLES",
           fmt::format("static const VkDescriptorSetLayoutBinding {0}_impl_bindings[] = {{{1}}};\n"
                       "static const uint32_t {0}_impl_first_binding[] = {{{2}, {3}}};\n"
                       "static const uint32_t {0}_impl_layout_of_set[] = {{{4}}};",
                       package.name, c_list(bindings, 1), fmt::join(first_bindings, ", "),
                       bindings.size(), fmt::join(layouts_of_sets, ", "))}};
}

}  // namespace

std::string header_text(const Package& package) {
  const Requirements requirements = requirements_of(package);
  Names members;
  for (const Port& port : package.ports())
    members.push_back(fmt::format("  {}_buffer {};", package.name, port.name));
  Params values{{"CONTRACT", contract_of(package, requirements)},
                {"MACROS", macros_code(package)},
                {"BUFFER_MEMBERS", join(members, "\n")},
                {"MOST_EXTENSIONS", std::to_string(requirements.extension_checks.size() + 2)},
                {"FEATURE_MEMBERS", join(requirements.feature_members, "\n")},
                {"EXTENSION_CHECKS", join(requirements.extension_checks, "\n")},
                {"DEVICE_CHECKS", join(requirements.device_checks, "\n")},
                {"KERNELS", kernels_code(package)},
                {"SCRATCH_BYTES", std::to_string(package.scratch_bytes)},
                {"SETUP", setup_code(package)},
                {"RECORD", record_code(package)}};
  if (package.has_descriptors()) values.merge(descriptor_values(package));
  return filled_template("header.h.in", package.name, values);
}

}  // namespace gpuprim
