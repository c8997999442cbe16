#include "primitives/sort/reference.hpp"

#include <boost/config.hpp>
#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <set>

#include "base/parallel.hpp"
#include "data/item_value.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/numpy_floats.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

/// A key's rank in the wanted order, above its index in the input. No two entries are equal, so
/// any sort of them is the stable sort, and as single numbers they sort without branches.
std::uint64_t entry_of(std::uint32_t rank, std::uint32_t index) {
  return std::uint64_t{rank} << 32 | index;
}
boost::uint128_type entry_of(std::uint64_t rank, std::uint32_t index) {
  return boost::uint128_type{rank} << 64 | index;
}
std::uint32_t index_of(auto entry) { return static_cast<std::uint32_t>(entry); }

/// The order is that of `keys`, which stand for the input.
template <class Rank>
Reference stable_sort(const Sort& sort, const Arrays& inputs, const Array& keys) {
  using Entry = decltype(entry_of(Rank(), 0));
  const BitRange bits = sort.bits;
  const std::uint64_t mask = bits.width() == 0 ? 0 : ~0ULL >> (64 - bits.width()) << bits.low;
  const Array storage(ElementType::u64, keys.size() * sizeof(Entry) / 8);
  const auto entries = storage.items<Entry>();
  for_each_block(keys.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::uint64_t rank = rank_of(sort.key_type, keys.bits(i)) & mask;
      entries[i] = entry_of(static_cast<Rank>(sort.descending ? mask - rank : rank),
                            static_cast<std::uint32_t>(i));
    }
  });
  if (sort.segments.is_plain()) {
    boost::sort::block_indirect_sort(entries.data(), entries.data() + entries.size(), core_count());
  } else {
    SegmentList(sort.segments, inputs).for_each([&](Segment segment) {
      std::sort(entries.data() + segment.begin, entries.data() + segment.end);
    });
  }

  const auto in_sorted_order = [&](const Array& items) {
    const Array sorted(items.type(), keys.size());
    for_each_block(keys.size(), [&](Block block) {
      for (std::size_t i = block.begin; i < block.end; ++i)
        sorted.set_bits(i, items.bits(index_of(entries[i])));
    });
    return Expected::exactly(sorted);
  };
  Reference expected{{"output", in_sorted_order(inputs.at("input"))}};
  if (sort.value_type) expected["values"] = in_sorted_order(inputs.at("input_values"));
  return expected;
}

/// Calls `visit(start, end)` for each run of equal keys within a segment, in order.
template <class Visit>
void for_each_run(const Array& keys, const SegmentList& segments, const Visit& visit) {
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const Segment segment = segments[index];
    for (std::size_t start = segment.begin, end = start; start < segment.end; start = end) {
      while (end < segment.end && keys.bits(end) == keys.bits(start)) ++end;
      visit(start, end);
    }
  }
}

/// Each run of equal `keys` must carry the same values as in the stable sort, in any order.
std::optional<Objection> check_pairs_survive(const Array& keys, const SegmentList& segments,
                                             const Array& stable, const Array& actual) {
  std::optional<Objection> objection;
  for_each_run(keys, segments, [&](std::size_t start, std::size_t end) {
    while (start < end && actual.bits(start) == stable.bits(start)) ++start;
    std::multiset<std::uint64_t> unused;
    for (std::size_t i = start; i < end; ++i) unused.insert(stable.bits(i));
    for (std::size_t i = start; i < end; ++i) {
      if (!unused.extract(actual.bits(i)).empty()) continue;
      if (!objection)
        objection = {i, "an unused value of the key " + item_text(keys.type(), keys.bits(i))};
      ++objection->wrong_items;
    }
  });
  return objection;
}

std::vector<Tie> runs_of_equal(const Array& keys, const SegmentList& segments,
                               const Array& stable) {
  std::vector<Tie> ties;
  for_each_run(keys, segments, [&](std::size_t start, std::size_t end) {
    if (end - start == 1) return;
    Tie& tie = ties.emplace_back(Tie{start, end});
    for (std::size_t i = start; i < end; ++i) tie.items.push_back(stable.bits(i));
  });
  return ties;
}

Array bucket_offsets(const Array& sorted_keys, std::uint32_t buckets) {
  const Array wide = widened(sorted_keys);
  const auto keys = wide.items<const std::uint32_t>();
  const Array offsets(ElementType::u32, buckets + 1);
  for (std::uint32_t bucket = 0; bucket <= buckets; ++bucket)
    offsets.set_bits(bucket, std::ranges::lower_bound(keys, bucket) - keys.begin());
  return offsets;
}

}  // namespace

Reference sort_reference(const Sort& sort, const Arrays& inputs, const Leeway& leeway) {
  const bool is_numpy = leeway.floats == FloatRules::numpy;
  const auto compared = [&](const Array& keys) {
    return is_numpy
               ? with_one_zero_and_nan(keys, sort.descending ? NanPlace::first : NanPlace::last)
               : keys;
  };
  const Array unsorted = compared(inputs.at("input"));
  Reference expected = bytes_of(sort.key_type) <= 4
                           ? stable_sort<std::uint32_t>(sort, inputs, unsorted)
                           : stable_sort<std::uint64_t>(sort, inputs, unsorted);
  const Array keys = compared(expected.at("output").low);
  const SegmentList segments(sort.segments, inputs);
  const auto allow_any_order_of_ties = [&](Expected& items) {
    items.verifier = [keys, segments, stable = items.low](const Array& actual) {
      return check_pairs_survive(keys, segments, stable, actual);
    };
    items.ties = [keys, segments, stable = items.low] {
      return runs_of_equal(keys, segments, stable);
    };
  };
  if (!leeway.is_stable && sort.value_type) allow_any_order_of_ties(expected.at("values"));
  if (!leeway.is_stable && is_numpy) allow_any_order_of_ties(expected.at("output"));
  if (sort.buckets != 0)
    expected["offsets"] = Expected::exactly(bucket_offsets(keys, sort.buckets));
  return expected;
}

}  // namespace gpuprim
