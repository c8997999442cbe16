#include "primitives/axis.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/generate.hpp"
#include "data/number_text.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

template <std::uint64_t most>
Names auto_or_numbers(const std::string& text) {
  return normal_name(text) == "auto" ? Names{"auto"} : parse_numbers(text, 1, most);
}

/// Plain digits are read exactly, where arithmetic on doubles would lose a large seed's last ones.
Names seeds(const std::string& text) {
  if (!is_whole_number(text)) return parse_numbers(text, 0, word_max);
  return {std::to_string(parse_item(ElementType::u64, text))};
}

Names distributions(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::string name =
      choose_name("distribution", text.substr(0, colon), names_from(distribution_names));
  if (colon == std::string::npos) return {name};
  if (name != "lone") throw InputError("only lone takes an index, as in lone:1023");
  Names values = parse_numbers(text.substr(colon + 1), 0, word_max);
  for (std::string& value : values) value.insert(0, "lone:");
  return values;
}

Names subgroups(const std::string& text) {
  Names sizes;
  for (const std::uint32_t size : subgroup_sizes) sizes.push_back(std::to_string(size));
  Names choices = sizes;
  choices.insert(choices.end(), {"auto", "all"});
  const std::string choice = choose_name("subgroup size", text, choices);
  return choice == "all" ? sizes : Names{choice};
}

/// Which names are valid depends on the primitive.
Names any_name(const std::string& text) { return {normal_name(text)}; }
Names as_written(const std::string& text) { return {text}; }
Names kernels(const std::string& text) {
  return {normal_name(text) == "builtin" ? "builtin" : text};
}

std::string type_in_registers(const Case& subject) {
  return std::string(name_of(widened(subject.result_type())));
}

std::vector<Axis> common_axes() {
  using enum Axis::Scope;
  using enum Axis::Kind;
  // clang-format off
  return {
    {"n", everywhere, number, "16777216",
     "items, such as 1e8, 2^20+1, 100M, 64Ki or the range 2^10..2^28:x4", {}, numbers<0, word_max>},
    {"count", everywhere, number, "",
     "the valid items, known only to the GPU; n is then the capacity", {}, numbers<0, word_max>},
    {"distribution", everywhere, name, "uniform", "of the generated input",
     names_from(distribution_names), distributions, "^lone:"},
    {"seed", everywhere, number, "1", "of the generated input", {}, seeds},
    {"input", everywhere, path, "",
     "a file of items: .npy, .npz, .safetensors, raw little-endian .bin, or text; FILE:NAME or FILE:INDEX takes one array, column or field", {}, as_written},
    {"algorithm", implementation, name, "auto", "auto, all, or one of the primitive's", {}, any_name},
    {"workgroup", implementation, number, "auto", "threads in a workgroup", {}, auto_or_numbers<4096>},
    {"items", implementation, number, "auto", "items for each thread", {}, auto_or_numbers<128>},
    {"subgroup", implementation, number, "auto",
     "lanes in a subgroup: auto, all, 1, 4, 8, 16, 32, 64 or 128", {}, subgroups},
    {"kernel", implementation, path, "builtin", "the manifest of your own shaders, or builtin", {}, kernels},
    {"backend", implementation, name, "vulkan", "what runs the case", {"vulkan", "cub", "simulator"}},
    {"cache", everywhere, name, "cold", "the state of the caches before each sample",
     {"cold", "warm"}, nullptr, "", Axis::InProfiles::unless_default},
  };
  // clang-format on
}

std::vector<Axis> gather_axes() {
  std::vector<Axis> axes = common_axes();
  auto next = axes.begin() + 1;
  for (const Primitive& primitive : all_primitives()) {
    for (const Axis* axis : primitive.axes) {
      if (std::ranges::find(axes, axis->name, &Axis::name) == axes.end())
        next = axes.insert(next, *axis) + 1;
    }
  }
  return axes;
}

}  // namespace

Names Axis::values_of(const std::string& text) const {
  return parse != nullptr ? parse(text) : Names{choose_name(name, text, choices)};
}

const Axis& type_axis() {
  static const Axis axis{.name = "type",
                         .default_value = "u32",
                         .help = "the items' type",
                         .choices = names_from(element_type_names),
                         .in_profiles = Axis::InProfiles::always,
                         .edge_values = {"u32", "i32", "f32", "u64", "i64", "f64"},
                         .brief_values = {"u16", "i16", "f16", "bf16", "u8", "i8"},
                         .tuned_as = type_in_registers,
                         .variables = [](const Case& subject) {
                           return Variables{{"item_bytes", bytes_of(subject.type())}};
                         }};
  return axis;
}

const std::vector<Axis>& all_axes() {
  static const std::vector<Axis> axes = gather_axes();
  return axes;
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

std::string layout_of(const Case& subject) {
  for (const Axis& axis : all_axes()) {
    if (axis.reach == Axis::Reach::layout && subject.has_axis(axis.name)) return axis.name;
  }
  return "";
}

Variables variables_of(const Case& subject) {
  Variables variables;
  for (const Axis& axis : all_axes()) {
    if (axis.variables != nullptr) variables.merge(axis.variables(subject));
  }
  return variables;
}

Names parse_numbers(const std::string& text, std::uint64_t least, std::uint64_t most) {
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

}  // namespace gpuprim
