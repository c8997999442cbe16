#include "primitives/common/any_order.hpp"

#include <algorithm>
#include <memory>

#include "data/number_text.hpp"
#include "data/random.hpp"

namespace gpuprim {
namespace {

using Bits = std::vector<std::uint64_t>;

Bits sorted_within(const Array& items, const std::vector<Stretch>& stretches) {
  Bits bits(items.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = items.bits(i);
  for (const Stretch& each : stretches) std::sort(bits.data() + each.first, bits.data() + each.end);
  return bits;
}

/// A 64-bit hash that no order within the stretches changes. It saves sorting a right answer.
std::uint64_t fingerprint(const Array& items, const std::vector<Stretch>& stretches) {
  std::uint64_t sum = 0;
  auto stretch = stretches.begin();
  for (std::size_t i = 0; i < items.size(); ++i) {
    while (stretch != stretches.end() && stretch->end <= i) ++stretch;
    const bool is_within = stretch != stretches.end() && stretch->first <= i;
    sum += mixed(items.bits(i) + mixed(1 + (is_within ? stretch->first : i)));
  }
  return sum;
}

struct Shuffle {
  Array items;
  std::vector<Stretch> stretches;
  std::uint64_t hash = fingerprint(items, stretches);

  /// It names the first place that has an item too many, and an item that is lacking.
  std::optional<Objection> judge(const Array& actual) const {
    if (fingerprint(actual, stretches) == hash) return std::nullopt;
    const ElementType type = items.type();
    const Bits right = sorted_within(items, stretches);
    const Bits found = sorted_within(actual, stretches);
    const std::size_t at = std::ranges::mismatch(found, right).in1 - found.begin();
    const auto stretch = std::ranges::find_if(
        stretches, [&](const Stretch& each) { return each.first <= at && at < each.end; });
    if (stretch == stretches.end()) return Objection{at, item_text(type, right[at]), 1};
    const auto surplus = [&](const Bits& from, const Bits& other) {
      Bits left;
      std::set_difference(from.data() + at, from.data() + stretch->end, other.data() + at,
                          other.data() + stretch->end, std::back_inserter(left));
      return left;
    };
    const Bits strays = surplus(found, right);
    std::size_t place = stretch->first;
    while (!std::ranges::binary_search(strays, actual.bits(place))) ++place;
    return Objection{
        place, "an item that is lacking, such as " + item_text(type, surplus(right, found)[0]),
        strays.size()};
  }

  std::vector<Tie> ties() const {
    const Bits right = sorted_within(items, stretches);
    std::vector<Tie> all;
    for (const auto& [first, end] : stretches) {
      if (first != end) all.push_back({first, end, {right.data() + first, right.data() + end}});
    }
    return all;
  }
};

/// One 64-bit hash for each item and its value.
Array hashed_pairs(const Array& items, const Array& values) {
  const Array pairs(ElementType::u64, items.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    pairs.set_bits(i, mixed(items.bits(i)) + values.bits(i));
  return pairs;
}

}  // namespace

Expected in_any_order(const Array& items, std::vector<Stretch> stretches) {
  const auto shuffle = std::make_shared<const Shuffle>(Shuffle{items, std::move(stretches)});
  Expected expected = Expected::exactly(items);
  expected.verifier = [shuffle](const Array& actual) { return shuffle->judge(actual); };
  expected.ties = [shuffle] { return shuffle->ties(); };
  return expected;
}

void keep_pairs(Expected& values, const std::string& partner, const Array& items) {
  const Shuffle pairs{hashed_pairs(items, values.low), {{0, items.size()}}};
  values.partner = partner;
  values.pairing = [pairs](const Array& actual, const Array& beside) {
    std::optional<Objection> objection = pairs.judge(hashed_pairs(beside, actual));
    if (objection) {
      objection->expected =
          "a value of the item " + item_text(beside.type(), beside.bits(objection->index));
    }
    return objection;
  };
}

}  // namespace gpuprim
