#pragma once

// The simulator's smallest parts: a lane's value, and a set of lanes.

#include <array>
#include <bitset>
#include <cstdint>
#include <span>

namespace gpuprim::simulator {

/// Any scalar or pointer, with zeros above its width. A bool has one bit.
using Word = std::uint64_t;

constexpr Word mask_of(std::uint32_t width) {
  return width >= 64 ? ~Word{0} : (Word{1} << width) - 1;
}

constexpr std::int64_t with_sign(Word word, std::uint32_t width) {
  return static_cast<std::int64_t>(word << (64 - width)) >> (64 - width);
}

inline constexpr std::uint32_t most_lanes = 128;
using LaneSet = std::bitset<most_lanes>;

/// The lanes that run an instruction, as a set and in ascending order.
class ActiveLanes {
 public:
  void assign(const LaneSet& lanes, std::uint32_t subgroup_size) {
    if (lanes == set_) return;
    set_ = lanes;
    count_ = 0;
    for (std::uint32_t lane = 0; lane < subgroup_size; ++lane) {
      list_[count_] = lane;
      count_ += lanes[lane] ? 1 : 0;
    }
  }

  const LaneSet& set() const { return set_; }
  std::span<const std::uint8_t> list() const { return {list_.data(), count_}; }
  /// Whether they are the first so many, which allows a plain loop.
  bool is_prefix() const { return count_ != 0 && list_[count_ - 1] == count_ - 1; }

 private:
  LaneSet set_;
  std::array<std::uint8_t, most_lanes + 1> list_{};
  std::uint32_t count_ = 0;
};

/// Calls `visit` with each active lane.
template <class Visit>
void each_lane(const ActiveLanes& active, const Visit& visit) {
  if (active.is_prefix()) {
    for (std::size_t lane = 0, count = active.list().size(); lane < count; ++lane) visit(lane);
  } else {
    for (const std::size_t lane : active.list()) visit(lane);
  }
}

}  // namespace gpuprim::simulator
