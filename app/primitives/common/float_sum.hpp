#pragma once

#include <cmath>
#include <cstdint>

#include "data/item_value.hpp"
#include "data/order.hpp"
#include "plan/plan.hpp"
#include "primitives/common/operator.hpp"
#include "primitives/expected.hpp"

namespace gpuprim {

/// A sum of floats in twice the precision of a double, with the sum of their magnitudes.
class FloatSum {
 public:
  /// Of no items.
  explicit FloatSum(const Arithmetic& arithmetic);

  FloatSum operator+(double item) const {
    FloatSum next = *this;
    if (!std::isfinite(item)) {
      next.non_finite_ += item;
      return next;
    }
    // Knuth's two-sum recovers what the addition rounded away.
    next.sum_ = sum_ + item;
    const double item_part = next.sum_ - sum_;
    next.lost_ += (sum_ - (next.sum_ - item_part)) + (item - item_part);
    next.magnitude_ += std::abs(item);
    if (std::abs(item) < least_normal_) next.denormals_ += std::abs(item);
    return next;
  }

  FloatSum operator+(const FloatSum& other) const {
    FloatSum next = *this + other.sum_;
    next.lost_ += other.lost_;
    next.magnitude_ = magnitude_ + other.magnitude_;
    next.denormals_ = denormals_ + other.denormals_;
    next.non_finite_ += other.non_finite_;
    return next;
  }

  double value() const { return non_finite_ == 0 ? sum_ + lost_ : non_finite_; }
  double magnitude() const { return magnitude_; }
  /// The magnitudes of the items that a device may flush to zero as it widens them.
  double denormals() const { return denormals_; }

 private:
  /// Of the items' type, or 0 if they are not widened.
  double least_normal_ = 0;
  double denormals_ = 0;
  double sum_ = 0;
  double lost_ = 0;
  double magnitude_ = 0;
  double non_finite_ = 0;
};

/// Writes a scan's or a reduction's totals as what the output must hold.
class TotalsWriter {
 public:
  /// For `size` totals of `items` items. With a depth of 0, no float sum may be rounded
  /// but on its way into a narrow result.
  TotalsWriter(const Arithmetic& arithmetic, std::size_t size, std::size_t items,
               const Leeway& leeway);

  /// Throws Unsupported if a partial sum could overflow, since then no bound holds.
  void set(std::size_t index, const FloatSum& total) const;
  template <class T>
  void set(std::size_t index, T total) const {
    const ElementType type = expected_.low.type();
    expected_.low.set_bits(index,
                           is_narrow(type) ? narrowed_bits(type, to_bits(total)) : to_bits(total));
  }

  const Expected& expected() const { return expected_; }

 private:
  void set_non_finite(std::size_t index, double value) const;
  void set_narrow_bounds(std::size_t index, double low, double high) const;

  Expected expected_;
  NonFiniteSums non_finite_;
  /// That the type of the partial sums holds.
  double largest_sum_ = 0;
  double relative_error_ = 0;
  double flushed_denormals_ = 0;
};

}  // namespace gpuprim
