#include "capture/judge.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "manifest/manifest.hpp"
#include "planner/workload.hpp"

namespace gpuprim::capture {

Ties loosest_ties(const Case& subject) {
  const Primitive& primitive = *subject.primitive;
  if (primitive.yield == Yield::best_items || primitive.yield == Yield::some_items)
    return Ties::any_order;
  const bool has_indices =
      primitive.yield == Yield::indices || primitive.outputs(subject).size() > 1;
  return has_indices ? Ties::any : Ties::first;
}

std::optional<Reference> reference_of(const Case& subject, const Arrays& given,
                                      const Contract& contract) {
  const Ties ties = std::min(contract.ties, loosest_ties(subject));
  const std::uint64_t depth = std::min(default_sum_depth(subject.n()), subject.n());
  const Leeway leeway{.sum_depth = rounds(subject) ? depth : 0,
                      .is_stable = ties == Ties::first,
                      .takes_any_tie = ties != Ties::first,
                      .non_finite = NonFiniteSums::not_finite,
                      .floats = contract.floats,
                      .takes_any_order = ties == Ties::any_order};
  Arrays inputs = given;
  inputs.merge(Arrays(Workload(subject, given.at("input")).inputs()));
  try {
    if (subject.primitive->check_leeway) subject.primitive->check_leeway(subject, leeway);
    return subject.primitive->reference(subject, inputs, leeway);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::optional<Objection> judge(const Expected& expected, const Array& actual) {
  const std::size_t size = expected.low.size();
  if (actual.size() < size) return Objection{actual.size(), "more items", size};
  if (expected.verifier) return expected.verifier(actual.prefix(size));
  if (starts_with(actual, expected.low)) return std::nullopt;
  const ElementType type = expected.low.type();
  std::optional<Objection> objection;
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t low = expected.low.bits(i);
    const std::uint64_t high = expected.high.bits(i);
    if (actual.bits(i) == low || is_between(type, actual.bits(i), low, high)) continue;
    if (!objection)
      objection = {i, item_text(type, low) + (low == high ? "" : " to " + item_text(type, high))};
    ++objection->wrong_items;
  }
  return objection;
}

bool starts_with(const Array& items, const Array& start) {
  return start.size_bytes() <= items.size_bytes() &&
         std::memcmp(start.bytes().data(), items.bytes().data(), start.size_bytes()) == 0;
}

}  // namespace gpuprim::capture
