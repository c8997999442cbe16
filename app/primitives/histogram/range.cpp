#include "primitives/histogram/range.hpp"

#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

/// Plain digits are read exactly, where a double would lose a large number's last ones.
long double end_of(const std::string& text) {
  const bool is_whole = is_whole_number(text.substr(text.starts_with('-') ? 1 : 0));
  return is_whole ? std::strtold(text.c_str(), nullptr) : evaluate_real(text);
}

std::string text_of(long double end) {
  const bool is_whole = end == std::floor(end) && std::abs(end) <= 0x1p64L;
  return is_whole ? fmt::format("{:.0f}", end + 0.0L) : fmt::format("{}", static_cast<double>(end));
}

Names parse_range(const std::string& text) {
  const Names ends = split(text, ':');
  if (ends.size() != 2 || has(ends, ""))
    throw InputError("{} is not LO:HI, such as 0:1 or -128:128", in_quotes(text));
  const Range range{end_of(ends[0]), end_of(ends[1])};
  if (!std::isfinite(static_cast<double>(range.low)) ||
      !std::isfinite(static_cast<double>(range.high)))
    throw InputError("the ends of {} must be finite", in_quotes(text));
  if (range.low >= range.high) throw InputError("in {}, LO must be less than HI", in_quotes(text));
  return {fmt::format("{}:{}", text_of(range.low), text_of(range.high))};
}

long double rounded(long double end, ElementType type) {
  if (type == ElementType::f64) return static_cast<double>(end);
  if (!is_float(type)) return end;
  // The shortest text of the largest float lies a little above it.
  constexpr long double most = std::numeric_limits<float>::max();
  if (std::abs(end) > most * (1 + 0x1p-25L))
    throw InputError("range: f32 cannot hold {}", text_of(end));
  return static_cast<float>(std::clamp(end, -most, most));
}

Variables range_variables(const Case& subject) {
  if (!subject.has("buckets")) return {};
  const Range range = range_of(subject);
  return {{"range_low", range.low}, {"range_high", range.high}};
}

}  // namespace

const Axis& range_axis() {
  static const Axis axis{
      .name = "range",
      .help = "LO:HI spreads a histogram's buckets evenly over [LO, HI), for items of any type",
      .parse = parse_range,
      .in_profiles = Axis::InProfiles::unless_default,
      .reach = Axis::Reach::variant,
      .can_be_shadowed = true,
      .edge_values = {"0:1", "-7:1000", "-2147483648:2147483647",
                      "4294967290:18446744073709551616"},
      .variables = range_variables,
      .variable_names = {"range_low", "range_high"}};
  return axis;
}

Range range_of(const Case& subject) {
  if (!subject.has_axis("range")) return {0, static_cast<long double>(subject.number("buckets"))};
  const Names ends = split(subject.values.at("range"), ':');
  return {rounded(end_of(ends[0]), subject.type()), rounded(end_of(ends[1]), subject.type())};
}

void settle_range(Case& subject) {
  if (widened(subject.type()) != ElementType::u32)
    subject.values.emplace("range", "0:" + subject.values.at("buckets"));
  if (!subject.has_axis("range")) return;
  at_place("range", [&] { return parse_range(subject.values.at("range")); });
  if (const Range range = range_of(subject); range.low == range.high) {
    throw InputError("the ends of the range {} are the same number in {}",
                     subject.values.at("range"), name_of(widened(subject.type())));
  }
}

}  // namespace gpuprim
