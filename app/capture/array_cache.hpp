#pragma once

#include "capture/flow.hpp"

namespace gpuprim::capture {

/// The items that a test looks at before it looks at all.
inline constexpr std::uint64_t head_items = 256;

/// The items in a trace's views, which a search reads again and again.
class ArrayCache {
 public:
  explicit ArrayCache(const Trace& trace) : trace_(&trace) {}

  const Trace& trace() const { return *trace_; }
  Array items_of(const View& view, ElementType type, std::uint64_t count);
  /// It is the same for any order of the items.
  std::uint64_t checksum_of(const View& view, ElementType type, std::uint64_t count);

  /// Grows with the items that have been looked at.
  std::uint64_t effort() const { return effort_; }
  /// For items that were asked for, and then not looked at.
  void refund(std::uint64_t items) { effort_ -= items; }

 private:
  using Key = std::tuple<Snapshot, std::uint64_t, ElementType, std::uint64_t>;

  const Trace* trace_;
  std::map<Key, Array> arrays_;
  std::uint64_t array_bytes_ = 0;
  std::uint64_t effort_ = 0;
  std::map<Key, std::uint64_t> checksums_;
};

bool holds_item(const Array& items, std::uint64_t bits);

}  // namespace gpuprim::capture
