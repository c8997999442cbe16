#pragma once

// What SPIR-V asks of a device, in Vulkan's names. The backend holds a device against it, and an
// exported header does the same in C.

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "shaders/module_facts.hpp"

namespace gpuprim::vulkan {

/// A VkBool32 in a structure of features or properties.
struct Flag {
  /// Such as `features.shaderInt64`.
  std::string member;
  std::string structure;
  std::string type_name;
  /// Its structure's VkStructureType.
  std::uint32_t type = 0;
  std::size_t offset = 0;

  std::string name() const { return member.substr(member.find('.') + 1); }
  /// A property is only there or not, and a feature must also be enabled.
  bool is_property() const { return structure.ends_with("Properties"); }
};

struct Extension {
  const char* name;
  /// The SPIR-V extensions that it brings.
  Names spirv;
  /// One of its features, if it has any. A module that declares the SPIR-V extension needs that one
  /// unless the module's own instructions say which it needs.
  std::string feature;
  bool is_core_in_1_3 = false;
};

struct SubgroupOperation {
  std::string words;
  std::string bit_name;
  std::uint32_t bit = 0;
};

struct Version13 {};
/// A SPIR-V extension for which gpuprim knows no Vulkan extension.
struct UnknownExtension {
  std::string name;
};

using Need = std::variant<Version13, const Extension*, UnknownExtension, Flag, SubgroupOperation>;

/// Those that a compute shader could need, and a few that the backend uses itself.
const std::vector<Extension>& known_extensions();
/// Where two flags have one name, the name of its structure picks each.
const Flag& flag_named(const std::string& name);

/// All that Vulkan 1.2 does not promise, or that must be enabled. Some may be listed twice.
std::vector<Need> needs_of(const ModuleFacts& module);
std::string name_of(const Need& need);

}  // namespace gpuprim::vulkan
