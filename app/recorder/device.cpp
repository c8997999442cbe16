#include "device.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace gpuprim::recorder {

PFN_vkVoidFunction Device::next(std::string_view name) {
  const auto [found, is_new] = functions_.try_emplace(name);
  if (is_new) found->second = find(handle, std::string(name).c_str());
  return found->second;
}

Recording* Device::recording(VkCommandBuffer commands) {
  const auto found = command_buffers.find(commands);
  return found == command_buffers.end() ? nullptr : found->second.recording.get();
}

void Device::begin(VkCommandBuffer commands) {
  collect();
  Commands& known = command_buffers[commands];
  known.recording.reset();
  if (!trace.is_closed())
    known.recording = std::make_shared<Recording>(*this, commands, known.is_primary);
}

bool Device::is_pending(const Recording* recording) const {
  return std::ranges::any_of(
      pending_, [&](const Pending& each) { return each.recording.get() == recording; });
}

bool Device::wait_for(const Recording* work, std::uint64_t submission) {
  constexpr int patience_ms = 2000;
  for (int waited = 0; waited < patience_ms && pending_.back().submission != submission; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    collect();
    if (!is_pending(work)) return true;
  }
  trace.note("a command buffer was submitted again while it ran, and those runs are left out");
  for (Pending& each : pending_) each.is_wanted &= each.recording.get() != work;
  return false;
}

void Device::submit(const std::vector<VkCommandBuffer>& all) {
  collect();
  const bool computes = std::ranges::any_of(all, [&](VkCommandBuffer commands) {
    return recording(commands) != nullptr && recording(commands)->has_dispatch();
  });
  const std::uint64_t number = submissions_ + 1;
  if (computes) ++submissions_;
  const bool is_wanted = trace.takes(number, computes);
  for (VkCommandBuffer commands : all) {
    if (commands == VK_NULL_HANDLE && computes) {
      pending_.push_back({number, std::make_shared<Recording>(*this, commands, true), is_wanted});
      pending_.back().recording->barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    }
    Recording* work = recording(commands);
    if (work == nullptr || !(work->has_work() || (computes && work->has_only_barriers()))) continue;
    if (work->has_dispatch() && is_pending(work) && !(is_wanted && wait_for(work, number)))
      continue;
    work->prepare_to_run();
    pending_.push_back({number, command_buffers.at(commands).recording, is_wanted});
  }
}

void Device::collect() {
  // A submission's command buffers are written in their order, once they have all finished.
  for (auto first = pending_.begin(); first != pending_.end();) {
    const auto end = std::find_if(first, pending_.end(), [&](const Pending& each) {
      return each.submission != first->submission;
    });
    // Nothing shows when mere transfers have run, so they keep their place.
    const bool may_overtake =
        std::any_of(first, end, [](const Pending& each) { return each.recording->has_dispatch(); });
    if ((first != pending_.begin() && !may_overtake) ||
        !std::all_of(first, end, [](const Pending& each) { return each.recording->has_run(); })) {
      first = end;
      continue;
    }
    for (; first != end; first = pending_.erase(first)) {
      if (first->is_wanted) trace.write(first->submission, first->recording->operations());
    }
  }
}

}  // namespace gpuprim::recorder
