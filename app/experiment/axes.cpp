#include "experiment/axes.hpp"

#include <cmath>
#include <limits>

#include "data/errors.hpp"
#include "data/expression.hpp"
#include "data/generate.hpp"
#include "data/number_text.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

/// One number, or a range: `FIRST..LAST`, then `:xFACTOR` (by default 2) or `:+STEP`.
template <std::uint64_t least, std::uint64_t most>
Names numbers(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return {std::to_string(evaluate(text, least, most))};
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const std::uint64_t first = evaluate(text.substr(0, dots), least, most);
  const std::uint64_t last = evaluate(text.substr(dots + 2, colon - dots - 2), least, most);
  const std::string step =
      colon == text.size() ? "x2" : lower_case(trimmed(text.substr(colon + 1)));
  const bool multiplies = step.starts_with('x');
  if (!multiplies && !step.starts_with('+')) {
    throw InputError("the step of {} must be like :x4 or :+1000", in_quotes(text));
  }
  const std::uint64_t by = evaluate(step.substr(1), multiplies ? 2 : 1, word_max);
  if (first > last) throw InputError("the range {} runs backwards", in_quotes(text));
  if (first == 0 && multiplies) {
    throw InputError("the range {} cannot multiply from 0; add a step like :+1", in_quotes(text));
  }
  Names values;
  for (std::uint64_t value = first; value <= last; value = multiplies ? value * by : value + by) {
    if (values.size() == most_cases) {
      throw InputError("the range {} is over the limit of {} cases", in_quotes(text), most_cases);
    }
    values.push_back(std::to_string(value));
  }
  return values;
}

template <std::uint64_t most>
Names auto_or_numbers(const std::string& text) {
  return normal_name(text) == "auto" ? Names{"auto"} : numbers<1, most>(text);
}

/// Plain digits are read exactly, where arithmetic on doubles would lose a large seed's last ones.
Names seeds(const std::string& text) {
  if (!is_whole_number(text)) return numbers<0, word_max>(text);
  return {std::to_string(parse_item(ElementType::u64, text))};
}

/// A plain number is kept as written, until the case's type says how to read it.
Names thresholds(const std::string& text) {
  if (normal_name(text) == "median") return {"median"};
  if (is_number(text)) return {text};
  constexpr std::uint64_t largest_exact = (1ULL << 53) - 1;
  if (text.find("..") != std::string::npos) return numbers<0, largest_exact>(text);
  const double value = evaluate_real(text);
  const std::string magnitude = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_power = magnitude.starts_with("2^") && is_whole_number(magnitude.substr(2));
  if (std::abs(value) > largest_exact && !is_power) {
    throw InputError("{} is too large to compute exactly; write it as a plain number",
                     in_quotes(text));
  }
  return {value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{}", value)};
}

Names subgroups(const std::string& text) {
  Names sizes;
  for (const std::uint32_t size : subgroup_sizes) sizes.push_back(std::to_string(size));
  Names choices = sizes;
  choices.insert(choices.end(), {"auto", "all"});
  const std::string choice = choose_name("subgroup size", text, choices);
  return choice == "all" ? sizes : Names{choice};
}

Names bit_ranges(const std::string& text) {
  const Names ends = split(text, ':');
  if (ends.size() != 2) throw InputError("{} is not LO:HI, such as 8:24", in_quotes(text));
  const std::uint64_t low = evaluate(ends[0], 0, 64);
  return {fmt::format("{}:{}", low, evaluate(ends[1], low, 64))};
}

/// Which names are valid depends on the primitive.
Names any_name(const std::string& text) { return {normal_name(text)}; }
Names as_written(const std::string& text) { return {text}; }
Names kernels(const std::string& text) {
  return {normal_name(text) == "builtin" ? "builtin" : text};
}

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

}  // namespace

const std::vector<Axis>& all_axes() {
  using enum Axis::Scope;
  using enum Axis::Kind;
  // clang-format off
  static const std::vector<Axis> axes{
    {"n", everywhere, number, "16777216",
     "items, such as 1e8, 2^20+1, 100M, 64Ki or the range 2^10..2^28:x4", {}, numbers<0, word_max>},
    {"type", meaning, name, "u32", "the items' type", names_from(element_type_names)},
    {"op", meaning, name, "sum", "the operator of scan and reduce", names_from(operator_names)},
    {"mode", meaning, name, "exclusive", "whether a scan's result includes the item itself",
     {"exclusive", "inclusive"}},
    {"values", meaning, name, "none",
     "what a sort carries with each key; item i has the value i; bucket-sort defaults to u32",
     {"none", "u32", "u64"}},
    {"order", meaning, name, "ascending", "of radix-sort", {"ascending", "descending"}},
    {"bits", meaning, name, "", "LO:HI sorts unsigned keys on bits [LO, HI) alone", {}, bit_ranges},
    {"buckets", meaning, number, "256", "of bucket-sort and histogram, from 1 to 65536", {},
     numbers<1, 65536>},
    {"below", meaning, number, "median", "compact keeps the items that are less than this", {},
     thresholds},
    {"count", everywhere, number, "",
     "the valid items, known only to the GPU; n is then the capacity", {}, numbers<0, word_max>},
    {"distribution", everywhere, name, "uniform", "of the generated input",
     names_from(distribution_names)},
    {"seed", everywhere, number, "1", "of the generated input", {}, seeds},
    {"input", everywhere, path, "",
     "a file of items: .npy, raw little-endian .bin, or text with one number a line", {}, as_written},
    {"algorithm", implementation, name, "auto", "auto, all, or one of the primitive's", {}, any_name},
    {"workgroup", implementation, number, "auto", "threads in a workgroup", {}, auto_or_numbers<4096>},
    {"items", implementation, number, "auto", "items for each thread", {}, auto_or_numbers<128>},
    {"subgroup", implementation, number, "auto",
     "lanes in a subgroup: auto, all, 1, 4, 8, 16, 32, 64 or 128", {}, subgroups},
    {"kernel", implementation, path, "builtin", "the manifest of your own shaders, or builtin", {}, kernels},
    {"backend", implementation, name, "vulkan", "whose kernels run", {"vulkan", "cub"}},
    {"cache", everywhere, name, "cold", "the state of the caches before each sample",
     {"cold", "warm"}},
  };
  // clang-format on
  return axes;
}

void require_few_cases(std::size_t cases) {
  if (cases > most_cases) throw InputError("over the limit of {} cases in a run", most_cases);
}

Names axis_names() {
  Names names;
  for (const Axis& axis : all_axes()) names.push_back(axis.name);
  return names;
}

const Axis* find_axis(const std::string& name) {
  const auto found = std::ranges::find(all_axes(), name, &Axis::name);
  return found == all_axes().end() ? nullptr : &*found;
}

Names parse_axis_list(const Axis& axis, const std::string& list) {
  const Names parts = split(list, ',');
  if (has(parts, "")) throw InputError("{} has an empty value", in_quotes(list));
  if (axis.kind == Axis::Kind::number && looks_like_grouped_digits(parts)) {
    throw InputError("commas separate a list, so {} is not one number; for that, write {}",
                     in_quotes(list), in_quotes(replaced(list, ",", "_")));
  }
  Names values;
  for (const std::string& part : parts) {
    const Names more = axis.parse != nullptr ? axis.parse(part)
                                             : Names{choose_name(axis.name, part, axis.choices)};
    values.insert(values.end(), more.begin(), more.end());
    require_few_cases(values.size());
  }
  return values;
}

Names parse_parameter_list(const std::string& list) {
  return parse_axis_list({.kind = Axis::Kind::number, .parse = numbers<0, word_max>}, list);
}

std::string default_value(const std::string& primitive, const std::string& axis) {
  for (const Primitive* stage : stage_primitives(primitive)) {
    if (stage->defaults.contains(axis)) return stage->defaults.at(axis);
  }
  const Axis* found = find_axis(axis);
  return found == nullptr ? "" : found->default_value;
}

std::string case_id(const Case& subject) {
  std::string id = fmt::format("{}/n={}", subject.primitive, subject.n());
  for (const auto& [name, value] : subject.values) {
    if (name != "n" && value != default_value(subject.primitive, name)) {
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

}  // namespace gpuprim
