#pragma once

// Which accesses happen before which, by Vulkan's memory model.
//
// Everything is stamped with one clock. Where tracking the model exactly would take memory for each
// pair of workgroups, this takes two accesses as ordered if they might be: a release counts for
// every acquire that has read an atomic write at least as late. So it never finds a race that is
// none, and the varied schedules make up for what it lets pass in any one of them.

#include <array>
#include <cstdint>
#include <vector>

#include "shaders/instructions.hpp"

namespace gpuprim::simulator {

using Time = std::uint32_t;

enum class Space : std::uint8_t { shared, buffer };

struct Access {
  enum class Kind : std::uint8_t {
    none,
    read,
    atomic_read,
    write,
    /// Several threads have written the same value, so each of them may read it back.
    agreed_write,
    atomic_write,
  };

  /// The workgroup's number among all those of the run.
  std::uint32_t group = 0;
  Time time = 0;
  /// See Sites in run.hpp.
  std::uint32_t site = 0;
  std::uint16_t thread = 0;
  /// A bit for each byte of the word.
  std::uint8_t bytes = 0;
  Kind kind = Kind::none;

  bool writes() const { return kind >= Kind::write; }
  bool is_atomic() const { return kind == Kind::atomic_read || kind == Kind::atomic_write; }
};

/// What all the workgroups of a run share.
class Timeline {
 public:
  /// A workgroup's accesses before `covers` reach whoever acquires an atomic write from `time` on.
  struct Release {
    Time covers;
    Time time;
  };
  using Releases = std::vector<Release>;

  Time now() const { return now_; }
  Time tick() { return ++now_; }
  /// A pipeline barrier.
  void order_all() { ordered_before_ = tick(); }
  bool is_behind_barrier(const Access& access) const { return access.time < ordered_before_; }

  /// Returns the workgroup's number.
  std::uint32_t add_group(std::uint32_t index_in_grid) {
    groups_.push_back({index_in_grid});
    return groups_.size() - 1;
  }
  std::uint32_t index_in_grid(std::uint32_t group) const { return groups_[group].index_in_grid; }
  Releases& releases_of(std::uint32_t group) { return groups_[group].releases; }

 private:
  struct Group {
    std::uint32_t index_in_grid;
    Releases releases;
  };

  Time now_ = 1;
  Time ordered_before_ = 0;
  std::vector<Group> groups_;
};

/// What one workgroup has synchronized with.
class GroupOrder {
 public:
  GroupOrder(Timeline& timeline, std::uint32_t index_in_grid, std::uint32_t threads,
             std::uint32_t lanes);

  std::uint32_t group() const { return group_; }
  Time now() const { return timeline_->now(); }
  std::uint32_t subgroup_of(std::uint32_t thread) const { return thread >> lane_bits_; }

  /// `semantics` names the kinds of memory.
  void release(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics);
  void acquire(spv::Scope scope, std::uint32_t semantics);
  /// Every thread has reached a control barrier.
  void meet();
  /// Call these before an atomic write, and after an atomic read of what was written then.
  void publish();
  void observe(Time written, Space space) {
    Time& observed = observed_[static_cast<std::size_t>(space)];
    observed = std::max(observed, written);
  }

  /// Whether `earlier` happens before what this thread does now.
  bool orders(const Access& earlier, std::uint32_t thread, Space space) const;

 private:
  /// The ways in which releases and acquires pair up.
  enum Channel : std::uint8_t { shared_in_group, buffer_in_group, buffer_in_device, channels };
  static std::array<bool, channels> channels_of(spv::Scope scope, std::uint32_t semantics);

  /// By Space: a subgroup's accesses before these times are ordered for its own lanes; are released
  /// to the workgroup; and have passed a barrier after that.
  struct SubgroupTimes {
    std::array<Time, 2> among_lanes{};
    std::array<Time, 2> released{};
    std::array<Time, 2> met{};
    Time last_fence = 0;
  };

  bool is_acquired(const Access& earlier, Channel channel) const;

  Timeline* timeline_;
  std::uint32_t group_;
  std::uint32_t lane_bits_;
  std::vector<SubgroupTimes> subgroups_;
  Time last_meeting_ = 0;
  /// By Space: the latest write that an atomic has read.
  std::array<Time, 2> observed_{};
  std::array<Time, channels> released_{};
  std::array<Time, channels> acquired_{};
  std::array<Timeline::Releases, buffer_in_device> own_releases_;
};

}  // namespace gpuprim::simulator
