#pragma once

// A shader as the simulator runs it: a list of instructions on scalar registers.

#include <optional>
#include <string>
#include <vector>

#include "backends/simulator/operations.hpp"
#include "shaders/compiler.hpp"

namespace gpuprim::simulator {

/// A register, which has a Word for each lane. Register 0 is the constant 0.
using Slot = std::uint32_t;

/// A pointer to a thread's own variable is its Slot. Any other names a region of memory in its top
/// bits, and keeps naming it however far a shader strays from it.
namespace pointer {

inline constexpr std::uint32_t offset_bits = 40;
/// The regions below this are the shader's variables. The Plan's buffers follow.
inline constexpr std::uint32_t first_buffer = 1 << 12;

constexpr Word to_region(std::uint64_t region) { return (region + 1) << offset_bits; }
constexpr std::int64_t offset_of(Word pointer) { return with_sign(pointer, offset_bits); }
constexpr std::uint64_t region_of(Word pointer) {
  return ((pointer - offset_of(pointer)) >> offset_bits) - 1;
}

/// An index past its array's end is no fault until the pointer is used. So the pointer records it
/// instead.
constexpr Word past_end(Word index, Word length) {
  return Word{1} << 63 | length << 32 | (index & mask_of(32));
}
constexpr bool is_past_end(Word pointer) { return pointer >> 63 != 0; }

/// A `length` of 0 allows any index.
constexpr Word indexed(Word pointer, std::int64_t index, Word stride, Word length) {
  if (is_past_end(pointer)) return pointer;
  return length != 0 && static_cast<Word>(index) >= length ? past_end(index, length)
                                                           : pointer + index * stride;
}

}  // namespace pointer

enum class Kind : std::uint8_t {
  copy,
  /// `operation` on the operands.
  compute,
  /// `number` registers from the result on become undefined, in all lanes.
  undefine,
  /// A pointer and an index, with the stride in `number`.
  index,
  /// These four access what lies `number` after their first operand. The first two count in
  /// registers, and the others in bytes.
  load_own,
  store_own,
  load,
  store,
  /// A pointer, a value, a value to compare with, and a register that notices polling.
  atomic,
  /// The bytes from a pointer to the end of its region.
  bytes_left,
  first_lane,
  /// A value and the lane to take it from.
  shuffle,
  /// Word `number` of a ballot.
  ballot,
  /// A value and the identity. `variant` is the group operation, and `number` the size of a
  /// cluster.
  fold,
  fence,
  /// It waits for the whole workgroup.
  barrier,
  /// The lanes whose operand is true go to instruction `number`, and the others go on.
  leave_if,
  jump,
  call,
  end_function,
  unreachable,
};

struct Instruction {
  Kind kind = Kind::copy;
  /// Of the result, or of what is stored.
  std::uint8_t width = 0;
  std::uint8_t operand_width = 0;
  /// Whether the result may be undefined although the operands are not.
  bool may_be_undefined = false;
  Slot result = 0;
  std::array<Slot, 4> operands{};
  std::uint32_t number = 0;
  /// An array's length for `index`, and the opcode for `atomic`.
  std::uint32_t variant = 0;
  const Operation* operation = nullptr;
  /// Of an atomic or a fence.
  spv::Scope scope = spv::ScopeInvocation;
  std::uint32_t semantics = 0;
  /// Its place in `Code::sites`.
  std::uint32_t site = 0;
};

struct Site {
  std::string file;
  /// 0 if the module does not say.
  std::uint32_t line = 0;
  /// Of the variable that is declared there, if any.
  std::string variable;

  bool operator==(const Site&) const = default;
};

/// A variable in memory that threads share. Its place in `Code::variables` is its region.
struct Variable {
  std::string name;
  spv::StorageClass storage = spv::StorageClassWorkgroup;
  /// Of a descriptor.
  DescriptorPlace place;
  /// Of shared memory.
  std::uint64_t bytes = 0;
  bool starts_as_zero = false;
};

struct BuiltInSlots {
  spv::BuiltIn built_in;
  Slot first;
};

struct Code {
  std::vector<Instruction> instructions;
  std::uint32_t entry = 0;
  std::uint32_t slot_count = 1;
  std::vector<std::pair<Slot, Word>> constants;
  /// Each has four registers.
  std::vector<BuiltInSlots> built_ins;
  std::vector<Variable> variables;
  /// The first stands for no place at all.
  std::vector<Site> sites{{}};
  std::array<std::uint32_t, 3> workgroup{1, 1, 1};

  std::uint32_t threads() const { return workgroup[0] * workgroup[1] * workgroup[2]; }
};

/// Takes a valid module with no specialization constants left. Throws Unsupported, with its name,
/// for an instruction or a type that the simulator lacks.
Code translate(const Spirv& spirv, const Kernel& kernel);

}  // namespace gpuprim::simulator
