#include "backends/simulator/module.hpp"

#include <spirv-tools/libspirv.h>

#include "base/errors.hpp"

namespace gpuprim::simulator {

Module::Module(const Spirv& spirv, const Kernel& kernel)
    : path_(kernel.path), entry_name_(kernel.user.value_or(UserShader()).entry) {
  Statement statement;
  Function* function = nullptr;
  Block* block = nullptr;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    statement.op = op;
    statement.words = words;
    if (op == spv::OpLine) {
      statement.file = words[0];
      statement.line = words[1];
    } else if (op == spv::OpFunction) {
      function = &(functions_[words[1]] = {.result_type = words[0]});
    } else if (function == nullptr) {
      take_global(statement);
    } else if (op == spv::OpFunctionParameter) {
      function->parameters.push_back(statement);
    } else if (op == spv::OpLabel) {
      block = &blocks_[words[0]];
      if (function->first_block == 0) function->first_block = words[0];
    } else if (op == spv::OpFunctionEnd) {
      function = nullptr;
    } else if (op != spv::OpNoLine && block != nullptr) {
      block->statements.push_back(statement);
    }
  });
  if (entry_ == 0) throw CaseError("{} has no entry point named {}", path_, entry_name_);
}

void Module::take_global(const Statement& statement) {
  const auto words = statement.words;
  switch (statement.op) {
    case spv::OpEntryPoint:
      if (words[0] == spv::ExecutionModelGLCompute && text_of(words.subspan(2)) == entry_name_)
        entry_ = words[1];
      return;
    case spv::OpName:
    case spv::OpString:
    case spv::OpExtInstImport:
      texts_[words[0]] = text_of(words.subspan(1));
      return;
    case spv::OpDecorate:
      decorations_[{words[0], words[1]}] = words.size() > 2 ? words[2] : 0;
      return;
    case spv::OpMemberDecorate:
      if (words[2] == spv::DecorationOffset) member_offsets_[{words[0], words[1]}] = words[3];
      return;
    case spv::OpCapability:
      // Its blocks overlay each other.
      if (words[0] == spv::CapabilityWorkgroupMemoryExplicitLayoutKHR)
        lack("WorkgroupMemoryExplicitLayoutKHR");
      return;
    default:
      bool has_result = false;
      bool has_type = false;
      spv::HasResultAndType(statement.op, &has_result, &has_type);
      if (has_result) declarations_[words[has_type ? 1 : 0]] = statement;
  }
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration which) const {
  const auto found = decorations_.find({id, which});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

const Type& Module::type(Id id) {
  const auto known = types_.find(id);
  return known != types_.end() ? known->second : types_.emplace(id, read_type(id)).first->second;
}

Type Module::read_type(Id id) {
  if (!declarations_.contains(id)) lack("a type that is newer than its SPIR-V headers");
  const auto& [op, words, file, line] = declaration(id);
  Type read{.op = op, .scalars = 1};
  switch (op) {
    case spv::OpTypeVoid:
      read.scalars = 0;
      return read;
    case spv::OpTypeBool:
      read.width = 1;
      read.bytes = 4;
      return read;
    case spv::OpTypeFloat:
      if (words.size() > 2) lack("floats that are not IEEE 754's");
      [[fallthrough]];
    case spv::OpTypeInt:
      read.width = words[1];
      read.bytes = read.width / 8;
      return read;
    case spv::OpTypePointer:
      read.width = 64;
      read.bytes = 8;
      read.storage = static_cast<spv::StorageClass>(words[1]);
      read.element = words[2];
      read.stride = decoration(id, spv::DecorationArrayStride).value_or(0);
      return read;
    case spv::OpTypeVector:
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: {
      const Type& element = type(read.element = words[1]);
      if (op == spv::OpTypeVector) read.length = words[2];
      if (op == spv::OpTypeArray) {
        const Statement& length = declaration(words[2]);
        if (length.op != spv::OpConstant) lack("an array's length that specialization leaves open");
        read.length = length.words[2];
      }
      read.width = element.width;
      read.stride = decoration(id, spv::DecorationArrayStride).value_or(element.bytes);
      read.scalars = element.scalars * read.length;
      read.bytes = std::uint64_t{read.stride} * read.length;
      return read;
    }
    case spv::OpTypeStruct:
      lay_out_members(id, read);
      return read;
    default:
      lack(op);
  }
}

void Module::lay_out_members(Id id, Type& laid_out) {
  laid_out.scalars = 0;
  for (const Id member_id : declaration(id).words.subspan(1)) {
    const Type& member = type(member_id);
    const auto given = member_offsets_.find({id, laid_out.members.size()});
    const std::uint32_t offset = given != member_offsets_.end() ? given->second : laid_out.bytes;
    laid_out.members.push_back({member_id, offset, static_cast<std::uint32_t>(laid_out.scalars)});
    laid_out.scalars += member.scalars;
    laid_out.bytes = std::max(laid_out.bytes, offset + member.bytes);
  }
}

std::vector<Leaf> Module::leaves(Id type_id) {
  const Type& whole = type(type_id);
  if (whole.members.empty() && whole.length == 0)
    return std::vector<Leaf>(whole.scalars, {0, whole.width});
  std::vector<Leaf> all;
  const auto add = [&](const std::vector<Leaf>& part, std::uint32_t offset) {
    for (const Leaf& leaf : part) all.push_back({offset + leaf.offset, leaf.width});
  };
  for (const Type::Member& member : whole.members) add(leaves(member.type), member.offset);
  const std::vector<Leaf> element = whole.length == 0 ? std::vector<Leaf>() : leaves(whole.element);
  for (std::uint32_t index = 0; index < whole.length; ++index) add(element, index * whole.stride);
  return all;
}

std::vector<Id> Module::successors(const Statement& last) {
  if (last.op == spv::OpBranch) return {last.words[0]};
  if (last.op == spv::OpBranchConditional) return {last.words[1], last.words[2]};
  std::vector<Id> labels;
  for (std::size_t at = 1; last.op == spv::OpSwitch && at < last.words.size(); at += 2)
    labels.push_back(last.words[at]);
  return labels;
}

void Module::lack(const std::string& what) const {
  throw Unsupported("{} uses {}, which the simulator lacks", path_, what);
}

void Module::lack(spv::Op op) const { lack(fmt::format("Op{}", spvOpcodeString(op))); }

}  // namespace gpuprim::simulator
