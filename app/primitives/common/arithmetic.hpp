#pragma once

// What scan and reduce share: their operators on the host, and the kernels' macros for them.

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "data/item_value.hpp"
#include "data/order.hpp"
#include "primitives/common/float_sum.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

const Axis& op_axis();
const Axis& result_type_axis();
/// Refuses a result type that does not suit the items, and drops one that says nothing.
void settle_arithmetic(Case& subject);

inline bool sums_floats(const Arithmetic& arithmetic) { return arithmetic.sums_floats(); }

/// What a scan or a reduction starts from, as an item.
std::uint64_t initial_bits(const Arithmetic& arithmetic);
/// Makes that the identity of generated items, and keeps `sparse` within reach of narrow sums.
void adapt_to_operator(const Case& subject, Recipe& recipe);

/// The items on which totalOrder gives the minimum or maximum that the leeway's rules define.
Array items_to_compare(const Arithmetic& arithmetic, const Array& items, const Leeway& leeway);
/// What the totals of those may be.
Expected allowed_totals(const Arithmetic& arithmetic, const Expected& totals, const Leeway& leeway);

/// Throws Unsupported if CUB would order the items in another way, or is not built for the types.
void require_cub_agrees(const Arithmetic& arithmetic, const Array& items);

/// The macros of kernels/lib/operator.glsl. Throws Unsupported if the device cannot add the type.
Constants operator_constants(const Arithmetic& arithmetic, const DeviceLimits& limits);

/// Throws Unsupported unless each level of a hierarchy is smaller than the one below.
void require_shrinking_tile(const Shape& shape);

/// The roundings between one item and its tile's total, or any prefix within the tile.
std::uint64_t tile_sum_depth(const Shape& shape);

/// Calls `function(items, initial, combine)` with the input, widened as far as the results
/// need, and the operator. A float sum's `initial` is a FloatSum; any other is such an item.
template <class Function>
auto with_operator(const Arithmetic& arithmetic, const Array& items, const Function& function) {
  const Operator op = arithmetic.op;
  const Array input = widened(items, widened(arithmetic.result_type));
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    if (op != Operator::sum) {
      return function(input.items<const T>(),
                      from_bits<T>(widened_bits(arithmetic.type, initial_bits(arithmetic))),
                      [least = finds_least(op)](T left, T right) {
                        return least ? std::min(left, right, TotalLess{})
                                     : std::max(left, right, TotalLess{});
                      });
    }
    if constexpr (std::is_floating_point_v<T>) {
      return function(input.items<const T>(), FloatSum(arithmetic), std::plus{});
    } else {
      return function(input.items<const BitsOf<T>>(), BitsOf<T>{}, std::plus{});  // these wrap
    }
  });
}

/// The total before each block of `items`, and then the total of them all.
template <class T, class Total, class Combine>
std::vector<Total> totals_before_blocks(std::span<const T> items, Total initial, Combine combine) {
  std::vector<Total> totals(block_count(items.size()) + 1, initial);
  for_each_block(items.size(), [&](Block block) {
    totals[block.index + 1] =
        std::accumulate(items.begin() + block.begin, items.begin() + block.end, initial, combine);
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin(), combine);
  return totals;
}

}  // namespace gpuprim
