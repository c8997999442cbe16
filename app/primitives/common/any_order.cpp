#include "primitives/common/any_order.hpp"

#include <algorithm>
#include <memory>

#include "data/number_text.hpp"

namespace gpuprim {
namespace {

using Bits = std::vector<std::uint64_t>;

Bits sorted_within(const Array& items, const std::vector<Stretch>& stretches) {
  Bits bits(items.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = items.bits(i);
  for (const Stretch& each : stretches) std::sort(bits.data() + each.first, bits.data() + each.end);
  return bits;
}

struct Shuffle {
  ElementType type;
  std::vector<Stretch> stretches;
  Bits right;

  /// It names the first place that has an item too many, and an item that is lacking.
  std::optional<Objection> judge(const Array& actual) const {
    const Bits found = sorted_within(actual, stretches);
    const std::size_t at = std::ranges::mismatch(found, right).in1 - found.begin();
    if (at == found.size()) return std::nullopt;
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
    std::vector<Tie> all;
    for (const auto& [first, end] : stretches) {
      if (first != end) all.push_back({first, end, {right.data() + first, right.data() + end}});
    }
    return all;
  }
};

}  // namespace

Expected in_any_order(const Array& items, std::vector<Stretch> stretches) {
  Bits right = sorted_within(items, stretches);
  const auto shuffle = std::make_shared<const Shuffle>(
      Shuffle{items.type(), std::move(stretches), std::move(right)});
  Expected expected = Expected::exactly(items);
  expected.verifier = [shuffle](const Array& actual) { return shuffle->judge(actual); };
  expected.ties = [shuffle] { return shuffle->ties(); };
  return expected;
}

}  // namespace gpuprim
