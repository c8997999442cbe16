#include "primitives/common/numpy_floats.hpp"

#include "data/order.hpp"

namespace gpuprim {
namespace {

std::uint64_t plain_bits(ElementType type, std::uint64_t bits, NanPlace place) {
  if (is_nan(type, bits)) return bits_at_rank(type, place == NanPlace::first ? 0 : all_bits(type));
  return bits == sign_bit(type) ? 0 : bits;
}

}  // namespace

Array with_one_zero_and_nan(const Array& floats, NanPlace place) {
  const Array plain(floats.type(), floats.size());
  for (std::size_t i = 0; i < floats.size(); ++i)
    plain.set_bits(i, plain_bits(floats.type(), floats.bits(i), place));
  return plain;
}

Expected same_numbers_as(const Array& floats) {
  const ElementType type = floats.type();
  const Array low(type, floats.size());
  const Array high(type, floats.size());
  for (std::size_t i = 0; i < floats.size(); ++i) {
    const std::uint64_t bits = floats.bits(i);
    const std::uint64_t least_nan = infinity_bits(type) + 1;
    const bool is_zero = (bits & ~sign_bit(type)) == 0;
    // The range of the NaNs wraps round from the positive ones to the negative ones.
    low.set_bits(i, is_nan(type, bits) ? least_nan : is_zero ? sign_bit(type) : bits);
    high.set_bits(i, is_nan(type, bits) ? least_nan | sign_bit(type) : is_zero ? 0 : bits);
  }
  return {low, high};
}

}  // namespace gpuprim
