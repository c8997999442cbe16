#include "backends/simulator/ordering.hpp"

#include <bit>

#include "plan/plan.hpp"

namespace gpuprim::simulator {
namespace {

/// By Space.
constexpr std::array<std::uint32_t, 2> space_semantics{spv::MemorySemanticsWorkgroupMemoryMask,
                                                       spv::MemorySemanticsUniformMemoryMask};

bool reaches_workgroup(spv::Scope scope) {
  return scope != spv::ScopeSubgroup && scope != spv::ScopeInvocation;
}

}  // namespace

GroupOrder::GroupOrder(Timeline& timeline, std::uint32_t index_in_grid, std::uint32_t threads,
                       std::uint32_t lanes)
    : timeline_(&timeline),
      group_(timeline.add_group(index_in_grid)),
      lane_bits_(std::countr_zero(lanes)),
      subgroups_(ceil_div(threads, lanes)) {}

std::array<bool, GroupOrder::channels> GroupOrder::channels_of(spv::Scope scope,
                                                               std::uint32_t semantics) {
  if (!reaches_workgroup(scope)) return {};
  const bool has_buffers = (semantics & space_semantics[1]) != 0;
  return {(semantics & space_semantics[0]) != 0, has_buffers,
          has_buffers && scope != spv::ScopeWorkgroup};
}

void GroupOrder::release(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics) {
  const Time time = timeline_->tick();
  SubgroupTimes& times = subgroups_[subgroup];
  times.last_fence = time;
  for (std::size_t space = 0; space < space_semantics.size(); ++space) {
    if ((semantics & space_semantics[space]) == 0 || scope == spv::ScopeInvocation) continue;
    times.among_lanes[space] = time;
    if (reaches_workgroup(scope)) times.released[space] = time;
  }
  const auto taken = channels_of(scope, semantics);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    if (taken[channel]) released_[channel] = time;
  }
}

void GroupOrder::acquire(spv::Scope scope, std::uint32_t semantics) {
  const auto taken = channels_of(scope, semantics);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    // Another workgroup's release cannot come through shared memory.
    if (taken[channel])
      acquired_[channel] =
          channel == buffer_in_device ? observed_[1] : std::max(observed_[0], observed_[1]);
  }
}

void GroupOrder::meet() {
  last_meeting_ = timeline_->tick();
  for (SubgroupTimes& times : subgroups_) times.met = times.released;
}

void GroupOrder::publish() {
  for (std::size_t channel = 0; channel < channels; ++channel) {
    Timeline::Releases& releases =
        channel == buffer_in_device ? timeline_->releases_of(group_) : own_releases_[channel];
    if (released_[channel] > (releases.empty() ? 0 : releases.back().covers))
      releases.push_back({released_[channel], timeline_->tick()});
  }
}

bool GroupOrder::is_acquired(const Access& earlier, Channel channel) const {
  const Timeline::Releases& releases =
      channel == buffer_in_device ? timeline_->releases_of(earlier.group) : own_releases_[channel];
  // A release may be the atomic itself.
  if (earlier.kind == Access::Kind::atomic_write && earlier.time <= acquired_[channel]) return true;
  const auto first =
      std::ranges::upper_bound(releases, earlier.time, {}, &Timeline::Release::covers);
  return first != releases.end() && first->time <= acquired_[channel];
}

bool GroupOrder::orders(const Access& earlier, std::uint32_t thread, Space space) const {
  // Whoever takes a counter's last ticket may reset it with a plain store.
  if (earlier.kind == Access::Kind::atomic_write && earlier.time <= observed_[1] &&
      earlier.group != group_)
    return true;
  if (earlier.group != group_)
    return timeline_->is_behind_barrier(earlier) || is_acquired(earlier, buffer_in_device);
  if (earlier.thread == thread) return true;
  // A read needs no more than to have ended.
  const SubgroupTimes& times = subgroups_[subgroup_of(earlier.thread)];
  const auto at = static_cast<std::size_t>(space);
  if (earlier.time < (earlier.writes() ? times.met[at] : last_meeting_)) return true;
  if (subgroup_of(earlier.thread) == subgroup_of(thread) &&
      earlier.time < (earlier.writes() ? times.among_lanes[at] : times.last_fence))
    return true;
  return is_acquired(earlier, space == Space::shared ? shared_in_group : buffer_in_group);
}

}  // namespace gpuprim::simulator
