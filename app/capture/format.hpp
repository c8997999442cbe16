#pragma once

// What the Vulkan layer in app/recorder shares with the reader of its traces.

#include <algorithm>
#include <compare>
#include <cstdint>

namespace gpuprim::capture {

/// Every allocation has its own stretch of one address space, so that buffers which alias overlap.
struct Span {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t bytes() const { return end - begin; }
  Span first(std::uint64_t size) const { return {begin, begin + std::min(size, bytes())}; }
  bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  bool holds(Span other) const { return begin <= other.begin && other.end <= end; }
  auto operator<=>(const Span&) const = default;
};

enum class OperationKind : std::uint8_t { dispatch, fill, copy, update, barrier };

/// How a dispatch reaches some memory: through a descriptor, by a device address among its push
/// constants, or as its indirect grid.
enum class UseKind : std::uint8_t { descriptor, address, grid };

/// A trace stores each chunk of this size once.
inline constexpr std::uint64_t chunk_bytes = 1 << 18;

/// The layer's settings, in the program's environment.
inline constexpr const char* folder_variable = "GPUPRIM_TRACE_FOLDER";
inline constexpr const char* first_variable = "GPUPRIM_TRACE_FIRST";
inline constexpr const char* last_variable = "GPUPRIM_TRACE_LAST";
inline constexpr const char* bytes_variable = "GPUPRIM_TRACE_BYTES";

}  // namespace gpuprim::capture
