#pragma once

// The CUDA sources include this, so it stays small.

#include <cstdint>

namespace gpuprim {

struct Case;

/// How a case's items are divided: not at all, into equal rows, or by offsets.
struct Segments {
  Segments(const Case& subject);

  bool is_plain() const { return row == 0 && !has_offsets; }
  /// How many segments `items` valid items have.
  std::uint64_t count_for(std::uint64_t items) const {
    return row == 0 ? count : (items + row - 1) / row;
  }

  /// 0 unless it has equal rows.
  std::uint32_t row = 0;
  bool has_offsets = false;
  /// At the full capacity. A plain case is one segment.
  std::uint64_t count = 1;
};

}  // namespace gpuprim
