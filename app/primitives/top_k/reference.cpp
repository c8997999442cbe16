#include "primitives/top_k/reference.hpp"

#include <fmt/core.h>

#include <set>

#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/any_order.hpp"
#include "primitives/common/numpy_floats.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

/// What the places that a short segment cannot fill start as, and must keep.
constexpr std::uint32_t blank = 0xDEADBEEF;

Array blank_array(ElementType type, std::size_t size) {
  const Array array(type, size);
  const std::uint64_t word = poison_for(type, blank);
  for (std::size_t i = 0; i < size; ++i) array.set_bits(i, word << 32 | word);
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

  Stretch filled_by(Segment segment) const {
    return {segment.index * k, segment.index * k + std::min(k, segment.size())};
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

/// Writes the keys that these indices lead to, or objects to one that is out of range or repeated.
std::optional<Objection> pick_keys(const AnyTie& right, const Array& indices, const Array& picked) {
  for (std::size_t each = 0; each < right.segments.size(); ++each) {
    const Segment segment = right.segments[each];
    std::set<std::uint64_t> used;
    for (std::size_t place = each * right.k; place < std::min((each + 1) * right.k, indices.size());
         ++place) {
      const std::uint64_t index = indices.bits(place);
      if (place >= right.filled_by(segment).end) {
        if (index != blank) return Objection{place, "no write", 1};
      } else if (index < segment.size() && used.insert(index).second) {
        picked.set_bits(place, right.keys.bits(segment.begin + index));
      } else {
        return Objection{place, "an unused index", 1};
      }
    }
  }
  return std::nullopt;
}

/// Each row's best items may come in any order, and each index must lead to the item beside it.
void allow_any_order(Reference& expected, const AnyTie& right,
                     const std::function<Array(const Array&)>& as_keys) {
  std::vector<Stretch> stretches(right.segments.size());
  for (std::size_t each = 0; each < stretches.size(); ++each)
    stretches[each] = right.filled_by(right.segments[each]);
  Expected& output = expected["output"];
  Expected& values = expected["values"];
  const Expected best = in_any_order(as_keys(output.low), stretches);
  output = in_any_order(output.low, stretches);
  output.verifier = [best, as_keys](const Array& actual) { return best.verifier(as_keys(actual)); };
  values.verifier = [best, right](const Array& indices) {
    const Array picked = blank_array(right.keys.type(), indices.size());
    if (auto objection = pick_keys(right, indices, picked)) return objection;
    std::optional<Objection> objection = best.verifier(picked);
    if (objection) objection->expected = "the index of " + objection->expected;
    return objection;
  };
  values.ties = [right, stretches] {
    std::vector<Tie> rows;
    for (const Tie& tie : right.ties()) {
      const Stretch row = stretches[tie.first / right.k];
      if (rows.empty() || rows.back().first != row.first) rows.push_back({row.first, row.end});
      rows.back().items.insert(rows.back().items.end(), tie.items.begin(), tie.items.end());
    }
    return rows;
  };
  output.partner = "values";
  output.pairing = [right, as_keys](const Array& actual,
                                    const Array& indices) -> std::optional<Objection> {
    const Array picked = blank_array(actual.type(), indices.size());
    pick_keys(right, indices, picked);
    const Array keys = as_keys(actual);
    for (std::size_t place = 0; place < keys.size(); ++place) {
      if (keys.bits(place) != picked.bits(place))
        return Objection{
            place, item_text(actual.type(), picked.bits(place)) + ", which its index leads to", 1};
    }
    return std::nullopt;
  };
}

}  // namespace

Reference top_k_reference(const TopK& top, const Arrays& inputs, const Leeway& leeway) {
  const Array& input = inputs.at("input");
  const bool is_numpy = leeway.floats == FloatRules::numpy;
  // As in the sort, NumPy's NaN comes last in either order.
  const auto as_keys = [is_numpy, place = top.descending ? NanPlace::first
                                                         : NanPlace::last](const Array& items) {
    return is_numpy ? with_one_zero_and_nan(items, place) : items;
  };
  const Array keys = as_keys(input);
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
    const AnyTie any_tie{keys, segments, indices, top.k};
    if (leeway.takes_any_order) {
      allow_any_order(expected, any_tie, as_keys);
    } else {
      if (is_numpy) expected["output"] = same_numbers_as(items);
      expected["values"].verifier = any_tie;
      expected["values"].ties = [any_tie] { return any_tie.ties(); };
    }
  }
  std::uint64_t unfilled = items.size();
  for (std::size_t each = 0; each < segments.size(); ++each)
    unfilled -= std::min<std::uint64_t>(segments[each].size(), top.k);
  if (unfilled != 0) {
    expected["output"].blank = poison_for(top.type, blank);
    expected["values"].blank = blank;
    expected["output"].blank_items = expected["values"].blank_items = unfilled;
  }
  return expected;
}

}  // namespace gpuprim
