#include "primitives/kernel_source.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "data/item_value.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/axis.hpp"

namespace gpuprim {
namespace {

ItemRange items_between(ElementType type, long double low, long double high) {
  low = std::max(is_float(type) ? low : std::ceil(low), value_of(type, lowest_bits(type)));
  high = std::min(is_float(type) ? high : std::floor(high), value_of(type, highest_bits(type)));
  if (low > high) throw Unsupported("the manifest's 'domain' holds no item of this type");
  return {bits_near(type, low + 0), bits_near(type, high + 0)};
}

}  // namespace

std::optional<ItemRange> item_range_of(const Case& subject) {
  const Names& ends = subject.source->domain.item_range;
  if (ends.empty()) return std::nullopt;
  Variables variables = variables_of(subject);
  // An end may divide by it.
  variables["n"] = static_cast<double>(std::max<std::uint64_t>(subject.n(), 1));
  // A double would round a 64-bit number.
  const auto value = [&](const std::string& end) -> long double {
    return is_number(end) ? std::strtold(end.c_str(), nullptr) : evaluate_real(end, variables);
  };
  return items_between(subject.type(), value(ends.front()), value(ends.back()));
}

Factor each_of(const std::string& name, const Names& values) {
  Factor factor;
  for (const std::string& value : values) factor.push_back({{name, value}});
  return factor;
}

const Algorithm& algorithm_of(const Case& subject, const Params& parameters) {
  const std::vector<Algorithm>& all = subject.source->algorithms(*subject.primitive);
  if (all.size() == 1) return all.front();
  return *std::ranges::find(all, parameters.at("algorithm"), &Algorithm::name);
}

}  // namespace gpuprim
