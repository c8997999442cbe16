// Translates variables, pointers, accesses and barriers.
#include <spirv/unified1/GLSL.std.450.h>

#include <numeric>

#include "backends/simulator/translator.hpp"
#include "base/errors.hpp"

namespace gpuprim::simulator {
namespace {

/// Whether each thread has its own, which then lives in registers.
bool is_own(spv::StorageClass storage) {
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ||
         storage == spv::StorageClassInput;
}

/// What an atomic does to the word in memory. Null for those that only load, store or exchange.
std::optional<const Operation*> atomic_operation(spv::Op op) {
  switch (op) {
    case spv::OpAtomicLoad:
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange:
    case spv::OpAtomicCompareExchange:
      return nullptr;
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIAdd:
      return core_operation(spv::OpIAdd);
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicISub:
      return core_operation(spv::OpISub);
    case spv::OpAtomicAnd:
      return core_operation(spv::OpBitwiseAnd);
    case spv::OpAtomicOr:
      return core_operation(spv::OpBitwiseOr);
    case spv::OpAtomicXor:
      return core_operation(spv::OpBitwiseXor);
    case spv::OpAtomicFAddEXT:
      return core_operation(spv::OpFAdd);
    case spv::OpAtomicUMin:
      return extended_operation(GLSLstd450UMin);
    case spv::OpAtomicUMax:
      return extended_operation(GLSLstd450UMax);
    case spv::OpAtomicSMin:
      return extended_operation(GLSLstd450SMin);
    case spv::OpAtomicSMax:
      return extended_operation(GLSLstd450SMax);
    case spv::OpAtomicFMinEXT:
      return extended_operation(GLSLstd450FMin);
    case spv::OpAtomicFMaxEXT:
      return extended_operation(GLSLstd450FMax);
    default:
      return std::nullopt;
  }
}

}  // namespace

Slots Translator::built_in(spv::BuiltIn which) {
  auto found = std::ranges::find(code_.built_ins, which, &BuiltInSlots::built_in);
  if (found == code_.built_ins.end())
    found = code_.built_ins.insert(found, {which, new_slots(4).front()});
  return {found->first, found->first + 1, found->first + 2, found->first + 3};
}

/// Each of these returns the register with the variable's pointer.
Slot Translator::global_variable(const Statement& statement) {
  const Id id = statement.words[1];
  const Type& pointer_type = module_.type(statement.words[0]);
  if (const auto which = module_.decoration(id, spv::DecorationBuiltIn))
    return constant(built_in(static_cast<spv::BuiltIn>(*which)).front());
  const Type& type = module_.type(pointer_type.element);
  if (is_own(pointer_type.storage)) {
    prologue_.push_back(statement);
    return constant(new_slots(type.scalars).front());
  }
  if (pointer_type.storage != spv::StorageClassWorkgroup && type.op != spv::OpTypeStruct)
    module_.lack("an array of descriptors");
  const std::string name = module_.text(id);
  code_.variables.push_back(
      {.name = name.empty() ? module_.text(pointer_type.element) : name,
       .storage = pointer_type.storage,
       .place = {module_.decoration(id, spv::DecorationDescriptorSet).value_or(0),
                 module_.decoration(id, spv::DecorationBinding).value_or(0)},
       .bytes = type.bytes,
       .starts_as_zero = statement.words.size() > 3});
  if (code_.variables.size() > pointer::first_buffer) module_.lack("over 4096 global variables");
  return constant(pointer::to_region(code_.variables.size() - 1));
}

Slot Translator::own_variable(const Statement& statement) {
  const Slots slots = new_slots(module_.type(module_.type(statement.words[0]).element).scalars);
  set_site(statement, module_.text(statement.words[1]));
  if (statement.words.size() > 3) {
    copy(slots, value(statement.words[3]).slots);
  } else {
    emit({.kind = Kind::undefine,
          .result = slots.front(),
          .number = static_cast<std::uint32_t>(slots.size())});
  }
  return constant(slots.front());
}

Slot Translator::indexed(Slot base, Slot index, std::uint32_t index_width, std::uint32_t stride,
                         std::uint32_t length) {
  if (known(index) == 0) return base;
  if (known(base) && known(index))
    return constant(
        pointer::indexed(*known(base), with_sign(*known(index), index_width), stride, length));
  const Slot result = new_slots(1).front();
  emit({.kind = Kind::index,
        .operand_width = static_cast<std::uint8_t>(index_width),
        .result = result,
        .operands = {base, index},
        .number = stride,
        .variant = length});
  return result;
}

Slot Translator::access_chain(const Statement& statement) {
  const Type& pointer_type = module_.type(value(statement.words[2]).type);
  const bool in_registers = is_own(pointer_type.storage);
  // A buffer's arrays are bounded by its range, whatever length they declare.
  const bool checks_lengths = in_registers || pointer_type.storage == spv::StorageClassWorkgroup;
  Slot at = scalar(statement.words[2]);
  std::span<const Id> indices = statement.words.subspan(3);
  if (statement.op == spv::OpPtrAccessChain) {
    if (pointer_type.stride == 0) module_.lack("OpPtrAccessChain with no stride");
    at = indexed(at, scalar(indices[0]), width_of(indices[0]), pointer_type.stride, 0);
    indices = indices.subspan(1);
  }
  const Type* whole = &module_.type(pointer_type.element);
  for (const Id index : indices) {
    if (whole->op == spv::OpTypeStruct) {
      const Type::Member& member = whole->members.at(*known(scalar(index)));
      at = indexed(at, constant(in_registers ? member.first_scalar : member.offset), 32, 1, 0);
      whole = &module_.type(member.type);
    } else {
      const Type& element = module_.type(whole->element);
      at = indexed(at, scalar(index), width_of(index),
                   in_registers ? element.scalars : whole->stride,
                   checks_lengths ? whole->length : 0);
      whole = &element;
    }
  }
  return at;
}

/// One instruction for each scalar, with `slots` as what it loads or stores.
void Translator::access(Id pointer_id, const Slots& slots, bool stores) {
  const Type& type = module_.type(value(pointer_id).type);
  const Slot at = scalar(pointer_id);
  const bool in_registers = is_own(type.storage);
  if (in_registers && known(at) && !pointer::is_past_end(*known(at))) {
    Slots variable(slots.size());
    std::iota(variable.begin(), variable.end(), *known(at));
    copy(stores ? variable : slots, stores ? slots : variable);
    return;
  }
  const Kind loading = in_registers ? Kind::load_own : Kind::load;
  const Kind storing = in_registers ? Kind::store_own : Kind::store;
  std::uint32_t index = 0;
  for (const Leaf& leaf : module_.leaves(type.element)) {
    emit({.kind = stores ? storing : loading,
          .width = static_cast<std::uint8_t>(leaf.width),
          .result = stores ? 0 : slots.at(index),
          .operands = {at, stores ? slots.at(index) : 0},
          .number = in_registers ? index : leaf.offset});
    ++index;
  }
}

Slots Translator::load(Id pointer_id) {
  Slots slots = new_slots(module_.type(module_.type(value(pointer_id).type).element).scalars);
  access(pointer_id, slots, false);
  return slots;
}

void Translator::add_sync(Instruction instruction, Id scope, Id semantics) {
  instruction.scope = static_cast<spv::Scope>(known(scalar(scope)).value_or(spv::ScopeDevice));
  instruction.semantics = known(scalar(semantics)).value_or(0);
  emit(instruction);
}

std::optional<Slots> Translator::memory_result(const Statement& statement) {
  const auto words = statement.words;
  switch (statement.op) {
    case spv::OpVariable:
      return Slots{own_variable(statement)};
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
      return Slots{access_chain(statement)};
    case spv::OpLoad:
      return load(words[2]);
    case spv::OpStore:
      access(words[0], value(words[1]).slots, true);
      return Slots();
    case spv::OpCopyMemory:
      access(words[0], load(words[1]), true);
      return Slots();
    case spv::OpArrayLength: {
      const Type::Member& array =
          module_.type(module_.type(value(words[2]).type).element).members.at(words[3]);
      const Slot bytes = new_slots(1).front();
      emit({.kind = Kind::bytes_left,
            .result = bytes,
            .operands = {scalar(words[2])},
            .number = array.offset});
      return Slots{compute(spv::OpUDiv, 32, {bytes, constant(module_.type(array.type).stride)})};
    }
    case spv::OpMemoryBarrier:
      add_sync({.kind = Kind::fence}, words[0], words[1]);
      return Slots();
    case spv::OpControlBarrier:
      // A subgroup's lanes run together anyway.
      add_sync(
          {.kind = known(scalar(words[0])) == spv::ScopeSubgroup ? Kind::fence : Kind::barrier},
          words[1], words[2]);
      return Slots();
    default:
      return std::nullopt;
  }
}

std::optional<Slots> Translator::atomic_result(const Statement& statement) {
  const auto operation = atomic_operation(statement.op);
  if (!operation) return std::nullopt;
  const bool has_result = statement.op != spv::OpAtomicStore;
  const bool compares = statement.op == spv::OpAtomicCompareExchange;
  const auto words = statement.words.subspan(has_result ? 2 : 0);
  const Slot operand = words.size() == 3 ? constant(1) : scalar(words[compares ? 4 : 3]);
  const Slots own = new_slots(2);
  add_sync({.kind = Kind::atomic,
            .width = static_cast<std::uint8_t>(
                module_.type(module_.type(value(words[0]).type).element).width),
            .result = own[0],
            .operands = {scalar(words[0]), operand, compares ? scalar(words[5]) : 0, own[1]},
            .variant = statement.op,
            .operation = *operation},
           words[1], words[2]);
  return has_result ? Slots{own[0]} : Slots();
}

}  // namespace gpuprim::simulator
