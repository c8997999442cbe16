#pragma once

// Runs one subgroup. Its methods are in subgroup.cpp (control flow and arithmetic),
// subgroup_memory.cpp and subgroup_lanes.cpp.

#include "backends/simulator/registers.hpp"
#include "backends/simulator/run.hpp"

namespace gpuprim::simulator {

/// What the subgroups of one workgroup share.
struct GroupState {
  Run* run = nullptr;
  const Launch* launch = nullptr;
  /// The step's number, in its place in a site.
  std::uint32_t first_site = 0;
  Grid grid{};
  Grid id{};
  std::optional<GroupOrder> order;
  /// By the place of each in `Code::variables`.
  std::vector<Range> variables;
};

enum class Pause : std::uint8_t {
  none,
  ended,
  at_barrier,
  /// After an atomic that another workgroup may be waiting for.
  yielded,
  /// After an atomic that has found nothing new.
  polled,
  /// It has found nothing new at the same atomic so often that it will wait for ever.
  stuck,
  /// It has run many instructions with no other pause.
  preempted,
};

class Subgroup {
 public:
  Subgroup(GroupState& group, std::uint32_t index);

  /// Starts it afresh, for the workgroup that its GroupState now describes.
  void start();
  Pause run();

  /// Of its first active lane, at the instruction that it ran last.
  Access last_access() const;
  std::uint32_t next_instruction() const { return next_; }
  bool has_ended() const { return frames_.empty(); }

 private:
  /// The lanes that are in a function.
  struct Frame {
    struct Waiting {
      std::uint32_t instruction;
      LaneSet lanes;
    };

    std::uint32_t return_to = 0;
    LaneSet lanes;
    /// Where its own start in `waiting_`.
    std::size_t first_waiting = 0;
  };

  std::uint32_t site_of(const Instruction& instruction) const {
    return group_->first_site + instruction.site;
  }
  Access access_by(std::size_t lane, const Instruction& instruction, Access::Kind kind) const;
  bool is_doubted(Slot slot) const { return (registers_.doubted(slot) & active_.set()).any(); }
  /// `use` is a verb and its object.
  void require_defined(Slot slot, const Instruction& instruction, std::string_view use) const;

  // subgroup.cpp
  Pause step(const Instruction& instruction);
  void set_built_in(const BuiltInSlots& slots);
  void copy(Slot to, Slot from);
  void compute(const Instruction& instruction);
  Doubt doubt_of_result(const Instruction& instruction, std::size_t lane);
  void activate(const LaneSet& lanes) { active_.assign(lanes, lanes_); }
  void send(const LaneSet& lanes, std::uint32_t target);
  void pass_over_choice(const Instruction& branch);
  void leave_if(const Instruction& instruction);
  Pause go_on();
  Pause arrive_at_barrier(const Instruction& instruction);

  // subgroup_memory.cpp
  struct Target {
    Storage* storage = nullptr;
    std::uint64_t offset = 0;
  };
  void index(const Instruction& instruction);
  [[noreturn]] void fail_out_of_bounds(const Instruction& instruction, std::size_t lane,
                                       const std::string& what) const;
  Word checked_pointer(const Instruction& instruction, std::size_t lane);
  void access_own(const Instruction& instruction);
  Range range_of(Word address) const;
  /// Its storage is null where robustness makes the access do nothing.
  Target target_of(const Instruction& instruction, std::size_t lane);
  Doubt doubt_at(const Target& target, const Instruction& instruction) const;
  void record(const Target& target, const Instruction& instruction, std::size_t lane,
              Access::Kind kind, bool changes);
  void load(const Instruction& instruction);
  void store(const Instruction& instruction);
  void fence(const Instruction& instruction);
  Pause atomic(const Instruction& instruction);
  bool atomic_of_lane(const Instruction& instruction, const Target& target, std::size_t lane);
  Pause after_idle_atomic(const Instruction& instruction, Space space);

  // subgroup_lanes.cpp
  void set_all(Slot slot, Word word, const Doubt& doubt = {});
  void shuffle(const Instruction& instruction);
  void ballot(const Instruction& instruction);
  void fold(const Instruction& instruction);

  GroupState* group_;
  const Code* code_;
  std::uint32_t index_;
  std::uint32_t lanes_;
  /// A workgroup's last subgroup may lack some.
  LaneSet present_;
  Registers registers_;
  ActiveLanes active_;
  std::uint32_t next_ = 0;
  std::vector<Frame> frames_;
  /// The lanes that have parted from the active ones. Each frame's are in descending order of
  /// instruction.
  std::vector<Frame::Waiting> waiting_;
  /// The last address of a plain access, which shows that a loop is working and not just polling.
  Word last_address_ = 0;
};

}  // namespace gpuprim::simulator
