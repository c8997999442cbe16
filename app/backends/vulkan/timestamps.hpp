#pragma once

#include <cstdint>
#include <optional>

namespace gpuprim::vulkan {

struct TimestampScale {
  std::uint32_t valid_bits = 64;
  double tick_ns = 1;

  /// Nothing if no time passed or time ran backwards, since a rate from that would flatter.
  std::optional<double> elapsed_us(std::uint64_t start, std::uint64_t end) const {
    const std::uint64_t mask = valid_bits >= 64 ? ~0ULL : (1ULL << valid_bits) - 1;
    const std::uint64_t ticks = (end - start) & mask;
    const bool start_unwritten = start == 0;
    if (start_unwritten || ticks == 0 || ticks > mask / 2) return std::nullopt;
    return static_cast<double>(ticks) * tick_ns / 1000;
  }
};

}  // namespace gpuprim::vulkan
