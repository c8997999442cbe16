#include "plan/shape.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

/// The device's own size where whole subgroups of it fill the workgroup, else the next that do.
std::uint32_t automatic_subgroup(const SubgroupSupport& support, std::uint32_t workgroup) {
  const std::uint32_t preferred = support.measured != 0 ? support.measured : 4;
  std::uint32_t best = 1;
  for (const std::uint32_t size : subgroup_sizes) {
    if (size <= preferred && workgroup % size == 0) best = size;
  }
  return best;
}

}  // namespace

std::uint32_t Shape::library_shared_bytes() const {
  return 16 * subgroups() + (emulated ? 4 * workgroup : 0) + 32;
}

Kernel Shape::kernel(const std::string& path, const Constants& constants) const {
  Constants all{
      {"WORKGROUP", workgroup}, {"ITEMS", items}, {"SUBGROUP", subgroup}, {"EMULATED", emulated}};
  all.insert(constants.begin(), constants.end());
  Kernel kernel = plain_kernel(path, all);
  kernel.pinned_subgroup = pinned ? subgroup : 0;
  kernel.full_subgroup = emulated ? 0 : subgroup;
  return kernel;
}

Shape fit_shape(const Device& device, std::uint32_t workgroup, std::uint32_t items,
                std::optional<std::uint32_t> subgroup) {
  if (workgroup > device.limits.max_workgroup) {
    throw Unsupported("workgroup {} is over the device's limit of {} threads", workgroup,
                      device.limits.max_workgroup);
  }
  const SubgroupSupport& support = device.subgroup;
  Shape shape{workgroup, items, subgroup.value_or(automatic_subgroup(support, workgroup))};
  if (workgroup % shape.subgroup != 0) {
    throw Unsupported("workgroup {} is not a multiple of subgroup {}", workgroup, shape.subgroup);
  }
  shape.pinned = has(support.pinnable, shape.subgroup) &&
                 shape.subgroups() <= support.max_pinned_per_workgroup;
  // A pipeline that neither pins a size nor allows it to vary gets the reported one.
  const bool is_own_size = !support.misreported() && shape.subgroup == support.measured;
  shape.emulated = !shape.pinned && !is_own_size;
  return shape;
}

bool runs_natively(const Device& device, std::uint32_t subgroup) {
  return !fit_shape(device, subgroup, 1, subgroup).emulated;
}

Device portable_device(Device device) {
  device.subgroup = {.reported = device.subgroup.reported};
  const DeviceLimits own = device.limits;
  device.limits = {.max_workgroup = plain_workgroup,
                   .shared_bytes = 16384,
                   .max_groups = {65535, 65535, 65535},
                   .max_buffer_bytes = own.max_buffer_bytes,
                   .max_binding_bytes = own.max_binding_bytes,
                   .binding_alignment = 256,
                   .memory_bytes = own.memory_bytes,
                   .float64 = own.float64};
  return device;
}

Kernel plain_kernel(const std::string& path, const Constants& constants) {
  Kernel kernel{.path = path, .macros = {{"WORKGROUP", std::to_string(plain_workgroup)}}};
  for (const auto& [name, value] : constants) kernel.macros[name] = std::to_string(value);
  return kernel;
}

Constants element_constants(ElementType type) {
  Constants constants{{"ELEMENT_WORDS", bytes_of(widened(type)) / 4},
                      {"ELEMENT_UNSIGNED", is_unsigned(type)},
                      {"ELEMENT_FLOAT", is_float(type)}};
  if (is_narrow(type))
    constants.insert({{"ITEM_BITS", bits_of(type)}, {"ELEMENT_HALF", type == ElementType::f16}});
  return constants;
}

Constants sum_constants(ElementType items, ElementType results) {
  Constants constants = element_constants(widened(results));
  if (!is_narrow(items) && bytes_of(items) == bytes_of(results)) return constants;
  constants.insert({{"WIDENS_VALUES", 1},
                    {"ITEM_BITS", bits_of(items)},
                    {"ITEM_UNSIGNED", is_unsigned(items)},
                    {"ITEM_HALF", items == ElementType::f16},
                    {"RESULT_BITS", bits_of(results)}});
  return constants;
}

Constants without_conversions(Constants constants) {
  for (const char* name : {"WIDENS_VALUES", "ITEM_BITS", "RESULT_BITS"}) constants.erase(name);
  return constants;
}

}  // namespace gpuprim
