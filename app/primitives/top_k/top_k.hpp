#pragma once

#include <cstdint>

#include "data/element_type.hpp"
#include "plan/library_call.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

struct TopK {
  TopK(const Case& subject);

  /// The places of the outputs that `items` valid items have.
  std::uint64_t places_for(std::uint64_t items) const {
    if (segments.is_plain()) return k < items ? k : items;
    return segments.count_for(items) * k;
  }

  ElementType type;
  bool descending;
  std::uint32_t k;
  Segments segments;
};

/// It leaves its results in `best keys` and `best indices`, in any order.
int cub_top_k(LibraryCall& call, const TopK& top);
/// Sorts those into the outputs.
int cub_order_top_k(LibraryCall& call, const TopK& top);
/// Copies the start of `sorted keys` and `sorted indices` to the outputs.
int cub_take_first(LibraryCall& call, const TopK& top);

}  // namespace gpuprim
