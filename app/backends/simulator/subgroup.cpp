// A subgroup's control flow and arithmetic.
#include "backends/simulator/subgroup.hpp"

namespace gpuprim::simulator {
namespace {

using Quad = std::array<Word, 4>;

/// The mask of the lanes from `first` up to `end`.
Quad lanes_between(std::uint32_t first, std::uint32_t end) {
  Quad mask{};
  for (std::uint32_t word = 0; word < mask.size(); ++word) {
    const auto below = [&](std::uint32_t lane) {
      return mask_of(std::clamp(lane, 32 * word, 32 * word + 32) - 32 * word);
    };
    mask[word] = below(end) & ~below(first);
  }
  return mask;
}

Quad value_of(spv::BuiltIn built_in, const GroupState& group, std::uint32_t thread) {
  const Code& code = *group.launch->code;
  const std::uint32_t lanes = group.launch->lanes;
  const std::uint32_t lane = thread % lanes;
  const auto [width, height, depth] = code.workgroup;
  const Quad local{thread % width, thread / width % height, thread / width / height};
  const auto global = [&](std::size_t axis) {
    return (Word{group.id[axis]} * code.workgroup[axis] + local[axis]) & mask_of(32);
  };
  switch (built_in) {
    case spv::BuiltInNumWorkgroups:
      return {group.grid[0], group.grid[1], group.grid[2]};
    case spv::BuiltInWorkgroupId:
      return {group.id[0], group.id[1], group.id[2]};
    case spv::BuiltInLocalInvocationId:
      return local;
    case spv::BuiltInGlobalInvocationId:
      return {global(0), global(1), global(2)};
    case spv::BuiltInLocalInvocationIndex:
      return {thread};
    case spv::BuiltInSubgroupSize:
      return {lanes};
    case spv::BuiltInNumSubgroups:
      return {ceil_div(code.threads(), lanes)};
    case spv::BuiltInSubgroupId:
      return {thread / lanes};
    case spv::BuiltInSubgroupLocalInvocationId:
      return {lane};
    case spv::BuiltInSubgroupEqMask:
      return lanes_between(lane, lane + 1);
    case spv::BuiltInSubgroupGeMask:
      return lanes_between(lane, lanes);
    case spv::BuiltInSubgroupGtMask:
      return lanes_between(lane + 1, lanes);
    case spv::BuiltInSubgroupLeMask:
      return lanes_between(0, lane + 1);
    case spv::BuiltInSubgroupLtMask:
      return lanes_between(0, lane);
    default:
      throw Unsupported("{} uses built-in {}, which the simulator lacks",
                        group.launch->step.kernel.path, static_cast<int>(built_in));
  }
}

}  // namespace

Subgroup::Subgroup(GroupState& group, std::uint32_t index)
    : group_(&group),
      code_(group.launch->code.get()),
      index_(index),
      lanes_(group.launch->lanes),
      registers_(*code_, lanes_) {
  for (std::uint32_t lane = 0; lane < lanes_; ++lane)
    present_[lane] = index * lanes_ + lane < code_->threads();
}

void Subgroup::start() {
  activate(present_);
  for (const BuiltInSlots& slots : code_->built_ins) set_built_in(slots);
  next_ = code_->entry;
  frames_ = {{.lanes = present_}};
  waiting_.clear();
}

void Subgroup::set_built_in(const BuiltInSlots& slots) {
  for (const std::uint32_t lane : active_.list()) {
    const Quad value = value_of(slots.built_in, *group_, index_ * lanes_ + lane);
    for (std::uint32_t part = 0; part < value.size(); ++part)
      registers_.row(slots.first + part)[lane] = value[part];
  }
}

Pause Subgroup::run() {
  constexpr int most_instructions = 100'000;
  for (int count = 0; count < most_instructions; ++count) {
    if (const Pause pause = step(code_->instructions[next_++]); pause != Pause::none) return pause;
  }
  return Pause::preempted;
}

[[gnu::always_inline]] inline Pause Subgroup::step(const Instruction& instruction) {
  const Slot first = instruction.operands[0];
  switch (instruction.kind) {
    case Kind::copy:
      copy(instruction.result, first);
      break;
    case Kind::compute:
      compute(instruction);
      break;
    case Kind::undefine:
      for (Slot slot = 0; slot < instruction.number; ++slot)
        registers_.undefine(instruction.result + slot, site_of(instruction));
      break;
    case Kind::index:
      index(instruction);
      break;
    case Kind::load_own:
    case Kind::store_own:
      access_own(instruction);
      break;
    case Kind::load:
      load(instruction);
      break;
    case Kind::store:
      store(instruction);
      break;
    case Kind::atomic:
      return atomic(instruction);
    case Kind::bytes_left: {
      const std::uint64_t bytes = range_of(registers_.row(first)[active_.list().front()]).bytes;
      set_all(instruction.result, bytes - std::min<std::uint64_t>(bytes, instruction.number));
      break;
    }
    case Kind::first_lane:
      set_all(instruction.result, active_.list().front());
      break;
    case Kind::shuffle:
      shuffle(instruction);
      break;
    case Kind::ballot:
      ballot(instruction);
      break;
    case Kind::fold:
      fold(instruction);
      break;
    case Kind::fence:
      fence(instruction);
      break;
    case Kind::barrier:
      return arrive_at_barrier(instruction);
    case Kind::leave_if:
      leave_if(instruction);
      break;
    case Kind::jump:
      send(active_.set(), instruction.number);
      return go_on();
    case Kind::call:
      frames_.push_back({std::exchange(next_, instruction.number), active_.set(), waiting_.size()});
      break;
    case Kind::end_function:
      return go_on();
    case Kind::unreachable:
      throw CaseError("{} reaches code that is declared unreachable",
                      group_->run->party(last_access()));
  }
  return Pause::none;
}

Access Subgroup::access_by(std::size_t lane, const Instruction& instruction,
                           Access::Kind kind) const {
  return {.group = group_->order->group(),
          .time = group_->order->now(),
          .site = site_of(instruction),
          .thread = static_cast<std::uint16_t>(index_ * lanes_ + lane),
          .kind = kind};
}

Access Subgroup::last_access() const {
  return access_by(active_.list().front(), code_->instructions[next_ - 1], Access::Kind::none);
}

void Subgroup::require_defined(Slot slot, const Instruction& instruction,
                               std::string_view use) const {
  if (!is_doubted(slot)) return;
  const std::size_t lane = *std::ranges::find_if(
      active_.list(), [&](auto each) { return registers_.doubted(slot)[each]; });
  const Run& run = *group_->run;
  run.fail_on_doubt(
      registers_.doubt(slot, lane), site_of(instruction),
      fmt::format("{} in {}", use, run.party(access_by(lane, instruction, Access::Kind::none))));
}

void Subgroup::copy(Slot to, Slot from) {
  Word* const target = registers_.row(to);
  const Word* const source = registers_.row(from);
  if (active_.is_prefix()) {
    std::copy_n(source, active_.list().size(), target);
  } else {
    for (const std::size_t lane : active_.list()) target[lane] = source[lane];
  }
  if (is_doubted(from)) {
    for (const std::size_t lane : active_.list())
      registers_.set_doubt(to, lane, registers_.doubt(from, lane));
  } else {
    registers_.trust(to, active_.set());
  }
}

void Subgroup::compute(const Instruction& instruction) {
  const auto [a, b, c, d] = instruction.operands;
  const Operation& operation = *instruction.operation;
  operation.of_lanes(registers_.row(instruction.result),
                     {registers_.row(a), registers_.row(b), registers_.row(c), registers_.row(d)},
                     {.width = instruction.operand_width, .result_width = instruction.width},
                     active_);
  const LaneSet doubted =
      registers_.doubted(a) | registers_.doubted(b) | registers_.doubted(c) | registers_.doubted(d);
  registers_.trust(instruction.result, active_.set());
  if (!instruction.may_be_undefined && (doubted & active_.set()).none()) return;
  for (const std::size_t lane : active_.list()) {
    if (doubted[lane]) {
      registers_.set_doubt(instruction.result, lane, doubt_of_result(instruction, lane));
    } else if (instruction.may_be_undefined &&
               !operation.is_defined(
                   {.b = registers_.row(b)[lane], .width = instruction.operand_width})) {
      registers_.set_doubt(
          instruction.result, lane,
          {mask_of(instruction.width), site_of(instruction), Doubt::Cause::operation});
    }
  }
}

Doubt Subgroup::doubt_of_result(const Instruction& instruction, std::size_t lane) {
  std::array<Word, 4> values{};
  std::array<Doubt, 4> doubts{};
  for (std::size_t which = 0; which < values.size(); ++which) {
    values[which] = registers_.row(instruction.operands[which])[lane];
    doubts[which] = registers_.doubt(instruction.operands[which], lane);
  }
  const Spread spread = instruction.operation->spread;
  if (spread == Spread::chosen && doubts[0].bits == 0) return doubts[values[0] != 0 ? 1 : 2];
  Doubt doubt = *std::ranges::find_if(doubts, [](const Doubt& each) { return each.bits != 0; });
  doubt.bits = mask_of(instruction.width) &
               undefined_bits(*instruction.operation,
                              {values[0], values[1], values[2], values[3],
                               instruction.operand_width, instruction.width},
                              {doubts[0].bits & mask_of(instruction.operand_width), doubts[1].bits,
                               doubts[2].bits, doubts[3].bits});
  return doubt;
}

/// The lanes wait at `target`, with any that are there already.
void Subgroup::send(const LaneSet& lanes, std::uint32_t target) {
  auto place = waiting_.end();
  const auto first = waiting_.begin() + static_cast<std::ptrdiff_t>(frames_.back().first_waiting);
  while (place != first && place[-1].instruction < target) --place;
  if (place != first && place[-1].instruction == target) {
    place[-1].lanes |= lanes;
  } else {
    waiting_.insert(place, {target, lanes});
  }
}

/// For the lanes whose condition is undefined. A branch that only chooses values does no more harm
/// than a select, so all that it might set becomes undefined in them, and they wait at its end.
void Subgroup::pass_over_choice(const Instruction& branch) {
  const Slot condition = branch.operands[0];
  std::vector<Slot> results;
  std::uint32_t end = branch.number;
  for (std::uint32_t at = next_ - 1; at < end || at < next_; ++at) {
    const Instruction& each = code_->instructions[at];
    if (each.kind == Kind::copy || each.kind == Kind::compute || each.kind == Kind::index ||
        each.kind == Kind::load_own) {
      results.push_back(each.result);
    } else if ((each.kind == Kind::jump || each.kind == Kind::leave_if) && each.number > at) {
      end = std::max(end, each.number);
    } else {
      require_defined(condition, branch, "decides a branch");
    }
  }
  const LaneSet doubted = registers_.doubted(condition) & active_.set();
  for (const std::size_t lane : active_.list()) {
    if (!doubted[lane]) continue;
    Doubt doubt = registers_.doubt(condition, lane);
    doubt.bits = ~Word{0};
    for (const Slot result : results) registers_.set_doubt(result, lane, doubt);
  }
  send(doubted, end);
  activate(active_.set() & ~doubted);
}

void Subgroup::leave_if(const Instruction& instruction) {
  if (is_doubted(instruction.operands[0])) pass_over_choice(instruction);
  if (active_.list().empty()) {
    go_on();
    return;
  }
  const Word* const leaves = registers_.row(instruction.operands[0]);
  std::size_t count = 0;
  each_lane(active_, [&](std::size_t lane) { count += leaves[lane]; });
  if (count == 0) return;
  LaneSet leaving = active_.set();
  if (count != active_.list().size())
    each_lane(active_, [&](std::size_t lane) { leaving[lane] = leaves[lane] != 0; });
  send(leaving, instruction.number);
  if (leaving == active_.set()) {
    go_on();
  } else {
    activate(active_.set() & ~leaving);
  }
}

/// With the lanes at the earliest instruction, or else in the caller.
Pause Subgroup::go_on() {
  const Frame frame = frames_.back();
  if (waiting_.size() > frame.first_waiting) {
    next_ = waiting_.back().instruction;
    activate(waiting_.back().lanes);
    waiting_.pop_back();
    return Pause::none;
  }
  frames_.pop_back();
  if (frames_.empty()) return Pause::ended;
  next_ = frame.return_to;
  activate(frame.lanes);
  return Pause::none;
}

Pause Subgroup::arrive_at_barrier(const Instruction& instruction) {
  for (std::uint32_t lane = 0; active_.set() != present_ && lane < lanes_; ++lane) {
    if (!present_[lane] || active_.set()[lane]) continue;
    group_->run->fail(Finding::Kind::divergent_barrier, site_of(instruction),
                      fmt::format("{} reaches a barrier without thread {}",
                                  group_->run->party(last_access()), index_ * lanes_ + lane));
  }
  fence(instruction);
  return Pause::at_barrier;
}

}  // namespace gpuprim::simulator
