#pragma once

// A SPIR-V module, indexed by id.

#include <map>
#include <unordered_map>

#include "backends/simulator/code.hpp"

namespace gpuprim::simulator {

using Id = std::uint32_t;

struct Statement {
  spv::Op op = spv::OpNop;
  /// Those after the opcode's.
  std::span<const std::uint32_t> words;
  /// The OpString of its file, and its line.
  Id file = 0;
  std::uint32_t line = 0;
};

struct Block {
  std::vector<Statement> statements;
};

struct Function {
  Id result_type = 0;
  std::vector<Statement> parameters;
  Id first_block = 0;
};

struct Type {
  spv::Op op = spv::OpTypeVoid;
  /// Of a scalar, a pointer or a vector's components.
  std::uint32_t width = 0;
  /// Of a vector or an array, or what a pointer points to.
  Id element = 0;
  /// 0 for an array of any length.
  std::uint32_t length = 0;
  std::uint32_t stride = 0;
  spv::StorageClass storage = spv::StorageClassFunction;

  struct Member {
    Id type;
    std::uint32_t offset;
    /// The scalars in the members before it.
    std::uint32_t first_scalar;
  };
  std::vector<Member> members;

  std::uint64_t scalars = 0;
  /// As its decorations lay it out. Where it has none, it is packed.
  std::uint64_t bytes = 0;
};

/// One of the scalars that make up a type.
struct Leaf {
  std::uint32_t offset;
  std::uint32_t width;
};

class Module {
 public:
  /// It refers to `spirv`.
  Module(const Spirv& spirv, const Kernel& kernel);

  Id entry() const { return entry_; }
  /// Of a type, a constant or a global variable.
  const Statement& declaration(Id id) const { return declarations_.at(id); }
  const Function& function(Id id) const { return functions_.at(id); }
  const Block& block(Id label) const { return blocks_.at(label); }
  /// A debug name, or the text of an OpString or an OpExtInstImport. It is empty if there is none.
  std::string text(Id id) const { return texts_.contains(id) ? texts_.at(id) : ""; }
  std::optional<std::uint32_t> decoration(Id id, spv::Decoration which) const;

  const Type& type(Id id);
  std::vector<Leaf> leaves(Id type_id);
  /// Where a block's last statement may go. A switch's default comes first.
  static std::vector<Id> successors(const Statement& last);

  /// Throws Unsupported.
  [[noreturn]] void lack(const std::string& what) const;
  [[noreturn]] void lack(spv::Op op) const;

 private:
  void take_global(const Statement& statement);
  Type read_type(Id id);
  void lay_out_members(Id id, Type& laid_out);

  std::string path_;
  std::string entry_name_;
  Id entry_ = 0;
  std::unordered_map<Id, Statement> declarations_;
  std::unordered_map<Id, Function> functions_;
  std::unordered_map<Id, Block> blocks_;
  std::unordered_map<Id, std::string> texts_;
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> decorations_;
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> member_offsets_;
  std::unordered_map<Id, Type> types_;
};

}  // namespace gpuprim::simulator
