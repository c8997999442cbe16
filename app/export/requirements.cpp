#include "export/requirements.hpp"

#include <fmt/ranges.h>

#include "backends/vulkan/needs.hpp"
#include "base/errors.hpp"
#include "export/c_text.hpp"
#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

using namespace vulkan;

std::string refusal(const std::string& condition, const std::string& reason) {
  return fmt::format("  if ({})\n    return {};", condition, c_string(reason));
}

std::string lack(const std::string& condition, const std::string& what) {
  return refusal(condition, "the device lacks " + what);
}

class Collector {
 public:
  explicit Collector(const Package& package) : package_(&package) {}

  Requirements take() { return std::move(found_); }

  void operator()(const Flag& flag) {
    const std::string member = flag.structure.substr(std::string_view("VkPhysicalDevice").size());
    const std::string holder = member == "Features2" ? "core" : member;
    const std::string place = (flag.is_property() ? "properties->" : "features->") + holder;
    add_distinct(found_.device_checks,
                 lack(fmt::format("!{}.{}", place, flag.member), flag.name()));
    add_distinct(flag.is_property() ? found_.to_have : found_.to_enable,
                 flag.structure + '.' + flag.member);
    if (flag.is_property() || holder == "core" || holder.starts_with("Vulkan1")) return;
    add_distinct(found_.feature_members, fmt::format("  {} {};", flag.structure, member));
    std::string query =
        fmt::format("{}(features->core, {},\n        {});", package_->macro("impl_chain"), place,
                    replaced(flag.type_name, "VK_STRUCTURE_TYPE_", ""));
    for (const Extension& extension : known_extensions()) {
      if (!extension.feature.empty() && flag_named(extension.feature).type == flag.type)
        query = fmt::format("if ({})\n    {}", is_offered(extension), query);
    }
    add_distinct(found_.extension_queries, "  " + query);
  }

  void operator()(const Extension* extension) {
    add_distinct(found_.extension_queries,
                 fmt::format("  {}_impl_add_extension(enumerate, gpu, \"{}\", features);",
                             package_->name, extension->name));
    add_distinct(found_.device_checks,
                 lack(fmt::format("!{}_impl_is_listed(features, \"{}\"){}", package_->name,
                                  extension->name, extension->is_core_in_1_3 ? " && !is_1_3" : ""),
                      extension->name));
    add_distinct(found_.to_enable, std::string(extension->name) +
                                       (extension->is_core_in_1_3 ? ", or Vulkan 1.3" : ""));
  }

  void operator()(const SubgroupOperation& operation) {
    add_distinct(found_.to_have, operation.bit_name);
    add_distinct(
        found_.device_checks,
        lack(fmt::format("!(properties->subgroup.supportedOperations & {})", operation.bit_name),
             operation.words));
  }

  void operator()(Version13 /*unused*/) {
    add_distinct(found_.to_enable, "Vulkan 1.3");
    add_distinct(found_.device_checks, lack("!is_1_3", "Vulkan 1.3"));
  }

  void operator()(const UnknownExtension& unknown) const {
    throw Unsupported("a shader needs {}", name_of(unknown));
  }

  /// A limit that Vulkan promises is checked all the same, but not worth a line of the contract.
  void add_limit(const std::string& limit, std::uint64_t needed, std::uint64_t promised) {
    const std::string words = fmt::format("{} of at least {}", limit, needed);
    if (needed > promised) found_.to_have.push_back(words);
    if (needed > 1)
      found_.device_checks.push_back(
          lack(fmt::format("limits->{} < {}u", limit, needed), "a " + words));
  }

  void add_device_type(bool must_be_cpu, const std::string& words) {
    found_.to_have.push_back(words);
    found_.device_checks.push_back(
        refusal(fmt::format("properties->core.properties.deviceType {} VK_PHYSICAL_DEVICE_TYPE_CPU",
                            must_be_cpu ? "!=" : "=="),
                "the kernels need " + words));
  }

 private:
  std::string is_offered(const Extension& extension) const {
    return fmt::format("{}_impl_add_extension(enumerate, gpu, \"{}\", features){}", package_->name,
                       extension.name, extension.is_core_in_1_3 ? " || is_1_3" : "");
  }

  const Package* package_;
  Requirements found_;
};

/// An indirect grid is taken to have at most a thread for each item.
Grid largest_grid(const Package& package, const Variant& variant) {
  Grid largest{};
  for (const Tier& tier : variant.tiers) {
    for (const Step& step : tier.steps()) {
      const std::uint64_t groups =
          ceil_div(tier.capacity, package.module_of(variant, step).threads());
      const Grid grid = std::holds_alternative<Grid>(step.groups)
                            ? std::get<Grid>(step.groups)
                            : fold_grid(groups, variant.device.limits);
      for (std::size_t axis = 0; axis < grid.size(); ++axis)
        largest.at(axis) = std::max(largest.at(axis), grid.at(axis));
    }
  }
  return largest;
}

void add_limits(Collector& collector, const Package& package, const Variant& variant) {
  const auto most = [&](const auto& amount_of) {
    std::uint64_t amount = 0;
    for (const std::size_t place : variant.module_places())
      amount = std::max<std::uint64_t>(amount, std::invoke(amount_of, package.modules[place]));
    return amount;
  };
  const DeviceLimits promised = portable_device(variant.device).limits;
  collector.add_limit("maxComputeWorkGroupInvocations", most(&Module::threads),
                      promised.max_workgroup);
  collector.add_limit("maxComputeSharedMemorySize",
                      most([](const Module& each) { return each.facts.shared_bytes; }),
                      promised.shared_bytes);
  collector.add_limit("maxBoundDescriptorSets", most(&Module::set_count), 4);
  const Grid grid = largest_grid(package, variant);
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    collector.add_limit(fmt::format("maxComputeWorkGroupSize[{}]", axis),
                        most([&](const Module& each) { return each.facts.workgroup.at(axis); }),
                        promised.max_workgroup);
    collector.add_limit(fmt::format("maxComputeWorkGroupCount[{}]", axis), grid.at(axis),
                        promised.max_groups.at(axis));
  }
  std::uint64_t range = 0;
  for (const Step& step : variant.full().plan.steps) {
    for (const Binding& binding : step.bindings) range = std::max(range, binding.bytes);
  }
  collector.add_limit("maxStorageBufferRange", range, 1 << 27);
}

bool takes_no_ticket(const Module& module) {
  const Macros& macros = module.kernel.macros;
  return !module.kernel.user && macros.contains("TICKET") && macros.at("TICKET") == "0";
}

}  // namespace

Requirements requirements_of(const Package& package, const Variant& variant) {
  Collector collector(package);
  collector(flag_named("bufferDeviceAddress"));
  if (variant.full().plan.is_robust()) collector(flag_named("robustBufferAccess"));
  bool needs_cpu = false;
  bool needs_order = false;
  std::set<std::uint32_t> lanes;
  for (const std::size_t place : variant.module_places()) {
    const Module& module = package.modules[place];
    for (const Need& need : needs_of(module.facts)) std::visit(collector, need);
    needs_cpu |= module.needs_cpu && variant.device.is_cpu_driver();
    needs_order |= takes_no_ticket(module);
    if (module.kernel.full_subgroup != 0) lanes.insert(module.kernel.full_subgroup);
  }
  add_limits(collector, package, variant);
  if (needs_cpu)
    collector.add_device_type(
        true, "a software driver, since they rely on its lanes running in lockstep");
  if (needs_order) {
    collector.add_device_type(false,
                              "a GPU, since they were tuned for workgroups that start in order");
  } else if (variant.is_for_a_family()) {
    collector.add_device_type(false, "a GPU");
  }
  Requirements requirements = collector.take();
  requirements.has_subgroups = !lanes.empty();
  if (requirements.has_subgroups) {
    requirements.to_have.push_back(
        fmt::format("subgroups of {} lanes, as its own size or one that can be pinned",
                    fmt::join(lanes, " and ")));
  }
  return requirements;
}

}  // namespace gpuprim
