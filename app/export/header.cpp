#include <fmt/format.h>

#include "export/audience.hpp"
#include "export/c_text.hpp"
#include "export/commands.hpp"
#include "export/contract.hpp"
#include "export/packed_code.hpp"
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
    for (const Variant& variant : package.variants) {
      for (const Tier& tier : variant.tiers) add(package, variant, tier);
    }
  }

  void add(const Package& package, const Variant& variant, const Tier& tier) {
    const auto use = [&](Slice slice, const char* as, const char* stage, const char* how) {
      add_distinct(tier.placements[slice.buffer].member == "scratch" ? scratch_usage : usage, as);
      add_distinct(stages, stage);
      add_distinct(access, how);
    };
    for (const Step& step : tier.plan.steps) {
      if (const auto* grid = std::get_if<Slice>(&step.groups))
        use(*grid, "INDIRECT_BUFFER", "DRAW_INDIRECT", "INDIRECT_COMMAND_READ");
      for (const Binding& binding : step.bindings) {
        if (package.module_of(variant, step).descriptors.at(binding.place).is_uniform)
          use(binding.slice, "UNIFORM_BUFFER", "COMPUTE_SHADER", "UNIFORM_READ");
      }
    }
    for (const auto* transfers : {&tier.plan.before, &tier.plan.after}) {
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
  number("scratch_bytes", package.scratch_bytes());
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

Params kernel_values(const Package& package) {
  constexpr std::size_t line_length = 480;
  std::string text;
  Names rows;
  std::vector<Spirv> codes;
  std::size_t words = 0;
  std::uint32_t first_set_layout = 0;
  for (const Module& module : package.modules) {
    const std::string name = fmt::format("{}_impl_kernel{}", package.name, rows.size());
    const UserShader shader = module.kernel.user.value_or(UserShader());
    if (!shader.constants.empty()) text += specialization_code(name, shader);
    const std::uint32_t subgroup = module.kernel.full_subgroup;
    rows.push_back(fmt::format(
        "/* {} */ {{{}, {}, {}, {}, {}, {}, {}, {}, {}, {:d}, {}}}",
        module.file.empty() ? std::to_string(rows.size()) : module.file, words, module.code.size(),
        c_string(shader.entry), shader.constants.empty() ? "NULL" : "&" + name + "_constants",
        first_set_layout, module.set_count(), module.facts.workgroup[0], module.threads(), subgroup,
        module.kernel.pinned_subgroup != 0,
        subgroup == 0
            ? "NULL"
            : fmt::format("{}({}, {})", package.macro("impl_lanes"), subgroup, module.threads())));
    codes.push_back(module.code);
    words += module.code.size();
    first_set_layout += module.set_count();
  }
  const std::string packed = packed_code(codes);
  Names lines;
  for (std::size_t at = 0; at < packed.size(); at += line_length)
    lines.push_back(c_string(packed.substr(at, line_length)));
  return {
      {"KERNELS", text + fmt::format("static const {0}_impl_kernel {0}_impl_kernels[] = {{{1}}};",
                                     package.name, c_list(rows, 1))},
      {"CODE_WORDS", std::to_string(words)},
      {"LINE_LENGTH", std::to_string(line_length)},
      {"PACKED_CODE", c_list(lines, 1)}};
}

Params variant_values(const Package& package, const std::vector<Requirements>& requirements) {
  Names members;
  Names queries;
  Names rows;
  std::string text;
  for (std::size_t index = 0; index < package.variants.size(); ++index) {
    const Variant& variant = package.variants[index];
    const Requirements& own = requirements[index];
    for (const std::string& member : own.feature_members) add_distinct(members, member);
    for (const std::string& query : own.extension_queries) add_distinct(queries, query);
    const std::set<std::size_t> kernels = variant.module_places();
    text += filled_template("variant.c.in", package.name,
                            {{"LABEL", variant.label()},
                             {"INDEX", std::to_string(index)},
                             {"KERNELS", fmt::format("{}", fmt::join(kernels, ", "))},
                             {"DEVICE_CHECKS", join(own.device_checks, "\n")}});
    rows.push_back(
        fmt::format("{{\"{2}\", {0}_impl_lacks{1}, {3}, {0}_impl_kernels{1}, {0}_impl_setup{1}, "
                    "{0}_impl_tiers{1}}}",
                    package.name, index, variant.name, kernels.size()));
  }
  Names offers;
  for (const Offer& offer : offers_of(package)) {
    offers.push_back(fmt::format("{{{}, {:#x}, {:#x}, {:#x}}}", offer.variant, offer.vendor_id,
                                 offer.first_device_id, offer.last_device_id));
  }
  return {{"MOST_EXTENSIONS", std::to_string(queries.size() + 2)},
          {"FEATURE_MEMBERS", join(members, "\n")},
          {"EXTENSION_QUERIES", join(queries, "\n")},
          {"VARIANT_CODE", text},
          {"VARIANTS", c_list(rows, 1)},
          {"OFFERS", c_list(offers, 1)},
          {"OFFER_COUNT", std::to_string(offers.size())}};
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
  for (const Variant& variant : package.variants) {
    // Only a manifest's shaders take descriptors, and they have one tier.
    for (const Step& step : variant.full().plan.steps) {
      const std::size_t index = variant.places.at(step.kernel);
      descriptors += package.modules[index].descriptors.size();
      for (std::uint32_t set = 0; set < package.modules[index].set_count(); ++set)
        layouts_of_sets.push_back(first_layouts[index] + set);
    }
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
  std::vector<Requirements> requirements;
  requirements.reserve(package.variants.size());
  for (const Variant& variant : package.variants)
    requirements.push_back(requirements_of(package, variant));
  Names members;
  for (const Port& port : package.ports())
    members.push_back(fmt::format("  {}_buffer {};", package.name, port.name));
  Params values{{"CONTRACT", contract_of(package, requirements)},
                {"MACROS", macros_code(package)},
                {"BUFFER_MEMBERS", join(members, "\n")},
                {"SCRATCH_ALIGNMENT", std::to_string(scratch_alignment)}};
  values.merge(kernel_values(package));
  values.merge(variant_values(package, requirements));
  values.merge(command_values(package));
  if (package.has_capacity()) values["CAPACITY"] = "";
  if (package.has_descriptors()) values.merge(descriptor_values(package));
  values["COMMANDS"] = filled_template("commands.c.in", package.name, values);
  values["UNPACKING"] = filled_template("unpacking.c.in", package.name, values);
  values["RECORDING"] = filled_template("recording.c.in", package.name, values);
  return filled_template("header.h.in", package.name, values);
}

}  // namespace gpuprim
