#include "shaders/module_facts.hpp"

#include <map>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "base/errors.hpp"
#include "shaders/instructions.hpp"

namespace gpuprim {
namespace {

class FactFinder {
 public:
  explicit FactFinder(std::string entry) : entry_name_(std::move(entry)) {}

  /// `words` are those after the opcode's.
  void take(spv::Op op, std::span<const std::uint32_t> words) {
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : 0; };
    switch (op) {
      case spv::OpExtension:
        facts_.extensions.push_back(text_of(words));
        break;
      case spv::OpEntryPoint:
        if (words.size() > 2 && text_of(words.subspan(2)) == entry_name_) entry_ = word(1);
        break;
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        take_mode(word(0), word(1), {word(2), word(3), word(4)});
        break;
      case spv::OpDecorate:
        if (word(1) == spv::DecorationBuiltIn && word(2) == spv::BuiltInWorkgroupSize)
          size_constant_ = word(0);
        break;
      case spv::OpConstantComposite:
        if (word(1) == size_constant_) size_ids_ = {word(2), word(3), word(4)};
        break;
      case spv::OpCapability:
        facts_.capabilities.push_back(word(0));
        facts_.has_explicit_shared_layout |=
            word(0) == spv::CapabilityWorkgroupMemoryExplicitLayoutKHR;
        break;
      case spv::OpConstant:
        constants_[word(1)] = word(2);
        break;
      case spv::OpTypeBool:
        sizes_[word(0)] = 4;
        break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        sizes_[word(0)] = word(1) / 8;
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
        if (word(2) != spv::StorageClassWorkgroup) break;
        shared_variables_[word(1)] = word(0);
        facts_.initialises_shared |= word(3) != 0;
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpLoad:
        use(word(2));
        break;
      case spv::OpStore:
        use(word(0));
        break;
      default:
        break;
    }
  }

  ModuleFacts facts() {
    for (std::size_t axis = 0; size_ids_ && axis < size_ids_->size(); ++axis)
      facts_.workgroup.at(axis) = constants_[size_ids_->at(axis)];
    return facts_;
  }

 private:
  void take_mode(std::uint32_t entry, std::uint32_t mode, std::array<std::uint32_t, 3> sides) {
    if (entry != entry_) return;
    const std::map<std::uint32_t, std::string_view> float_controls{
        {spv::ExecutionModeDenormPreserve, "DenormPreserve"},
        {spv::ExecutionModeDenormFlushToZero, "DenormFlushToZero"},
        {spv::ExecutionModeSignedZeroInfNanPreserve, "SignedZeroInfNanPreserve"},
        {spv::ExecutionModeRoundingModeRTE, "RoundingModeRTE"},
        {spv::ExecutionModeRoundingModeRTZ, "RoundingModeRTZ"}};
    if (float_controls.contains(mode))
      facts_.named_needs.insert(fmt::format("shader{}Float{}", float_controls.at(mode), sides[0]));
    if (mode == spv::ExecutionModeLocalSize) facts_.workgroup = sides;
    if (mode != spv::ExecutionModeLocalSizeId) return;
    size_ids_ = sides;
    facts_.has_workgroup_size_by_id = true;
  }

  void add(std::uint32_t type, std::uint32_t part, std::uint64_t count) {
    sizes_[type] += sizes_[part] * count;
  }

  /// A shared variable takes memory only if it is used, and only once.
  void use(std::uint32_t variable) {
    const auto found = shared_variables_.extract(variable);
    if (found.empty()) return;
    // Blocks with an explicit layout overlay each other.
    const std::uint64_t bytes = sizes_[found.mapped()];
    facts_.shared_bytes = facts_.has_explicit_shared_layout ? std::max(facts_.shared_bytes, bytes)
                                                            : facts_.shared_bytes + bytes;
  }

  ModuleFacts facts_;
  std::string entry_name_;
  std::uint32_t entry_ = 0;
  /// A constant that is decorated as the workgroup's size overrides the execution mode.
  std::uint32_t size_constant_ = 0;
  std::optional<std::array<std::uint32_t, 3>> size_ids_;
  std::map<std::uint32_t, std::uint32_t> constants_;
  /// Of each type, in bytes.
  std::map<std::uint32_t, std::uint64_t> sizes_;
  /// The type of each that has not been used yet.
  std::map<std::uint32_t, std::uint32_t> shared_variables_;
};

/// Empty for an instruction that is not atomic.
std::string_view atomic_feature_ending(spv::Op op) {
  if (op == spv::OpAtomicFAddEXT) return "AtomicAdd";
  if (op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT) return "AtomicMinMax";
  return op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor ? "Atomics" : "";
}

/// An atomic load, store or exchange declares no capability, and a capability does not say whether
/// it is for a buffer or for shared memory.
std::set<std::string> atomic_features_of(const Spirv& code) {
  // For each such type, its part of a feature's name. For each pointer to one, the memory's too.
  std::map<std::uint32_t, std::string> names;
  std::set<std::string> features;
  for_each_instruction(code, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::OpTypeFloat && words.size() >= 2)
      names[words[0]] = fmt::format("Float{}", words[1]);
    if (words.size() < 3) return;
    if (op == spv::OpTypeInt && words[1] == 64) names[words[0]] = "Int64";
    if (op == spv::OpTypePointer && names.contains(words[2]))
      names[words[0]] =
          (words[1] == spv::StorageClassWorkgroup ? "Shared" : "Buffer") + names.at(words[2]);
    const bool makes_pointer =
        op == spv::OpVariable || op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain;
    if (makes_pointer && names.contains(words[0])) names[words[1]] = names.at(words[0]);
    const std::uint32_t pointer = words[op == spv::OpAtomicStore ? 0 : 2];
    const std::string_view ending = atomic_feature_ending(op);
    if (!ending.empty() && names.contains(pointer))
      features.insert(fmt::format("shader{}{}", names.at(pointer), ending));
  });
  return features;
}

}  // namespace

void require_valid(const Spirv& code, const Kernel& kernel) {
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        if (problem.empty()) problem = trimmed(replaced(message, "\n", " "));
      });
  // Whether these layouts are allowed depends on the device.
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  if (tools.Validate(code.data(), code.size(), options)) return;
  if (problem.starts_with("Invalid capability") || problem.starts_with("Invalid execution mode")) {
    throw Unsupported(
        "{} is damaged, or newer than the SPIRV-Tools that gpuprim was built with: {}", kernel.path,
        problem);
  }
  throw CaseError("{} is not valid SPIR-V: {}", kernel.path, problem);
}

Spirv specialized(const Spirv& code, const Kernel& kernel) {
  if (!kernel.user) return code;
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

ModuleFacts facts_of(const Spirv& code, const Kernel& kernel) {
  const Spirv plain = specialized(code, kernel);
  FactFinder finder(kernel.user.value_or(UserShader()).entry);
  for_each_instruction(plain, [&](spv::Op op, auto words) { finder.take(op, words); });
  ModuleFacts facts = finder.facts();
  facts.named_needs.merge(atomic_features_of(code));
  facts.minor_version = code.at(1) >> 8 & 0xFF;
  return facts;
}

void require_room(const ModuleFacts& facts, const Kernel& kernel, const DeviceLimits& limits) {
  if (facts.shared_bytes <= limits.shared_bytes) return;
  throw Unsupported("{} needs {} bytes of shared memory, over the device's limit of {}",
                    kernel.path, facts.shared_bytes, limits.shared_bytes);
}

}  // namespace gpuprim
