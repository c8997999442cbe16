// The instructions that cross a subgroup's lanes.
#include "backends/simulator/subgroup.hpp"

namespace gpuprim::simulator {

void Subgroup::set_all(Slot slot, Word word, const Doubt& doubt) {
  for (const std::size_t lane : active_.list()) {
    registers_.row(slot)[lane] = word;
    registers_.set_doubt(slot, lane, doubt);
  }
}

void Subgroup::shuffle(const Instruction& instruction) {
  const Slot source = instruction.operands[0];
  const Slot chosen = instruction.operands[1];
  const Word all = mask_of(instruction.width);
  for (const std::size_t lane : active_.list()) {
    const Word other = registers_.row(chosen)[lane];
    const bool is_there = other < lanes_ && active_.set()[other];
    registers_.row(instruction.result)[lane] = registers_.row(source)[is_there ? other : lane];
    Doubt doubt = is_there ? registers_.doubt(source, other)
                           : Doubt{all, site_of(instruction), Doubt::Cause::inactive_lane};
    if (registers_.doubted(chosen)[lane]) {
      doubt = registers_.doubt(chosen, lane);
      doubt.bits = all;
    }
    registers_.set_doubt(instruction.result, lane, doubt);
  }
}

void Subgroup::ballot(const Instruction& instruction) {
  const Slot vote = instruction.operands[0];
  Word votes = 0;
  Doubt doubt;
  for (const std::size_t lane : active_.list()) {
    if (lane / 32 != instruction.number) continue;
    votes |= registers_.row(vote)[lane] << lane % 32;
    if (!registers_.doubted(vote)[lane]) continue;
    const Word bits = doubt.bits | Word{1} << lane % 32;
    doubt = registers_.doubt(vote, lane);
    doubt.bits = bits;
  }
  set_all(instruction.result, votes, doubt);
}

void Subgroup::fold(const Instruction& instruction) {
  const Slot source = instruction.operands[0];
  const Word all = mask_of(instruction.width);
  Word total = 0;
  Doubt doubt;
  const auto give = [&](std::size_t lane) {
    registers_.row(instruction.result)[lane] = total;
    registers_.set_doubt(instruction.result, lane, doubt);
  };
  for (std::span<const std::uint8_t> rest = active_.list(); !rest.empty();) {
    const auto is_in_cluster = [&](std::uint32_t lane) {
      return lane / instruction.number == rest.front() / instruction.number;
    };
    const auto cluster =
        rest.first(std::ranges::partition_point(rest, is_in_cluster) - rest.begin());
    rest = rest.subspan(cluster.size());
    total = registers_.row(instruction.operands[1])[0];
    doubt = {};
    for (const std::size_t lane : cluster) {
      if (instruction.variant == spv::GroupOperationExclusiveScan) give(lane);
      const Operands values{.a = total,
                            .b = registers_.row(source)[lane],
                            .width = instruction.width,
                            .result_width = instruction.width};
      const Doubt own = registers_.doubt(source, lane);
      const Word bits =
          (doubt.bits | own.bits) == 0
              ? 0
              : undefined_bits(*instruction.operation, values, {doubt.bits, own.bits}) & all;
      if (doubt.bits == 0) doubt = own;
      doubt.bits = bits;
      // Adding the identity would turn -0 into +0.
      total = lane == cluster.front() ? values.b : instruction.operation->of_lane(values) & all;
      if (instruction.variant == spv::GroupOperationInclusiveScan) give(lane);
    }
    if (instruction.variant == spv::GroupOperationReduce ||
        instruction.variant == spv::GroupOperationClusteredReduce)
      std::ranges::for_each(cluster, give);
  }
}

}  // namespace gpuprim::simulator
