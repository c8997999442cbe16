#include "primitives/top_k/reference.hpp"

#include <fmt/core.h>

#include <set>

#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/numpy_floats.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

/// What the places that a short segment cannot fill start as, and must keep.
constexpr std::uint32_t blank = 0xDEADBEEF;

Array blank_array(ElementType type, std::size_t size) {
  const Array array(type, size);
  std::ranges::fill(array.items<std::uint32_t>(), blank);
  return array;
}

/// The indices of the segment's first `count` items in the stable sort.
std::vector<std::uint32_t> best_indices(const TopK& top, const Array& keys, Segment segment,
                                        std::size_t count) {
  using Entry = std::pair<std::uint64_t, std::uint32_t>;
  std::vector<Entry> heap;  // Its front is the worst of the best so far.
  for (std::size_t index = 0; index < segment.size() && count != 0; ++index) {
    const std::uint64_t rank = rank_of(top.type, keys.bits(segment.begin + index));
    const Entry entry(top.descending ? ~rank : rank, index);
    if (heap.size() == count) {
      if (heap.front() < entry) continue;
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    heap.push_back(entry);
    std::ranges::push_heap(heap);
  }
  std::ranges::sort(heap);
  std::vector<std::uint32_t> indices(heap.size());
  std::ranges::transform(heap, indices.begin(), &Entry::second);
  return indices;
}

/// Judges indices where any item with the right key will do, but each only once.
struct AnyTie {
  Array keys;
  SegmentList segments;
  Array stable;
  std::size_t k;

  std::uint64_t key_at(Segment segment, std::size_t place) const {
    return keys.bits(segment.begin + stable.bits(place));
  }

  std::optional<Objection> operator()(const Array& actual) const {
    std::optional<Objection> objection;
    std::set<std::uint64_t> used;
    for (std::size_t place = 0; place < stable.size(); ++place) {
      if (place % k == 0) used.clear();
      const Segment segment = segments[place / k];
      const std::uint64_t index = actual.bits(place);
      const bool is_filled = place % k < segment.size();
      if (is_filled ? index < segment.size() && used.insert(index).second &&
                          keys.bits(segment.begin + index) == key_at(segment, place)
                    : index == blank)
        continue;
      if (!objection)
        objection = {place, is_filled ? "an unused index of the key " +
                                            item_text(keys.type(), key_at(segment, place))
                                      : "no write"};
      ++objection->wrong_items;
    }
    return objection;
  }

  std::vector<Tie> ties() const {
    std::vector<Tie> all;
    for (std::size_t each = 0; each < segments.size(); ++each) {
      const Segment segment = segments[each];
      std::map<std::uint64_t, Tie> by_key;
      for (std::size_t place = each * k; place < each * k + std::min(k, segment.size()); ++place)
        by_key.try_emplace(key_at(segment, place), Tie{place}).first->second.end = place + 1;
      for (std::size_t index = 0; index < segment.size(); ++index) {
        const auto tie = by_key.find(keys.bits(segment.begin + index));
        if (tie != by_key.end()) tie->second.items.push_back(index);
      }
      for (auto& entry : by_key) all.push_back(std::move(entry.second));
    }
    return all;
  }
};

}  // namespace

Reference top_k_reference(const TopK& top, const Arrays& inputs, const Leeway& leeway) {
  const Array& input = inputs.at("input");
  const bool is_numpy = leeway.floats == FloatRules::numpy;
  // As in the sort, NumPy's NaN comes last in either order.
  const Array keys =
      is_numpy ? with_one_zero_and_nan(input, top.descending ? NanPlace::first : NanPlace::last)
               : input;
  const SegmentList segments(top.segments, inputs);
  const Array items = blank_array(top.type, top.places_for(input.size()));
  const Array indices = blank_array(ElementType::u32, items.size());
  segments.for_each([&](Segment segment) {
    std::size_t place = segment.index * top.k;
    for (const std::uint32_t index : best_indices(top, keys, segment, top.k)) {
      items.set_bits(place, input.bits(segment.begin + index));
      indices.set_bits(place++, index);
    }
  });

  Reference expected{{"output", Expected::exactly(items)}, {"values", Expected::exactly(indices)}};
  if (leeway.takes_any_tie || !leeway.is_stable) {
    if (is_numpy) expected["output"] = same_numbers_as(items);
    const AnyTie any_tie{keys, segments, indices, top.k};
    expected["values"].verifier = any_tie;
    expected["values"].ties = [any_tie] { return any_tie.ties(); };
  }
  std::uint64_t unfilled = items.size();
  for (std::size_t each = 0; each < segments.size(); ++each)
    unfilled -= std::min<std::uint64_t>(segments[each].size(), top.k);
  if (unfilled != 0) {
    expected["output"].blank = expected["values"].blank = blank;
    expected["output"].blank_items = expected["values"].blank_items = unfilled;
  }
  return expected;
}

}  // namespace gpuprim
