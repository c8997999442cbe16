#include "data/number_text.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "base/text.hpp"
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

}  // namespace

std::uint64_t parse_item(ElementType type, std::string_view text) {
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
  return with_type(type,
                   [&](auto zero) { return fmt::format("{}", from_bits<decltype(zero)>(bits)); });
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
