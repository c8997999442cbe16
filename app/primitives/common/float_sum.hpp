#pragma once

#include <cmath>
#include <cstdint>

#include "plan/plan.hpp"
#include "primitives/common/operator.hpp"
#include "primitives/expected.hpp"

namespace gpuprim {

/// A sum of floats in twice the precision of a double, with the sum of their magnitudes.
class FloatSum {
 public:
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
    return next;
  }

  FloatSum operator+(const FloatSum& other) const {
    FloatSum next = *this + other.sum_;
    next.lost_ += other.lost_;
    next.magnitude_ = magnitude_ + other.magnitude_;
    next.non_finite_ += other.non_finite_;
    return next;
  }

  double value() const { return non_finite_ == 0 ? sum_ + lost_ : non_finite_; }
  double magnitude() const { return magnitude_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
  double magnitude_ = 0;
  double non_finite_ = 0;
};

/// Writes a scan's or a reduction's totals as what the output must hold.
class TotalsWriter {
 public:
  /// For `size` totals of `items` items. With a depth of 0, no float sum may be rounded.
  TotalsWriter(const Arithmetic& arithmetic, std::size_t size, std::size_t items,
               const Leeway& leeway);

  /// Throws Unsupported if a partial sum could overflow, since then no bound holds.
  void set(std::size_t index, const FloatSum& total) const;
  template <class T>
  void set(std::size_t index, T total) const {
    expected_.low.items<T>()[index] = total;
  }

  const Expected& expected() const { return expected_; }

 private:
  template <class Float>
  void set_bounds(std::size_t index, const FloatSum& total) const;

  Expected expected_;
  NonFiniteSums non_finite_;
  double relative_error_ = 0;
  double flushed_denormals_ = 0;
};

}  // namespace gpuprim
