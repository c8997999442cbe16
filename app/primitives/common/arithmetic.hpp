#pragma once

// What scan and reduce share: their operators on the host, and the kernels' macros for them.

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "data/order.hpp"
#include "primitives/common/float_sum.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

const Axis& op_axis();

inline bool sums_floats(const Arithmetic& arithmetic) { return arithmetic.sums_floats(); }

/// Makes the operator's initial value the identity of generated items.
void use_operator_identity(const Arithmetic& arithmetic, Recipe& recipe);

/// The items on which totalOrder gives the minimum or maximum that the leeway's rules define.
Array items_to_compare(const Arithmetic& arithmetic, const Array& items, const Leeway& leeway);
/// What the totals of those may be.
Expected allowed_totals(const Arithmetic& arithmetic, const Expected& totals, const Leeway& leeway);

/// Throws Unsupported if CUB would order the items in another way.
void require_cub_agrees(const Arithmetic& arithmetic, const Array& items);

/// The macros of kernels/lib/operator.glsl. Throws Unsupported if the device cannot add the type.
Constants operator_constants(const Arithmetic& arithmetic, const DeviceLimits& limits);

/// Throws Unsupported unless each level of a hierarchy is smaller than the one below.
void require_shrinking_tile(const Shape& shape);

/// The roundings between one item and its tile's total, or any prefix within the tile.
std::uint64_t tile_sum_depth(const Shape& shape);

/// Calls `function(items, initial, combine)` with the input and the operator. A float sum's
/// `initial` is a FloatSum; any other is an item.
template <class Function>
auto with_operator(Operator op, const Array& input, const Function& function) {
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    if (op != Operator::sum) {
      return function(
          input.items<const T>(), initial_value<T>(op), [least = finds_least(op)](T left, T right) {
            return least ? std::min(left, right, TotalLess{}) : std::max(left, right, TotalLess{});
          });
    }
    if constexpr (std::is_floating_point_v<T>) {
      return function(input.items<const T>(), FloatSum{}, std::plus{});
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
