// Translates subgroup operations to four that cross lanes: first_lane, shuffle, ballot and fold.
#include <spirv/unified1/GLSL.std.450.h>

#include <limits>

#include "backends/simulator/translator.hpp"

namespace gpuprim::simulator {
namespace {

struct Monoid {
  const Operation* operation;
  Word identity;
};

std::optional<Monoid> monoid_of(spv::Op op, std::uint32_t width) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Word ones = mask_of(width);
  switch (op) {
    case spv::OpGroupNonUniformIAdd:
      return Monoid{core_operation(spv::OpIAdd), 0};
    case spv::OpGroupNonUniformIMul:
      return Monoid{core_operation(spv::OpIMul), 1};
    case spv::OpGroupNonUniformFAdd:
      return Monoid{core_operation(spv::OpFAdd), 0};
    case spv::OpGroupNonUniformFMul:
      return Monoid{core_operation(spv::OpFMul), float_bits(1, width)};
    case spv::OpGroupNonUniformUMin:
      return Monoid{extended_operation(GLSLstd450UMin), ones};
    case spv::OpGroupNonUniformUMax:
      return Monoid{extended_operation(GLSLstd450UMax), 0};
    case spv::OpGroupNonUniformSMin:
      return Monoid{extended_operation(GLSLstd450SMin), ones / 2};
    case spv::OpGroupNonUniformSMax:
      return Monoid{extended_operation(GLSLstd450SMax), ones / 2 + 1};
    case spv::OpGroupNonUniformFMin:
      return Monoid{extended_operation(GLSLstd450FMin), float_bits(infinity, width)};
    case spv::OpGroupNonUniformFMax:
      return Monoid{extended_operation(GLSLstd450FMax), float_bits(-infinity, width)};
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformLogicalAnd:
      return Monoid{core_operation(spv::OpBitwiseAnd), ones};
    case spv::OpGroupNonUniformBitwiseOr:
    case spv::OpGroupNonUniformLogicalOr:
      return Monoid{core_operation(spv::OpBitwiseOr), 0};
    case spv::OpGroupNonUniformBitwiseXor:
    case spv::OpGroupNonUniformLogicalXor:
      return Monoid{core_operation(spv::OpBitwiseXor), 0};
    default:
      return std::nullopt;
  }
}

}  // namespace

Slot Translator::first_lane() {
  const Slot result = new_slots(1).front();
  emit({.kind = Kind::first_lane, .result = result});
  return result;
}

Slots Translator::shuffled(Id source, Slot lane) {
  Slots results;
  for (const Slot slot : value(source).slots) {
    results.push_back(new_slots(1).front());
    emit({.kind = Kind::shuffle,
          .width = static_cast<std::uint8_t>(width_of(source)),
          .result = results.back(),
          .operands = {slot, lane}});
  }
  return results;
}

Slot Translator::fold(const Operation& operation, std::uint32_t width, Slot source, Word identity,
                      std::uint32_t group_operation, std::uint32_t cluster) {
  const Slot result = new_slots(1).front();
  emit({.kind = Kind::fold,
        .width = static_cast<std::uint8_t>(width),
        .result = result,
        .operands = {source, constant(identity)},
        .number = cluster,
        .variant = group_operation,
        .operation = &operation});
  return result;
}

/// The ballot's bits for the whole subgroup, for this lane and those below, or for those below.
Slots Translator::ballot_within(Id ballot, std::uint32_t group_operation) {
  Slots words =
      built_in(group_operation == spv::GroupOperationExclusiveScan ? spv::BuiltInSubgroupLtMask
                                                                   : spv::BuiltInSubgroupLeMask);
  for (std::size_t word = 0; word < words.size(); ++word) {
    if (group_operation == spv::GroupOperationReduce)
      words[word] =
          compute(spv::OpBitwiseOr, 32, {words[word], built_in(spv::BuiltInSubgroupGtMask)[word]});
    words[word] = compute(spv::OpBitwiseAnd, 32, {words[word], value(ballot).slots[word]});
  }
  return words;
}

Slot Translator::bit_of_ballot(Id ballot, Slot lane) {
  const Slot word =
      component_at(value(ballot).slots, compute(spv::OpUDiv, 32, {lane, constant(32)}), 32);
  return compute(*core_operation(spv::OpShiftRightLogical), 1, 32,
                 {word, compute(spv::OpUMod, 32, {lane, constant(32)})});
}

Slot Translator::found_bit(const Slots& ballot, bool is_highest) {
  const Operation& find = *extended_operation(is_highest ? GLSLstd450FindUMsb : GLSLstd450FindILsb);
  Slot found = constant(mask_of(32));
  for (std::size_t turn = 0; turn < ballot.size(); ++turn) {
    const std::size_t word = is_highest ? turn : ballot.size() - 1 - turn;
    const Slot bit =
        compute(spv::OpIAdd, 32, {compute(find, 32, 32, {ballot[word]}), constant(32 * word)});
    found = compute(spv::OpSelect, 32, {are_equal(ballot[word], constant(0)), found, bit});
  }
  return found;
}

std::optional<Slots> Translator::shuffle_result(const Statement& statement) {
  const auto words = statement.words;
  const auto from_my_lane = [&](spv::Op op, Slot operand) {
    return compute(op, 32, {built_in(spv::BuiltInSubgroupLocalInvocationId).front(), operand});
  };
  switch (statement.op) {
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformShuffle:
      return shuffled(words[3], scalar(words[4]));
    case spv::OpGroupNonUniformBroadcastFirst:
      return shuffled(words[3], first_lane());
    case spv::OpGroupNonUniformShuffleXor:
      return shuffled(words[3], from_my_lane(spv::OpBitwiseXor, scalar(words[4])));
    case spv::OpGroupNonUniformShuffleUp:
      return shuffled(words[3], from_my_lane(spv::OpISub, scalar(words[4])));
    case spv::OpGroupNonUniformShuffleDown:
      return shuffled(words[3], from_my_lane(spv::OpIAdd, scalar(words[4])));
    case spv::OpGroupNonUniformQuadBroadcast:
      return shuffled(words[3],
                      compute(spv::OpIAdd, 32,
                              {from_my_lane(spv::OpBitwiseAnd, constant(~3U)), scalar(words[4])}));
    case spv::OpGroupNonUniformQuadSwap:
      return shuffled(words[3],
                      from_my_lane(spv::OpBitwiseXor,
                                   compute(spv::OpIAdd, 32, {scalar(words[4]), constant(1)})));
    case spv::OpGroupNonUniformRotateKHR: {
      const Slot size =
          words.size() > 5 ? scalar(words[5]) : built_in(spv::BuiltInSubgroupSize).front();
      const Slot within =
          compute(spv::OpUMod, 32, {from_my_lane(spv::OpIAdd, scalar(words[4])), size});
      return shuffled(
          words[3], compute(spv::OpIAdd, 32,
                            {from_my_lane(spv::OpISub, from_my_lane(spv::OpUMod, size)), within}));
    }
    default:
      return std::nullopt;
  }
}

Slot Translator::are_all_equal(Id source) {
  const Type& type = module_.type(value(source).type);
  const bool is_float =
      (type.op == spv::OpTypeVector ? module_.type(type.element) : type).op == spv::OpTypeFloat;
  Slots equal = shuffled(source, first_lane());
  for (std::size_t index = 0; index < equal.size(); ++index) {
    equal[index] = compute(*core_operation(is_float ? spv::OpFOrdEqual : spv::OpIEqual), 1,
                           type.width, {equal[index], value(source).slots[index]});
  }
  return fold(*core_operation(spv::OpLogicalAnd), 1, folded(spv::OpLogicalAnd, 1, equal), 1);
}

std::optional<Slots> Translator::vote_result(const Statement& statement) {
  const auto words = statement.words;
  const auto my_lane = [&] { return built_in(spv::BuiltInSubgroupLocalInvocationId).front(); };
  Slots slots;
  switch (statement.op) {
    case spv::OpGroupNonUniformElect:
      return Slots{are_equal(first_lane(), my_lane())};
    case spv::OpGroupNonUniformAll:
      return Slots{fold(*core_operation(spv::OpLogicalAnd), 1, scalar(words[3]), 1)};
    case spv::OpGroupNonUniformAny:
      return Slots{fold(*core_operation(spv::OpLogicalOr), 1, scalar(words[3]), 0)};
    case spv::OpGroupNonUniformAllEqual:
      return Slots{are_all_equal(words[3])};
    case spv::OpGroupNonUniformBallot:
      slots = new_slots(4);
      for (std::uint32_t word = 0; word < slots.size(); ++word)
        emit({.kind = Kind::ballot,
              .result = slots[word],
              .operands = {scalar(words[3])},
              .number = word});
      return slots;
    case spv::OpGroupNonUniformInverseBallot:
      return Slots{bit_of_ballot(words[3], my_lane())};
    case spv::OpGroupNonUniformBallotBitExtract:
      return Slots{bit_of_ballot(words[3], scalar(words[4]))};
    case spv::OpGroupNonUniformBallotBitCount:
      for (const Slot word : ballot_within(words[4], words[3]))
        slots.push_back(compute(spv::OpBitCount, 32, {word}));
      return Slots{folded(spv::OpIAdd, 32, slots)};
    case spv::OpGroupNonUniformBallotFindLSB:
    case spv::OpGroupNonUniformBallotFindMSB:
      return Slots{found_bit(ballot_within(words[3], spv::GroupOperationReduce),
                             statement.op == spv::OpGroupNonUniformBallotFindMSB)};
    default:
      return std::nullopt;
  }
}

std::optional<Slots> Translator::fold_result(const Statement& statement) {
  if (!monoid_of(statement.op, 32)) return std::nullopt;
  const auto words = statement.words;
  if (words[3] > spv::GroupOperationClusteredReduce)
    module_.lack("a partitioned subgroup operation");
  const std::uint32_t width = width_of(words[4]);
  const auto [operation, identity] = *monoid_of(statement.op, width);
  const std::uint32_t cluster =
      words.size() > 5 ? known(scalar(words[5])).value_or(most_lanes) : most_lanes;
  Slots slots;
  for (const Slot source : value(words[4]).slots)
    slots.push_back(fold(*operation, width, source, identity, words[3], cluster));
  return slots;
}

}  // namespace gpuprim::simulator
