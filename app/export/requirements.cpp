#include "export/requirements.hpp"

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
    add_distinct(found_.extension_checks,
                 fmt::format("  {}(features->core, {},\n      {});", package_->macro("impl_chain"),
                             place, replaced(flag.type_name, "VK_STRUCTURE_TYPE_", "")));
  }

  void operator()(const Extension* extension) {
    const std::string is_absent =
        fmt::format("!{}_impl_add_extension(enumerate, gpu, \"{}\", features)", package_->name,
                    extension->name);
    add_distinct(
        found_.extension_checks,
        lack(is_absent + (extension->is_core_in_1_3 ? " && !is_1_3" : ""), extension->name));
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
  const Package* package_;
  Requirements found_;
};

/// An indirect grid is taken to have at most a thread for each item.
Grid largest_grid(const Package& package) {
  Grid largest{};
  for (const Step& step : package.plan.steps) {
    const std::uint64_t groups =
        ceil_div(package.subject.n(), package.modules[package.module_of(step)].threads());
    const Grid grid = std::holds_alternative<Grid>(step.groups)
                          ? std::get<Grid>(step.groups)
                          : fold_grid(groups, package.device.limits);
    for (std::size_t axis = 0; axis < grid.size(); ++axis)
      largest.at(axis) = std::max(largest.at(axis), grid.at(axis));
  }
  return largest;
}

void add_limits(Collector& collector, const Package& package) {
  const auto most = [&](const auto& amount_of) {
    std::uint64_t amount = 0;
    for (const Module& module : package.modules)
      amount = std::max<std::uint64_t>(amount, std::invoke(amount_of, module));
    return amount;
  };
  const DeviceLimits promised = portable_device(package.device).limits;
  collector.add_limit("maxComputeWorkGroupInvocations", most(&Module::threads),
                      promised.max_workgroup);
  collector.add_limit("maxComputeSharedMemorySize",
                      most([](const Module& each) { return each.facts.shared_bytes; }),
                      promised.shared_bytes);
  collector.add_limit("maxBoundDescriptorSets", most(&Module::set_count), 4);
  const Grid grid = largest_grid(package);
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    collector.add_limit(fmt::format("maxComputeWorkGroupSize[{}]", axis),
                        most([&](const Module& each) { return each.facts.workgroup.at(axis); }),
                        promised.max_workgroup);
    collector.add_limit(fmt::format("maxComputeWorkGroupCount[{}]", axis), grid.at(axis),
                        promised.max_groups.at(axis));
  }
  std::uint64_t range = 0;
  for (const Step& step : package.plan.steps) {
    for (const Binding& binding : step.bindings) range = std::max(range, binding.bytes);
  }
  collector.add_limit("maxStorageBufferRange", range, 1 << 27);
}

bool takes_no_ticket(const Module& module) {
  const Macros& macros = module.kernel.macros;
  return !module.kernel.user && macros.contains("TICKET") && macros.at("TICKET") == "0";
}

}  // namespace

Requirements requirements_of(const Package& package) {
  Collector collector(package);
  collector(flag_named("bufferDeviceAddress"));
  if (package.plan.is_robust()) collector(flag_named("robustBufferAccess"));
  for (const Module& module : package.modules) {
    for (const Need& need : needs_of(module.facts)) std::visit(collector, need);
  }
  add_limits(collector, package);
  if (std::ranges::any_of(package.modules, &Module::needs_cpu))
    collector.add_device_type(
        true, "a software driver, since they rely on its lanes running in lockstep");
  if (std::ranges::any_of(package.modules, takes_no_ticket))
    collector.add_device_type(false,
                              "a GPU, since they were tuned for workgroups that start in order");
  return collector.take();
}

}  // namespace gpuprim
