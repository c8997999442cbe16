#include "primitives/common/float_sum.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/order.hpp"

namespace gpuprim {

TotalsWriter::TotalsWriter(const Arithmetic& arithmetic, std::size_t size, std::size_t items,
                           const Leeway& leeway)
    : expected_(Expected::exactly(Array(arithmetic.type, size))),
      keeps_non_finite_(leeway.keeps_non_finite) {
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
  if (!std::isfinite(value) && !keeps_non_finite_) {
    const ElementType type = expected_.low.type();
    expected_.low.set_bits(index, bits_at_rank(type, 0));
    expected_.high.set_bits(index, bits_at_rank(type, all_bits(type)));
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
