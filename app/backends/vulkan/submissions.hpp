#pragma once

#include <functional>
#include <vector>

#include "backends/vulkan/context.hpp"

namespace gpuprim::vulkan {

/// Commands that are recorded in order, and submitted in parts. Some kernel drivers reset the GPU
/// when one submission takes 500 ms, so each part moves a limited number of bytes.
class Submissions {
 public:
  using Commands = vk::raii::CommandBuffer;
  using PieceRecorder =
      std::function<void(const Commands&, std::uint64_t offset, std::uint64_t bytes)>;

  explicit Submissions(Context& context) : context_(&context) {
    parts_.push_back(context.begin_commands());
  }

  /// The part that is being recorded.
  const Commands& current() const { return parts_.back(); }
  /// Records work on `bytes` piece by piece. The work moves each byte `passes` times.
  void in_pieces(std::uint64_t bytes, std::uint64_t passes, const PieceRecorder& record) {
    const std::uint64_t most = most_traffic / passes / 16 * 16;
    for (std::uint64_t offset = 0; offset < bytes; offset += most) {
      const std::uint64_t piece = std::min(most, bytes - offset);
      if (traffic_ + piece * passes > most_traffic) start_part();
      traffic_ += piece * passes;
      record(current(), offset, piece);
    }
  }
  void finish() const { context_->end_commands(current()); }

  void submit_and_wait() const { context_->submit_and_wait(parts_); }

 private:
  /// 130 ms at the 4 GB/s of a slow phone.
  static constexpr std::uint64_t most_traffic = 512 << 20;

  void start_part() {
    finish();
    parts_.push_back(context_->begin_commands());
    traffic_ = 0;
  }

  Context* context_;
  std::vector<Commands> parts_;
  std::uint64_t traffic_ = 0;
};

}  // namespace gpuprim::vulkan
