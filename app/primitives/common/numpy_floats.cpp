#include "primitives/common/numpy_floats.hpp"

#include "data/number_text.hpp"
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
  const Array plain = with_one_zero_and_nan(floats, NanPlace::last);
  Expected expected = Expected::exactly(plain);
  expected.verifier = [plain](const Array& actual) {
    std::optional<Objection> objection;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (plain_bits(plain.type(), actual.bits(i), NanPlace::last) == plain.bits(i)) continue;
      if (!objection) objection = {i, item_text(plain.type(), plain.bits(i))};
      ++objection->wrong_items;
    }
    return objection;
  };
  return expected;
}

}  // namespace gpuprim
