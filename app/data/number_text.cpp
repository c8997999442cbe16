#include "data/number_text.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data/item_value.hpp"
#include "data/order.hpp"

namespace gpuprim {
namespace {

template <class T>
std::errc read_whole(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

/// Integers also come as "5.0" or "1.2e+03", from programs that write every number as a float.
template <class Integer>
std::errc read_float_spelling(std::string_view text, Integer& value) {
  long double wide = 0;
  if (const std::errc error = read_whole(text, wide); error != std::errc{}) return error;
  if (wide != std::floor(wide)) throw InputError("{} is not a whole number", in_quotes(text));
  if (text.ends_with(".000")) {
    throw InputError("{} may hold a thousands separator; write plain digits", in_quotes(text));
  }
  using Limits = std::numeric_limits<Integer>;
  if (wide < Limits::min() || wide > Limits::max()) return std::errc::result_out_of_range;
  value = static_cast<Integer>(wide);
  return {};
}

/// As with the wider floats, a number that would become an infinity or a zero is out of range.
std::uint64_t parse_narrow_item(ElementType type, std::string_view text) {
  const ElementType wide = is_float(type) ? ElementType::f64 : ElementType::i64;
  const long double value = value_of(wide, parse_item(wide, text));
  if (is_float(type)) {
    const std::uint64_t bits = bits_near(type, value);
    if (std::fpclassify(value_of(type, bits)) == std::fpclassify(value)) return bits;
  } else if (value >= value_of(type, lowest_bits(type)) &&
             value <= value_of(type, highest_bits(type))) {
    return bits_near(type, value);
  }
  throw InputError("{} is outside the range of {}", in_quotes(text), name_of(type));
}

/// The number with the fewest digits that rounds to a finite narrow float. A small whole number
/// keeps all of its own.
double shortest_decimal(ElementType type, std::uint64_t bits) {
  const auto value = static_cast<double>(value_of(type, bits));
  if (value == std::floor(value) && std::abs(value) <= 0x1p16) return value;
  for (int digits = 1;; ++digits) {
    const auto rounded =
        from_bits<double>(parse_item(ElementType::f64, fmt::format("{:.{}g}", value, digits)));
    if (bits_near(type, rounded) == bits) return rounded;
  }
}

}  // namespace

std::uint64_t parse_item(ElementType type, std::string_view text) {
  if (is_narrow(type)) return parse_narrow_item(type, text);
  return with_type(type, [&](auto value) {
    std::errc error = read_whole(text, value);
    if constexpr (std::is_integral_v<decltype(value)>) {
      if (error == std::errc::invalid_argument) error = read_float_spelling(text, value);
    }
    if (error == std::errc::result_out_of_range) {
      throw InputError("{} is outside the range of {}", in_quotes(text), name_of(type));
    }
    if (error != std::errc{}) throw InputError("{} is not a number", in_quotes(text));
    return to_bits(value);
  });
}

std::string item_text(ElementType type, std::uint64_t bits) {
  if (is_narrow(type) && is_float(type) && is_plain_number(type, bits))
    return fmt::format("{}", shortest_decimal(type, bits));
  return with_type(type, [&](auto zero) {
    return fmt::format("{}", from_bits<decltype(zero)>(widened_bits(type, bits)));
  });
}

std::string json_number_text(ElementType type, std::uint64_t bits) {
  const std::string text = item_text(type, bits);
  return text == "-0" ? "-0.0" : text;
}

bool is_number(std::string_view text) {
  double value = 0;
  return read_whole(text, value) != std::errc::invalid_argument;
}

}  // namespace gpuprim
