#include "primitives/common/float_sum.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/order.hpp"

namespace gpuprim {

FloatSum::FloatSum(const Arithmetic& arithmetic) {
  const ElementType type = arithmetic.type;
  if (type != widened(arithmetic.result_type))
    least_normal_ = static_cast<double>(value_of(type, least_normal_bits(type)));
}

TotalsWriter::TotalsWriter(const Arithmetic& arithmetic, std::size_t size, std::size_t items,
                           const Leeway& leeway)
    : expected_(Expected::exactly(Array(arithmetic.result_type, size))),
      non_finite_(leeway.non_finite) {
  if (!arithmetic.sums_floats()) return;
  const ElementType type = arithmetic.result_type;
  // Even a narrow result must come from partial sums in f32.
  const bool single = type != ElementType::f64;
  largest_sum_ = single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const std::uint64_t depth = leeway.sum_depth;
  if (depth != 0 || is_narrow(type)) expected_.high = Array(type, size);
  if (depth == 0) return;
  // A whole ulp for each rounding, as Vulkan may round towards zero, and two for the reference's.
  relative_error_ = std::expm1(static_cast<double>(depth + 2) * (single ? 0x1p-23 : 0x1p-52));
  // Each item and each partial sum may be a denormal that the device flushes to zero.
  flushed_denormals_ = 2 * static_cast<double>(items) * (single ? 0x1p-126 : 0x1p-1022);
}

void TotalsWriter::set_non_finite(std::size_t index, double value) const {
  const ElementType type = expected_.low.type();
  const std::uint64_t infinity = infinity_bits(type);
  std::uint64_t low = infinity | (value < 0 ? sign_bit(type) : 0);
  std::uint64_t high = low;
  if (non_finite_ == NonFiniteSums::anything) {
    low = bits_at_rank(type, 0);
    high = bits_at_rank(type, all_bits(type));
  } else if (non_finite_ == NonFiniteSums::not_finite) {
    // The range wraps round through the NaNs, and leaves out only the infinity of the wrong sign.
    low = infinity + (value < 0 ? 1 : 0);
    high = sign_bit(type) + infinity + (value > 0 ? 1 : 0);
  } else if (std::isnan(value)) {
    low = infinity | least_normal_bits(type) / 2;
    high = low | sign_bit(type);
  }
  expected_.high.set_bits(index, high);
  expected_.low.set_bits(index, low);
}

/// Vulkan may round to a narrow float either way, and may flush it to zero if it is a denormal.
void TotalsWriter::set_narrow_bounds(std::size_t index, double low, double high) const {
  const ElementType type = expected_.low.type();
  const std::uint64_t least = bits_at_most(type, low);
  const std::uint64_t most = bits_at_least(type, high);
  expected_.low.set_bits(index, least < least_normal_bits(type) ? 0 : least);
  expected_.high.set_bits(index, (most ^ sign_bit(type)) < least_normal_bits(type) ? 0 : most);
}

void TotalsWriter::set(std::size_t index, const FloatSum& total) const {
  const ElementType type = expected_.low.type();
  const double error = relative_error_ == 0 ? 0
                                            : total.magnitude() * relative_error_ +
                                                  flushed_denormals_ + total.denormals();
  if (total.magnitude() + error > largest_sum_) {
    throw Unsupported("the input's magnitudes add up to more than {} holds, so no sum is certain",
                      name_of(widened(type)));
  }
  const double value = total.value();
  if (!std::isfinite(value)) {
    set_non_finite(index, value);
  } else if (is_narrow(type)) {
    set_narrow_bounds(index, value - error, value + error);
  } else if (type == ElementType::f32) {
    expected_.high.items<float>()[index] = static_cast<float>(value + error);
    expected_.low.items<float>()[index] = static_cast<float>(value - error);
  } else {
    expected_.high.items<double>()[index] = value + error;
    expected_.low.items<double>()[index] = value - error;
  }
}

}  // namespace gpuprim
