#include "shaders/loop_probe.hpp"

#include <set>
#include <spirv-tools/libspirv.hpp>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t version_1_3 = 0x10300;

constexpr const char* probe_decorations = R"(
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4
OpMemberDecorate %block 2 Offset 8
OpDecorate %words DescriptorSet 0
OpDecorate %words Binding )";

constexpr const char* probe_declarations = R"(
%block = OpTypeStruct %uint %uint %uint
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%words = OpVariable %to_block StorageBuffer
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%three = OpConstant %uint 3
)";

/// for (turn = value = 0; turn < words[0]; ++turn) value = 3 * value + 1;
/// if (value != words[1]) words[2] = 1;
constexpr const char* probe_function = R"(
%probe = OpFunction %void None %procedure
%start = OpLabel
%at_turns = OpAccessChain %to_word %words %zero
%at_right = OpAccessChain %to_word %words %one
%at_cut = OpAccessChain %to_word %words %two
%turns = OpLoad %uint %at_turns
%right = OpLoad %uint %at_right
OpBranch %head
%head = OpLabel
%turn = OpPhi %uint %zero %start %next_turn %body
%value = OpPhi %uint %zero %start %next_value %body
%goes_on = OpULessThan %bool %turn %turns
OpLoopMerge %after %body None
OpBranchConditional %goes_on %body %after
%body = OpLabel
%next_turn = OpIAdd %uint %turn %one
%tripled = OpIMul %uint %value %three
%next_value = OpIAdd %uint %tripled %one
OpBranch %head
%after = OpLabel
%was_cut = OpINotEqual %bool %value %right
OpSelectionMerge %end None
OpBranchConditional %was_cut %cut %end
%cut = OpLabel
OpStore %at_cut %one
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
)";

/// Edits a module's assembly, whose own ids are all numbers.
class ProbeWriter {
 public:
  ProbeWriter(std::uint32_t binding, bool lists_all_variables)
      : binding_(binding), lists_all_variables_(lists_all_variables) {}

  void take(std::string line) {
    const Names words = split(line, ' ');
    const std::string op = words.size() > 2 && words[1] == "=" ? words[2] : words[0];
    if (op == "OpEntryPoint") {
      entries_.insert(words[2]);
      if (lists_all_variables_) line += " %words";
    }
    if (op.starts_with("OpType")) {
      if (types_.empty()) text_ += fmt::format("{}{}\n", probe_decorations, binding_);
      types_[line.substr(line.find("OpType"))] = words[0];
    }
    if (op == "OpFunction") {
      if (names_.empty()) declare();
      is_in_entry_ = entries_.contains(words[0]);
    }
    if (op == "OpReturn" && is_in_entry_)
      text_ += named(fmt::format("%call{} = OpFunctionCall %void %probe\n", calls_++));
    text_ += line + '\n';
  }

  std::string text() const { return text_ + named(probe_function); }

 private:
  std::string named(std::string text) const {
    for (const auto& [name, id] : names_) text = replaced(text, name, id);
    return text;
  }

  /// A module may declare each of these types only once.
  void declare() {
    for (const auto& [name, type] : {std::pair("%void", "OpTypeVoid"),
                                     {"%bool", "OpTypeBool"},
                                     {"%uint", "OpTypeInt 32 0"},
                                     {"%procedure", "OpTypeFunction %void"}}) {
      const auto [known, is_new] = types_.emplace(named(type), name);
      if (is_new) text_ += fmt::format("{} = {}\n", name, known->first);
      names_[name] = known->second;
    }
    text_ += named(probe_declarations);
  }

  std::uint32_t binding_;
  bool lists_all_variables_;
  std::string text_;
  std::set<std::string> entries_;
  /// The id of each type by its definition, and by the name that the probe has for it.
  Params types_;
  Params names_;
  bool is_in_entry_ = false;
  std::size_t calls_ = 0;
};

}  // namespace

Spirv with_loop_probe(const Spirv& code, std::uint32_t binding) {
  const spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string text;
  if (!tools.Disassemble(code, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER))
    throw CaseError("the module cannot be disassembled");
  ProbeWriter writer(binding, code[1] > version_1_3);
  for (const std::string& line : split(text, '\n')) writer.take(line);
  Spirv probed;
  if (!tools.Assemble(writer.text(), &probed)) throw CaseError("the module cannot take a probe");
  probed[1] = std::max(code[1], version_1_3);
  return probed;
}

}  // namespace gpuprim
