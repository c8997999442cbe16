#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "primitives/primitive.hpp"
#include "shaders/module_facts.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim {

/// One kernel, compiled.
struct Module {
  /// Such as `sort_2_scatter.spv`.
  std::string file;
  Kernel kernel;
  Spirv code;
  ModuleFacts facts;
  /// Those that the shader uses, and any others that a step binds for it.
  std::map<DescriptorPlace, ShaderInterface::Descriptor> descriptors;
  /// The text of each file that it was compiled from, by name.
  Params sources;
  /// The flags with which `glslc` gives this code. Empty if another program compiled it.
  Names glslc_flags;
  /// Whether it relies on the lockstep of a software driver's lanes.
  bool needs_cpu = false;

  std::uint32_t threads() const {
    return facts.workgroup[0] * facts.workgroup[1] * facts.workgroup[2];
  }
  std::uint32_t set_count() const {
    return descriptors.empty() ? 0 : descriptors.rbegin()->first.set + 1;
  }
};

/// Where one of a Plan's buffers lies among the caller's.
struct Placement {
  /// The buffer's own name for an input or an output, and `scratch` for all others.
  std::string member;
  std::uint64_t offset = 0;
};

/// A Plan with all that it takes to run without gpuprim.
struct Package {
  /// Of the header, and the start of each name in it.
  std::string name;
  Case subject;
  Device device;
  Plan plan;
  std::vector<Module> modules;
  /// By a buffer's place in the Plan.
  std::vector<Placement> placements;
  std::uint64_t scratch_bytes = 0;
  /// So many at the start of the scratch carry over from run to run.
  std::uint64_t kept_bytes = 0;
  /// The room on both sides of each buffer, which only a program that looks for overruns has.
  std::uint64_t guard = 0;

  std::size_t module_of(const Step& step) const;
  /// The inputs and outputs, in the Plan's order.
  std::vector<Port> ports() const;
  const Buffer& buffer_of(const Port& port) const { return plan.buffers.at(*plan.find(port.name)); }
  bool has_descriptors() const;
  /// Where the scratch holds the number of items in the outputs, if a stage before the last decides
  /// it.
  std::optional<std::uint64_t> length_offset() const;
  /// Such as `SORT_INPUT_BYTES`.
  std::string macro(const std::string& ending) const { return upper_case(name + '_' + ending); }
};

/// Whether the buffer carries its content from run to run.
inline bool is_kept(const Buffer& buffer) {
  return buffer.role == BufferRole::persistent || buffer.role == BufferRole::constant;
}

/// Throws CaseError if a kernel does not compile.
Package make_package(std::string name, Case subject, Device device, Plan plan,
                     const CompileSettings& settings, std::uint64_t guard);

}  // namespace gpuprim
