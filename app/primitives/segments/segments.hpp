#pragma once

// The axes `row` and `segments`, and what the contracts of the primitives that have them share.

#include <functional>
#include <vector>

#include "primitives/primitive.hpp"
#include "primitives/segments/layout.hpp"

namespace gpuprim {

const Axis& row_axis();
const Axis& segments_axis();

/// A sentence for Primitive::summary.
inline constexpr std::string_view segments_summary =
    " With `row` or `segments`, each row or segment is worked on by itself, and indices count from "
    "its start. Segment s has the items from offsets[s] up to offsets[s + 1] that lie below the "
    "count. The offsets must ascend from 0 to the capacity.";

/// Refuses both axes together, and a value that neither can take.
void settle_segments(Case& subject);

/// `offsets`, if the case has `segments`.
std::vector<ExtraInput> segment_inputs(const Case& subject);

/// One segment's valid items.
struct Segment {
  std::size_t index = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// Where a case's segments lie among its valid items, for a reference.
class SegmentList {
 public:
  SegmentList(const Segments& segments, const Arrays& inputs);
  /// `offsets` is empty unless the case has `segments`.
  SegmentList(const Segments& segments, std::size_t items, Array offsets);

  std::size_t size() const { return size_; }
  Segment operator[](std::size_t index) const { return {index, start(index), start(index + 1)}; }
  /// The segment that holds a valid item.
  Segment around(std::size_t item) const;
  /// Runs `work` on every segment, on all cores.
  void for_each(const std::function<void(Segment)>& work) const;

 private:
  std::size_t start(std::size_t index) const;
  /// The number of segments that start before this item.
  std::size_t starts_before(std::size_t item) const;

  std::size_t items_;
  std::size_t size_;
  std::size_t row_;
  Array offsets_;
};

/// Where the segments of a case's second input will lie, before its `items` valid items are made.
SegmentList segments_of_second_input(const Case& second, std::size_t items);

}  // namespace gpuprim
