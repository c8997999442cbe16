#pragma once

// Turns SPIR-V into Code. Its methods are in translate.cpp (functions and control flow),
// translate_values.cpp, translate_memory.cpp and translate_subgroups.cpp.

#include <set>

#include "backends/simulator/module.hpp"

namespace gpuprim::simulator {

using Slots = std::vector<Slot>;

/// A result of SPIR-V. It has a register for each of its scalars, so building a composite or taking
/// one apart costs no instruction.
struct Value {
  Id type = 0;
  Slots slots;
};

class Translator {
 public:
  Translator(const Spirv& spirv, const Kernel& kernel);

  Code finish() &&;

 private:
  // translate.cpp
  /// The registers in which a function returns its result.
  const Slots& callee(Id function);
  void add_function(Id function);
  void order_blocks(Id label, std::set<Id>& seen, std::vector<Id>& reversed) const;
  void add_statement(Id label, const Statement& statement);
  bool add_control_flow(Id label, const Statement& statement);
  void add_branch(Id label, const Statement& statement);
  void add_call(const Statement& statement);
  const Slots& incoming(const Statement& phi);
  void pass_to_phis(Id label, Id next);
  void set_site(const Statement& statement, const std::string& variable = "");
  void emit(Instruction instruction);

  // translate_values.cpp
  const Value& value(Id id);
  Slot scalar(Id id) { return value(id).slots.front(); }
  std::uint32_t width_of(Id id) { return module_.type(value(id).type).width; }
  Value declared_value(Id id);
  Slots joined_slots(std::span<const Id> parts);
  Slots new_slots(std::uint64_t count);
  Slot constant(Word word);
  std::optional<Word> known(Slot slot) const;
  void copy(const Slots& to, const Slots& from);
  /// One scalar operation, whose first operand has `operand_width`.
  Slot compute(const Operation& operation, std::uint32_t width, std::uint32_t operand_width,
               const Slots& operands);
  Slot compute(spv::Op op, std::uint32_t width, const Slots& operands) {
    return compute(*core_operation(op), width, width, operands);
  }
  Slot are_equal(Slot one, Slot other) { return compute(spv::OpIEqual, 1, {one, other}); }
  Slot folded(spv::Op op, std::uint32_t width, const Slots& slots);
  Slots componentwise(const Operation& operation, Id type, std::span<const Id> operands);
  Slots regrouped(const Slots& slots, std::uint32_t from_width, std::uint32_t to_width);
  Slot component_at(const Slots& vector, Slot index, std::uint32_t width);
  std::size_t first_scalar(Id type, std::span<const std::uint32_t> indices);
  std::optional<Slots> composite_result(const Statement& statement);
  std::optional<Slots> arithmetic_result(const Statement& statement);
  Slots extended_result(const Statement& statement);

  // translate_memory.cpp
  Slot global_variable(const Statement& statement);
  Slot own_variable(const Statement& statement);
  Slots built_in(spv::BuiltIn which);
  Slot indexed(Slot base, Slot index, std::uint32_t index_width, std::uint32_t stride,
               std::uint32_t length);
  Slot access_chain(const Statement& statement);
  void access(Id pointer_id, const Slots& slots, bool stores);
  Slots load(Id pointer_id);
  void add_sync(Instruction instruction, Id scope, Id semantics);
  std::optional<Slots> memory_result(const Statement& statement);
  std::optional<Slots> atomic_result(const Statement& statement);

  // translate_subgroups.cpp
  Slot first_lane();
  Slots shuffled(Id source, Slot lane);
  Slot fold(const Operation& operation, std::uint32_t width, Slot source, Word identity,
            std::uint32_t group_operation = spv::GroupOperationReduce,
            std::uint32_t cluster = most_lanes);
  Slots ballot_within(Id ballot, std::uint32_t group_operation);
  Slot bit_of_ballot(Id ballot, Slot lane);
  Slot found_bit(const Slots& ballot, bool is_highest);
  Slot are_all_equal(Id source);
  std::optional<Slots> shuffle_result(const Statement& statement);
  std::optional<Slots> vote_result(const Statement& statement);
  std::optional<Slots> fold_result(const Statement& statement);

  Module module_;
  std::string path_;
  Code code_;
  /// The global variables and undefined values that each thread sets up before the entry point.
  std::vector<Statement> prologue_;
  std::unordered_map<Id, Value> values_;
  std::unordered_map<Word, Slot> constants_{{0, 0}};
  std::unordered_map<Slot, Word> known_{{0, 0}};
  std::unordered_map<Id, Slots> incoming_;
  std::map<Id, Slots> results_;
  std::vector<Id> untranslated_;
  Id function_ = 0;
  /// The first instruction of each block, which jumps name by label until finish().
  std::unordered_map<Id, std::uint32_t> starts_;
};

}  // namespace gpuprim::simulator
