// Translates constants, composites and arithmetic.
#include <spirv/unified1/GLSL.std.450.h>

#include <numeric>

#include "backends/simulator/translator.hpp"
#include "base/errors.hpp"

namespace gpuprim::simulator {

const Value& Translator::value(Id id) {
  const auto found = values_.find(id);
  return found != values_.end() ? found->second
                                : values_.emplace(id, declared_value(id)).first->second;
}

Value Translator::declared_value(Id id) {
  const Statement& statement = module_.declaration(id);
  const auto words = statement.words;
  const Type& type = module_.type(words[0]);
  switch (statement.op) {
    case spv::OpConstant:
      return {words[0],
              {constant((words[2] | (words.size() > 3 ? Word{words[3]} << 32 : 0)) &
                        mask_of(type.width))}};
    case spv::OpConstantTrue:
      return {words[0], {constant(1)}};
    case spv::OpConstantFalse:
    case spv::OpConstantNull:
      return {words[0], Slots(type.scalars, constant(0))};
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      return {words[0], joined_slots(words.subspan(2))};
    case spv::OpUndef:
      prologue_.push_back(statement);
      return {words[0], new_slots(type.scalars)};
    case spv::OpVariable:
      return {words[0], {global_variable(statement)}};
    default:
      module_.lack(statement.op);
  }
}

Slots Translator::joined_slots(std::span<const Id> parts) {
  Slots slots;
  for (const Id part : parts)
    slots.insert(slots.end(), value(part).slots.begin(), value(part).slots.end());
  return slots;
}

Slots Translator::new_slots(std::uint64_t count) {
  constexpr std::uint64_t most_slots = 1 << 20;
  if (code_.slot_count + count > most_slots) module_.lack("over a million scalars in each thread");
  Slots slots(count);
  std::iota(slots.begin(), slots.end(), code_.slot_count);
  code_.slot_count += count;
  return slots;
}

Slot Translator::constant(Word word) {
  const auto [found, is_new] = constants_.try_emplace(word, code_.slot_count);
  if (is_new) {
    known_[code_.slot_count] = word;
    code_.constants.emplace_back(code_.slot_count++, word);
  }
  return found->second;
}

std::optional<Word> Translator::known(Slot slot) const {
  const auto found = known_.find(slot);
  return found == known_.end() ? std::nullopt : std::optional(found->second);
}

void Translator::copy(const Slots& to, const Slots& from) {
  for (std::size_t index = 0; index < to.size(); ++index)
    emit({.kind = Kind::copy, .result = to[index], .operands = {from.at(index)}});
}

Slot Translator::compute(const Operation& operation, std::uint32_t width,
                         std::uint32_t operand_width, const Slots& operands) {
  Instruction instruction{.kind = Kind::compute,
                          .width = static_cast<std::uint8_t>(width),
                          .operand_width = static_cast<std::uint8_t>(operand_width),
                          .result = new_slots(1).front(),
                          .operation = &operation};
  std::ranges::copy(operands, instruction.operands.begin());
  const std::optional<Word> second = known(instruction.operands[1]);
  instruction.may_be_undefined =
      operation.is_defined != nullptr &&
      !(second && operation.is_defined({.b = *second, .width = operand_width}));
  emit(instruction);
  return instruction.result;
}

Slot Translator::folded(spv::Op op, std::uint32_t width, const Slots& slots) {
  return std::accumulate(slots.begin() + 1, slots.end(), slots.front(),
                         [&](Slot sum, Slot next) { return compute(op, width, {sum, next}); });
}

/// An operand that is a scalar goes with every component.
Slots Translator::componentwise(const Operation& operation, Id type, std::span<const Id> operands) {
  Slots results;
  for (const Leaf& leaf : module_.leaves(type)) {
    Slots components;
    for (const Id operand : operands) {
      const Slots& slots = value(operand).slots;
      components.push_back(slots.at(slots.size() == 1 ? 0 : results.size()));
    }
    results.push_back(compute(operation, leaf.width, width_of(operands.front()), components));
  }
  return results;
}

/// The same bits in components of another width, the lowest first.
Slots Translator::regrouped(const Slots& slots, std::uint32_t from_width, std::uint32_t to_width) {
  if (from_width == to_width) return slots;
  const std::uint32_t wide = std::max(from_width, to_width);
  const auto shifted = [&](spv::Op op, Slot slot, std::uint32_t bits) {
    return compute(*core_operation(op), to_width, wide, {slot, constant(bits)});
  };
  Slots results;
  for (std::uint32_t bit = 0; bit < slots.size() * from_width;
       bit += std::min(from_width, to_width)) {
    const Slot source = slots[bit / from_width];
    if (from_width > to_width) {
      results.push_back(shifted(spv::OpShiftRightLogical, source, bit % wide));
    } else if (bit % wide == 0) {
      results.push_back(source);
    } else {
      results.back() =
          compute(spv::OpBitwiseOr, wide,
                  {results.back(), shifted(spv::OpShiftLeftLogical, source, bit % wide)});
    }
  }
  return results;
}

Slot Translator::component_at(const Slots& vector, Slot index, std::uint32_t width) {
  Slot chosen = vector.front();
  for (std::size_t other = 1; other < vector.size(); ++other)
    chosen =
        compute(spv::OpSelect, width, {are_equal(index, constant(other)), vector[other], chosen});
  return chosen;
}

std::size_t Translator::first_scalar(Id type, std::span<const std::uint32_t> indices) {
  std::size_t first = 0;
  for (const std::uint32_t index : indices) {
    const Type& whole = module_.type(type);
    type = whole.members.empty() ? whole.element : whole.members.at(index).type;
    first += whole.members.empty() ? index * module_.type(type).scalars
                                   : whole.members[index].first_scalar;
  }
  return first;
}

std::optional<Slots> Translator::composite_result(const Statement& statement) {
  const auto words = statement.words;
  Slots slots;
  switch (statement.op) {
    case spv::OpUndef:
      slots = new_slots(module_.type(words[0]).scalars);
      emit({.kind = Kind::undefine,
            .result = slots.front(),
            .number = static_cast<std::uint32_t>(slots.size())});
      return slots;
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpCompositeConstruct:
      return joined_slots(words.subspan(2));
    case spv::OpCompositeExtract: {
      const Value& whole = value(words[2]);
      const auto part =
          std::span(whole.slots)
              .subspan(first_scalar(whole.type, words.subspan(3)), module_.type(words[0]).scalars);
      return Slots(part.begin(), part.end());
    }
    case spv::OpCompositeInsert:
      slots = value(words[3]).slots;
      std::ranges::copy(value(words[2]).slots, &slots.at(first_scalar(words[0], words.subspan(4))));
      return slots;
    case spv::OpVectorShuffle: {
      const Slots both = joined_slots(words.subspan(2, 2));
      for (const std::uint32_t index : words.subspan(4))
        slots.push_back(index < both.size() ? both[index] : constant(0));
      return slots;
    }
    case spv::OpVectorExtractDynamic:
      return Slots{component_at(value(words[2]).slots, scalar(words[3]), width_of(words[2]))};
    case spv::OpVectorInsertDynamic:
      for (const Slot old : value(words[2]).slots) {
        const Slot is_here = are_equal(scalar(words[4]), constant(slots.size()));
        slots.push_back(
            compute(spv::OpSelect, width_of(words[2]), {is_here, scalar(words[3]), old}));
      }
      return slots;
    case spv::OpBitcast:
      return regrouped(value(words[2]).slots, width_of(words[2]), module_.type(words[0]).width);
    default:
      return std::nullopt;
  }
}

std::optional<Slots> Translator::arithmetic_result(const Statement& statement) {
  const auto words = statement.words;
  const auto with_second_member = [&](spv::Op first_member) {
    const Id member = value(words[2]).type;
    Slots slots = componentwise(*core_operation(first_member), member, words.subspan(2));
    std::ranges::copy(componentwise(*core_operation(statement.op), member, words.subspan(2)),
                      std::back_inserter(slots));
    return slots;
  };
  switch (statement.op) {
    case spv::OpAny:
      return Slots{folded(spv::OpLogicalOr, 1, value(words[2]).slots)};
    case spv::OpAll:
      return Slots{folded(spv::OpLogicalAnd, 1, value(words[2]).slots)};
    case spv::OpDot:
      return Slots{folded(
          spv::OpFAdd, width_of(words[2]),
          componentwise(*core_operation(spv::OpFMul), value(words[2]).type, words.subspan(2)))};
    case spv::OpIAddCarry:
      return with_second_member(spv::OpIAdd);
    case spv::OpISubBorrow:
      return with_second_member(spv::OpISub);
    case spv::OpUMulExtended:
    case spv::OpSMulExtended:
      return with_second_member(spv::OpIMul);
    case spv::OpExtInst:
      return extended_result(statement);
    default:
      const Operation* operation = core_operation(statement.op);
      return operation == nullptr
                 ? std::nullopt
                 : std::optional(componentwise(*operation, words[0], words.subspan(2)));
  }
}

Slots Translator::extended_result(const Statement& statement) {
  const auto words = statement.words;
  const std::string set = module_.text(words[2]);
  if (set.starts_with("NonSemantic.")) return {};
  if (set != "GLSL.std.450") module_.lack(set);
  const auto converted_to = [&](Slots slots, std::uint32_t from, std::uint32_t to) {
    for (Slot& slot : slots) slot = compute(*core_operation(spv::OpFConvert), to, from, {slot});
    return slots;
  };
  switch (words[3]) {
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return regrouped(value(words[4]).slots, width_of(words[4]), module_.type(words[0]).width);
    case GLSLstd450PackHalf2x16:
      return regrouped(converted_to(value(words[4]).slots, 32, 16), 16, 32);
    case GLSLstd450UnpackHalf2x16:
      return converted_to(regrouped(value(words[4]).slots, 32, 16), 16, 32);
    case GLSLstd450Ldexp: {
      // The exponent has a width of its own, and the operation takes 32 bits.
      const std::uint32_t width = width_of(words[4]);
      Slots slots;
      for (const Slot exponent : value(words[5]).slots) {
        const Slot word =
            compute(*core_operation(spv::OpSConvert), 32, width_of(words[5]), {exponent});
        slots.push_back(compute(*extended_operation(words[3]), width, width,
                                {value(words[4]).slots.at(slots.size()), word}));
      }
      return slots;
    }
    default:
      const Operation* operation = extended_operation(words[3]);
      if (operation == nullptr) module_.lack(fmt::format("instruction {} of {}", words[3], set));
      return componentwise(*operation, words[0], words.subspan(4));
  }
}

}  // namespace gpuprim::simulator
