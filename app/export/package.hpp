#pragma once

// All that it takes to run a case without gpuprim. A package has a variant for each kind of device,
// and a variant has a tier for each range of capacities.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/planner.hpp"
#include "shaders/module_facts.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim {

/// One kernel, compiled.
struct Module {
  /// Such as `sort_2_scatter.spv`. Only the kernels for the full capacity have a file.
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

/// The Plan for the runs of up to `capacity` items that no smaller tier takes.
struct Tier {
  std::uint64_t capacity = 0;
  Plan plan;
  /// For a run with a smaller capacity, if there can be one.
  std::optional<Step> clamping;
  /// One for each of the case's `in_place_outputs`.
  std::vector<Step> stagings;
  /// By a buffer's place in the Plan. After those comes that of the clamped count, if there is one.
  std::vector<Placement> placements;
  /// What it needs out of place. That is never less than a smaller tier does.
  std::uint64_t scratch_bytes = 0;

  /// The clamping, the stagings, and then the Plan's steps.
  std::vector<Step> steps() const;
};

/// The kernels for one kind of device.
struct Variant {
  /// As `--for` spells it.
  std::string name;
  /// If it is set, they are for this one of the family's architectures alone.
  std::string architecture;
  /// What they were planned for.
  Device device;
  /// From the smallest capacity to the case's `n`.
  std::vector<Tier> tiers;
  /// The package takes these over.
  std::vector<Module> modules;
  /// Each kernel's place among the modules.
  std::map<Kernel, std::size_t> places;
  /// Where they were verified, in words.
  std::string verification;

  /// Such as `nvidia-hopper`.
  std::string label() const { return architecture.empty() ? name : name + '-' + architecture; }
  bool is_for_a_family() const { return name != "device" && name != "portable"; }
  const Tier& full() const { return tiers.back(); }
  /// Of all its kernels, each once.
  std::set<std::size_t> module_places() const;
};

struct Package {
  /// Of the header, and the start of each name in it.
  std::string name;
  Case subject;
  std::vector<Variant> variants;
  std::vector<Module> modules;
  /// So many at the start of the scratch carry over from run to run. Each tier has its own part.
  std::uint64_t kept_bytes = 0;
  /// The room on both sides of each buffer, which only a program that looks for overruns has.
  std::uint64_t guard = 0;

  /// The variant that is likeliest to run on the device that made the export.
  const Variant& main_variant() const;
  /// That variant's Plan for the full capacity. All Plans have the same inputs and outputs.
  const Plan& plan() const { return main_variant().full().plan; }
  /// The widest of any variant at the full capacity.
  Leeway leeway() const;
  const Module& module_of(const Variant& variant, const Step& step) const {
    return modules.at(variant.places.at(step.kernel));
  }
  /// The inputs and outputs, in the Plan's order.
  std::vector<Port> ports() const;
  const Buffer& buffer_of(const Port& port) const {
    return plan().buffers.at(*plan().find(port.name));
  }
  bool has_descriptors() const;
  /// Whether a run may choose its capacity, and whether it may be in place. A reproducer's may not.
  bool has_capacity() const { return main_variant().full().clamping.has_value(); }
  bool has_in_place() const { return !main_variant().full().stagings.empty(); }
  /// Enough for any run on any device.
  std::uint64_t scratch_bytes() const;
  /// Where the scratch holds the number of items in the outputs, if a stage before the last decides
  /// it.
  std::optional<std::uint64_t> length_offset() const;
  /// Such as `SORT_INPUT_BYTES`.
  std::string macro(const std::string& ending) const { return upper_case(name + '_' + ending); }
};

/// No device asks for more of a descriptor's offset, and it is a multiple of any cache line.
inline constexpr std::uint64_t scratch_alignment = 256;

/// Whether the buffer carries its content from run to run.
inline bool is_kept(const Buffer& buffer) {
  return buffer.role == BufferRole::persistent || buffer.role == BufferRole::constant;
}

/// Whether a header for the case can let each run choose its capacity.
bool takes_any_capacity(const Case& subject);

/// The tiers of an export. Throws Unsupported if the target cannot run the case.
std::vector<Tier> tiers_for(const Case& subject, const Target& target);

/// Gives the variant its modules. Throws CaseError if a kernel does not compile.
void compile_variant(Variant& variant, const CompileSettings& settings);

Package make_package(std::string name, Case subject, std::vector<Variant> variants,
                     std::uint64_t guard = 0);

}  // namespace gpuprim
