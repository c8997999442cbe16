#pragma once

#include <utility>

#include "backends/simulator/code.hpp"
#include "backends/simulator/storage.hpp"

namespace gpuprim::simulator {

/// A subgroup's registers. Nearly all values are wholly defined, and those pay for one test of a
/// LaneSet.
class Registers {
 public:
  Registers(const Code& code, std::uint32_t lanes)
      : lanes_(lanes), words_(std::size_t{code.slot_count} * lanes), doubts_(code.slot_count) {
    for (const auto& [slot, word] : code.constants) std::fill_n(row(slot), lanes, word);
  }

  Word* row(Slot slot) { return &words_[std::size_t{slot} * lanes_]; }

  /// The lanes in which some of its bits are undefined.
  const LaneSet& doubted(Slot slot) const { return doubts_[slot].lanes; }
  Doubt doubt(Slot slot, std::size_t lane) const {
    const SlotDoubts& doubts = doubts_[slot];
    if (!doubts.lanes[lane]) return {};
    return doubts.site_of_all != 0 ? Doubt{~Word{0}, doubts.site_of_all, Doubt::Cause::variable}
                                   : doubts.of_lane[lane];
  }

  void trust(Slot slot, const LaneSet& lanes) { doubts_[slot].lanes &= ~lanes; }
  void undefine(Slot slot, std::uint32_t site) {
    doubts_[slot].lanes.set();
    doubts_[slot].site_of_all = site;
  }
  void set_doubt(Slot slot, std::size_t lane, const Doubt& doubt) {
    SlotDoubts& doubts = doubts_[slot];
    doubts.lanes[lane] = doubt.bits != 0;
    if (doubt.bits == 0) return;
    if (doubts.site_of_all != 0 || doubts.of_lane.empty())
      doubts.of_lane.assign(
          lanes_, {~Word{0}, std::exchange(doubts.site_of_all, 0), Doubt::Cause::variable});
    doubts.of_lane[lane] = doubt;
  }

 private:
  struct SlotDoubts {
    LaneSet lanes;
    /// Unless this is 0, those lanes are of a variable that was declared there and has had no value
    /// since.
    std::uint32_t site_of_all = 0;
    std::vector<Doubt> of_lane;
  };

  std::uint32_t lanes_;
  std::vector<Word> words_;
  std::vector<SlotDoubts> doubts_;
};

}  // namespace gpuprim::simulator
