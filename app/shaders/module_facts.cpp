#include "shaders/module_facts.hpp"

#include <map>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <spirv/unified1/spirv.hpp>

namespace gpuprim {
namespace {

constexpr std::size_t header_words = 5;
constexpr std::uint32_t version_1_3 = 0x10300;

/// Turns the module's specialization constants into plain ones.
Spirv specialized(const Spirv& code, const Kernel& kernel) {
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> values;
  for (const auto& [id, value] : kernel.user->constants) values[id] = {value};
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
      .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Spirv result;
  // A module that is newer than this SPIRV-Tools may still be right, and the driver decides.
  return optimizer.Run(code.data(), code.size(), &result, options) ? result : code;
}

class FactFinder {
 public:
  /// `words` are those after the opcode's.
  void take(spv::Op op, std::span<const std::uint32_t> words) {
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : 0; };
    switch (op) {
      case spv::OpCapability:
        facts.has_explicit_shared_layout |=
            word(0) == spv::CapabilityWorkgroupMemoryExplicitLayoutKHR;
        break;
      case spv::OpConstant:
        constants_[word(1)] = word(2);
        break;
      case spv::OpTypeBool:
        sizes_[word(0)] = {4, 1};
        break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        sizes_[word(0)] = {word(1) / 8, 1};
        break;
      case spv::OpTypeVector:
      case spv::OpTypeMatrix:
        add(word(0), word(1), word(2));
        break;
      case spv::OpTypeArray:
        add(word(0), word(1), constants_[word(2)]);
        break;
      case spv::OpTypeStruct:
        for (std::size_t member = 1; member < words.size(); ++member) add(word(0), word(member), 1);
        break;
      case spv::OpTypePointer:
        if (word(1) == spv::StorageClassWorkgroup) add(word(0), word(2), 1);
        break;
      case spv::OpVariable:
        if (word(2) == spv::StorageClassWorkgroup) shared_variables_[word(1)] = word(0);
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpLoad:
        use(word(2));
        break;
      case spv::OpStore:
        use(word(0));
        break;
      case spv::OpControlBarrier:
        facts.has_subgroup_barrier |= constants_[word(0)] == spv::ScopeSubgroup;
        break;
      default:
        break;
    }
  }

  ModuleFacts facts;

 private:
  struct Size {
    std::uint64_t bytes = 0;
    std::uint64_t scalars = 0;
  };

  void add(std::uint32_t type, std::uint32_t part, std::uint64_t count) {
    const Size each = sizes_[part];
    sizes_[type].bytes += each.bytes * count;
    sizes_[type].scalars += each.scalars * count;
  }

  /// A shared variable takes memory only if it is used, and only once.
  void use(std::uint32_t variable) {
    const auto found = shared_variables_.extract(variable);
    if (found.empty()) return;
    facts.shared_bytes += sizes_[found.mapped()].bytes;
    facts.shared_scalars += sizes_[found.mapped()].scalars;
  }

  std::map<std::uint32_t, std::uint32_t> constants_;
  std::map<std::uint32_t, Size> sizes_;
  /// The type of each that has not been used yet.
  std::map<std::uint32_t, std::uint32_t> shared_variables_;
};

}  // namespace

ModuleFacts facts_of(const Spirv& code, const Kernel& kernel) {
  const Spirv plain = kernel.user ? specialized(code, kernel) : code;
  FactFinder finder;
  finder.facts.predates_subgroups = plain.at(1) < version_1_3;
  for (auto rest = std::span(plain).subspan(header_words); !rest.empty();) {
    const std::size_t length =
        std::clamp<std::size_t>(rest[0] >> spv::WordCountShift, 1, rest.size());
    finder.take(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  return finder.facts;
}

}  // namespace gpuprim
