#include "primitives/common/float_sum.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/order.hpp"

namespace gpuprim {

TotalsWriter::TotalsWriter(const Arithmetic& arithmetic, std::size_t size, std::size_t items,
                           const Leeway& leeway)
    : expected_(Expected::exactly(Array(arithmetic.type, size))), non_finite_(leeway.non_finite) {
  const std::uint64_t depth = leeway.sum_depth;
  if (!arithmetic.sums_floats() || depth == 0) return;
  expected_.high = Array(arithmetic.type, size);
  const bool single = arithmetic.type == ElementType::f32;
  // A whole ulp for each rounding, as Vulkan may round towards zero, and two for the reference's.
  relative_error_ = std::expm1(static_cast<double>(depth + 2) * (single ? 0x1p-23 : 0x1p-52));
  // Each item and each partial sum may be a denormal that the device flushes to zero.
  flushed_denormals_ = 2 * static_cast<double>(items) * (single ? 0x1p-126 : 0x1p-1022);
}

template <class Float>
void TotalsWriter::set_bounds(std::size_t index, const FloatSum& total) const {
  using Limits = std::numeric_limits<Float>;
  const double error = total.magnitude() * relative_error_ + flushed_denormals_;
  if (total.magnitude() + error > Limits::max()) {
    throw Unsupported("the input's magnitudes add up to more than {} holds, so no sum is certain",
                      name_of(expected_.low.type()));
  }
  const double value = total.value();
  const ElementType type = expected_.low.type();
  if (!std::isfinite(value) && non_finite_ == NonFiniteSums::anything) {
    expected_.low.set_bits(index, bits_at_rank(type, 0));
    expected_.high.set_bits(index, bits_at_rank(type, all_bits(type)));
    return;
  }
  if (!std::isfinite(value) && non_finite_ == NonFiniteSums::not_finite) {
    // The range wraps round through the NaNs, and leaves out only the infinity of the wrong sign.
    const std::uint64_t infinity = infinity_bits(type);
    expected_.low.set_bits(index, infinity + (value < 0 ? 1 : 0));
    expected_.high.set_bits(index, sign_bit(type) + infinity + (value > 0 ? 1 : 0));
    return;
  }
  const bool any_nan = std::isnan(value);
  expected_.high.items<Float>()[index] =
      any_nan ? -Limits::quiet_NaN() : static_cast<Float>(value + error);
  expected_.low.items<Float>()[index] =
      any_nan ? Limits::quiet_NaN() : static_cast<Float>(value - error);
}

void TotalsWriter::set(std::size_t index, const FloatSum& total) const {
  if (expected_.low.type() == ElementType::f32) {
    set_bounds<float>(index, total);
  } else {
    set_bounds<double>(index, total);
  }
}

}  // namespace gpuprim
