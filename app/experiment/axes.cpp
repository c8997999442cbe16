#include "experiment/axes.hpp"

#include <limits>

#include "base/errors.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

/// `1,000,000` and `16,777,216` are not lists, but `128,256,512` is one, being in order.
bool looks_like_grouped_digits(const Names& parts) {
  const auto is_short = [](const std::string& part) {
    return part.size() <= 3 && is_whole_number(part);
  };
  const auto is_group = [&](const std::string& part) { return part.size() == 3 && is_short(part); };
  const auto is_padded = [&](const std::string& part) { return is_group(part) && part[0] == '0'; };
  if (std::any_of(parts.begin() + 1, parts.end(), is_padded)) return true;
  if (!is_short(parts[0]) || !std::all_of(parts.begin() + 1, parts.end(), is_group)) return false;
  const auto value = [](const std::string& part) { return std::stoi(part); };
  return !std::ranges::is_sorted(parts, std::less{}, value) &&
         !std::ranges::is_sorted(parts, std::greater{}, value);
}

/// In a list of files, `\,` is a comma that belongs to a path.
Names split_paths(const std::string& list) {
  const std::string stand_in(1, '\0');
  Names paths = split(replaced(list, "\\,", stand_in), ',');
  for (std::string& path : paths) path = replaced(path, stand_in, ",");
  return paths;
}

}  // namespace

void require_few_cases(std::size_t cases) {
  if (cases > most_cases) throw InputError("over the limit of {} cases in a run", most_cases);
}

Names parse_axis_list(const Axis& axis, const std::string& list) {
  const Names parts = axis.kind == Axis::Kind::path ? split_paths(list) : split(list, ',');
  if (has(parts, "")) throw InputError("{} has an empty value", in_quotes(list));
  if (axis.kind == Axis::Kind::number && looks_like_grouped_digits(parts)) {
    throw InputError("commas separate a list, so {} is not one number; for that, write {}",
                     in_quotes(list), in_quotes(replaced(list, ",", "_")));
  }
  Names values;
  for (const std::string& part : parts) {
    const Names more = axis.values_of(part);
    values.insert(values.end(), more.begin(), more.end());
    require_few_cases(values.size());
  }
  return values;
}

Names parse_parameter_list(const std::string& list) {
  return parse_axis_list({.kind = Axis::Kind::number, .parse = numbers<0, word_max>}, list);
}

std::string case_id(const Case& subject) {
  std::string id = fmt::format("{}/n={}", subject.primitive->name, subject.n());
  for (const auto& [name, value] : subject.values) {
    if (name != "n" && value != subject.primitive->default_value(name)) {
      id += fmt::format("/{}={}", name, value);
    }
  }
  return id;
}

std::string group_key(const std::string& primitive, const Params& values) {
  std::string key = primitive;
  for (const Axis& axis : all_axes()) {
    if (axis.scope != Axis::Scope::implementation && values.contains(axis.name)) {
      key += fmt::format("/{}={}", axis.name, values.at(axis.name));
    }
  }
  return key;
}

std::string input_key(const Case& subject) {
  std::string key = group_key(subject.primitive->name, subject.values);
  for (const std::string& end : subject.source->domain.item_range) key += "/within " + end;
  if (!subject.source->domain.needs_finite_input || !subject.has("distribution")) return key;
  const std::string name = split(subject.values.at("distribution"), ':').front();
  const auto distribution = enum_named<Distribution>("distribution", name, distribution_names);
  if (has_special_floats(distribution)) key += "/finite";
  return key;
}

}  // namespace gpuprim
