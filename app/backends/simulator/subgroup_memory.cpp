// A subgroup's accesses to memory.
#include "backends/simulator/subgroup.hpp"

namespace gpuprim::simulator {
namespace {

constexpr std::uint32_t both_ways = std::uint32_t{spv::MemorySemanticsAcquireReleaseMask} |
                                    spv::MemorySemanticsSequentiallyConsistentMask;
constexpr std::uint32_t releasing = both_ways | spv::MemorySemanticsReleaseMask;
constexpr std::uint32_t acquiring = both_ways | spv::MemorySemanticsAcquireMask;

/// A bool in shared memory takes a word.
std::uint32_t bytes_accessed(const Instruction& instruction) {
  return instruction.width == 1 ? 4 : instruction.width / 8;
}

}  // namespace

void Subgroup::index(const Instruction& instruction) {
  const Word* const bases = registers_.row(instruction.operands[0]);
  const Word* const indices = registers_.row(instruction.operands[1]);
  Word* const results = registers_.row(instruction.result);
  each_lane(active_, [&](std::size_t lane) {
    results[lane] =
        pointer::indexed(bases[lane], with_sign(indices[lane], instruction.operand_width),
                         instruction.number, instruction.variant);
  });
  registers_.trust(instruction.result, active_.set());
  for (const Slot operand : std::span(instruction.operands).first(2)) {
    if (!is_doubted(operand)) continue;
    for (const std::size_t lane : active_.list()) {
      if (registers_.doubted(operand)[lane])
        registers_.set_doubt(instruction.result, lane, registers_.doubt(operand, lane));
    }
  }
}

void Subgroup::fail_out_of_bounds(const Instruction& instruction, std::size_t lane,
                                  const std::string& what) const {
  const bool reads = instruction.kind == Kind::load || instruction.kind == Kind::load_own ||
                     instruction.variant == spv::OpAtomicLoad;
  group_->run->fail(
      Finding::Kind::out_of_bounds, site_of(instruction),
      fmt::format("{} {} {}", group_->run->party(access_by(lane, instruction, Access::Kind::none)),
                  reads ? "reads" : "writes", what));
}

/// With the instruction's own offset.
Word Subgroup::checked_pointer(const Instruction& instruction, std::size_t lane) {
  const Word address = registers_.row(instruction.operands[0])[lane];
  if (pointer::is_past_end(address)) [[unlikely]] {
    fail_out_of_bounds(instruction, lane,
                       fmt::format("index {} of an array of {}", with_sign(address, 32),
                                   address >> 32 & mask_of(31)));
  }
  return address + instruction.number;
}

void Subgroup::access_own(const Instruction& instruction) {
  require_defined(instruction.operands[0], instruction, "is used as an index");
  const bool stores = instruction.kind == Kind::store_own;
  const auto ends_of = [&](std::size_t lane) {
    const Slot variable = checked_pointer(instruction, lane);
    return stores ? std::pair(variable, instruction.operands[1])
                  : std::pair(instruction.result, variable);
  };
  const Word* const pointers = registers_.row(instruction.operands[0]);
  const std::size_t first = active_.list().front();
  Word differences = 0;
  each_lane(active_, [&](std::size_t lane) { differences |= pointers[lane] ^ pointers[first]; });
  if (differences == 0) {
    const auto [to, from] = ends_of(first);
    copy(to, from);
    return;
  }
  for (const std::size_t lane : active_.list()) {
    const auto [to, from] = ends_of(lane);
    registers_.row(to)[lane] = registers_.row(from)[lane];
    registers_.set_doubt(to, lane, registers_.doubt(from, lane));
  }
}

Range Subgroup::range_of(Word address) const {
  const std::uint64_t region = pointer::region_of(address);
  if (region < group_->variables.size()) return group_->variables[region];
  std::vector<Storage>& buffers = group_->run->buffers();
  if (region - pointer::first_buffer >= buffers.size()) return {};
  Storage& buffer = buffers[region - pointer::first_buffer];
  return {&buffer, 0, buffer.size()};
}

Subgroup::Target Subgroup::target_of(const Instruction& instruction, std::size_t lane) {
  const Word address = checked_pointer(instruction, lane);
  const Range range = range_of(address);
  const std::int64_t offset = pointer::offset_of(address);
  if (offset >= 0 && offset + bytes_accessed(instruction) <= static_cast<std::int64_t>(range.bytes))
      [[likely]]
    return {range.storage, range.offset + offset};
  if (range.is_robust) return {};
  if (range.storage == nullptr)
    fail_out_of_bounds(instruction, lane,
                       fmt::format("address {:#x}, which is in no buffer", address));
  fail_out_of_bounds(instruction, lane,
                     fmt::format("byte {} of {}, of which it may use {} bytes", offset,
                                 range.storage->name(), range.bytes));
}

Doubt Subgroup::doubt_at(const Target& target, const Instruction& instruction) const {
  Doubt doubt = target.storage->doubt(target.offset, bytes_accessed(instruction));
  doubt.bits &= mask_of(instruction.width);
  if (doubt.site == 0) doubt.site = site_of(instruction);
  return doubt;
}

void Subgroup::record(const Target& target, const Instruction& instruction, std::size_t lane,
                      Access::Kind kind, bool changes) {
  const Access access = access_by(lane, instruction, kind);
  const auto rival = target.storage->record(target.offset, bytes_accessed(instruction), access,
                                            changes, *group_->order);
  if (rival) group_->run->fail_on_race(*target.storage, target.offset, *rival, access);
  if (changes) group_->run->note_change();
}

void Subgroup::load(const Instruction& instruction) {
  require_defined(instruction.operands[0], instruction, "is used in an address");
  Word* const results = registers_.row(instruction.result);
  const Word* const pointers = registers_.row(instruction.operands[0]);
  last_address_ = pointers[active_.list().front()];
  // Of the lanes that read one place, the first two stand for all in a race.
  std::size_t previous = active_.list().front();
  std::size_t sharers = 0;
  for (const std::size_t lane : active_.list()) {
    sharers = pointers[lane] == pointers[previous] ? sharers + 1 : 1;
    if (sharers > 2) {
      results[lane] = results[previous];
      registers_.set_doubt(instruction.result, lane,
                           registers_.doubt(instruction.result, previous));
      continue;
    }
    previous = lane;
    const Target target = target_of(instruction, lane);
    results[lane] = target.storage == nullptr
                        ? 0
                        : target.storage->read(target.offset, bytes_accessed(instruction)) &
                              mask_of(instruction.width);
    registers_.set_doubt(instruction.result, lane,
                         target.storage == nullptr ? Doubt() : doubt_at(target, instruction));
    if (target.storage != nullptr) record(target, instruction, lane, Access::Kind::read, false);
  }
}

void Subgroup::store(const Instruction& instruction) {
  require_defined(instruction.operands[0], instruction, "is used in an address");
  const Slot source = instruction.operands[1];
  for (const std::size_t lane : active_.list()) {
    const Target target = target_of(instruction, lane);
    if (target.storage == nullptr) continue;
    const bool changes =
        target.storage->write(target.offset, bytes_accessed(instruction),
                              registers_.row(source)[lane], registers_.doubt(source, lane));
    record(target, instruction, lane, Access::Kind::write, changes);
  }
}

void Subgroup::fence(const Instruction& instruction) {
  // A control barrier that only acquires still ends the reads before it.
  const bool only_acquires =
      (instruction.semantics & acquiring) != 0 && (instruction.semantics & releasing) == 0;
  group_->order->release(index_, instruction.scope, only_acquires ? 0 : instruction.semantics);
  if ((instruction.semantics & releasing) != spv::MemorySemanticsReleaseMask)
    group_->order->acquire(instruction.scope, instruction.semantics);
}

Pause Subgroup::atomic(const Instruction& instruction) {
  require_defined(instruction.operands[0], instruction, "is used in an address");
  GroupOrder& order = *group_->order;
  if ((instruction.semantics & releasing) != 0)
    order.release(index_, instruction.scope, instruction.semantics);
  if (instruction.variant != spv::OpAtomicLoad) order.publish();
  std::array<std::uint8_t, most_lanes> lanes{};
  const std::span turns(lanes.begin(), std::ranges::copy(active_.list(), lanes.begin()).out);
  std::ranges::shuffle(turns, group_->run->random());
  bool changes = false;
  Space space = Space::shared;
  for (const std::size_t lane : turns) {
    const Target target = target_of(instruction, lane);
    registers_.row(instruction.result)[lane] = 0;
    registers_.set_doubt(instruction.result, lane, {});
    if (target.storage == nullptr) continue;
    space = target.storage->space();
    changes = atomic_of_lane(instruction, target, lane) || changes;
  }
  if ((instruction.semantics & acquiring) != 0)
    order.acquire(instruction.scope, instruction.semantics);
  if (!changes) return after_idle_atomic(instruction, space);
  return space == Space::buffer ? Pause::yielded : Pause::none;
}

/// Returns whether it changed the memory.
bool Subgroup::atomic_of_lane(const Instruction& instruction, const Target& target,
                              std::size_t lane) {
  const std::uint32_t bytes = bytes_accessed(instruction);
  const Word old = target.storage->read(target.offset, bytes);
  const Doubt old_doubt = doubt_at(target, instruction);
  registers_.row(instruction.result)[lane] = old;
  registers_.set_doubt(instruction.result, lane, old_doubt);
  if (instruction.variant != spv::OpAtomicStore)
    group_->order->observe(target.storage->last_write(target.offset).time, target.storage->space());
  const bool compares = instruction.variant == spv::OpAtomicCompareExchange;
  if (instruction.variant == spv::OpAtomicLoad ||
      (compares && old != registers_.row(instruction.operands[2])[lane])) {
    record(target, instruction, lane, Access::Kind::atomic_read, false);
    return false;
  }
  Word value = registers_.row(instruction.operands[1])[lane];
  Doubt doubt = registers_.doubt(instruction.operands[1], lane);
  if (const Operation* operation = instruction.operation) {
    const Operands values{
        .a = old, .b = value, .width = instruction.width, .result_width = instruction.width};
    const Word bits = undefined_bits(*operation, values, {old_doubt.bits, doubt.bits});
    value = operation->of_lane(values) & mask_of(instruction.width);
    if (old_doubt.bits != 0) doubt = old_doubt;
    doubt.bits = bits;
  }
  const bool changes = target.storage->write(target.offset, bytes, value, doubt);
  // An atomic that adds 0 is how some languages load.
  record(target, instruction, lane,
         changes || instruction.operation == nullptr ? Access::Kind::atomic_write
                                                     : Access::Kind::atomic_read,
         changes);
  return changes;
}

/// The instruction's last register has what it saw the last time, and how often in a row it has
/// seen that.
Pause Subgroup::after_idle_atomic(const Instruction& instruction, Space space) {
  constexpr Word most_polls = 4096;
  const std::size_t lane = active_.list().front();
  const std::array seen{registers_.row(instruction.operands[0])[lane],
                        registers_.row(instruction.result)[lane], last_address_,
                        Word{group_->order->group()}};
  const Word sight =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(seen.data()), sizeof(seen)});
  Word* const memory = registers_.row(instruction.operands[3]);
  memory[1] = std::exchange(memory[0], sight) == sight ? memory[1] + 1 : 0;
  if (space == Space::buffer && memory[1] > most_polls) return Pause::stuck;
  return memory[1] != 0 ? Pause::polled : Pause::none;
}

}  // namespace gpuprim::simulator
