#include "tune/profile_writer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <set>

#include "base/version.hpp"
#include "experiment/axes.hpp"
#include "measure/json.hpp"
#include "plan/shape.hpp"
#include "planner/profile.hpp"
#include "report/grid.hpp"

namespace gpuprim {
namespace {

/// The axes that a choice is limited to: those that shape the kernels, and any that was not at
/// its default.
Params conditions_of(const Case& subject) {
  Params conditions;
  for (const std::string& axis : choice_conditions()) {
    if (!subject.has_axis(axis)) continue;
    const std::string& value = subject.values.at(axis);
    if (find_axis(axis)->in_profiles == Axis::InProfiles::always ||
        value != subject.primitive->default_value(axis)) {
      conditions[axis] = value;
    }
  }
  return conditions;
}

bool differ_only_in_size(const Case& one, const Case& other) {
  return one.primitive == other.primitive && kernel_path(one) == kernel_path(other) &&
         conditions_of(one) == conditions_of(other);
}

Names types_served(const Case& subject, const std::vector<TunedCase>& tuned) {
  Names types{subject.values.at("type")};
  for (const std::string_view name : element_type_names) {
    Case other = subject;
    other.values["type"] = name;
    const bool is_tuned = std::ranges::any_of(
        tuned, [&](const TunedCase& each) { return differ_only_in_size(each.subject, other); });
    if (!is_tuned && bytes_of(other.type()) == bytes_of(subject.type())) types.emplace_back(name);
  }
  return types;
}

/// Halfway to the next size that was tuned, on a logarithmic scale.
std::optional<std::uint64_t> halfway_to_next_size(const Case& subject,
                                                  const std::vector<TunedCase>& tuned) {
  for (const TunedCase& each : tuned) {
    if (differ_only_in_size(each.subject, subject) && each.subject.n() > subject.n()) {
      return static_cast<std::uint64_t>(
          std::sqrt(static_cast<double>(subject.n()) * static_cast<double>(each.subject.n())));
    }
  }
  return std::nullopt;
}

/// An algorithm for small inputs slows down quickly beyond the size at which it won.
std::optional<std::uint64_t> largest_size_served(const Case& subject, const Winner& winner,
                                                 const std::vector<TunedCase>& tuned) {
  const std::optional<std::uint64_t> halfway = halfway_to_next_size(subject, tuned);
  if (algorithm_of(subject, winner.use).most_items == 0) return halfway;
  return std::min(halfway.value_or(2 * subject.n()), 2 * subject.n());
}

std::string macro_word(const std::string& text) {
  std::string word = upper_case(text);
  std::ranges::replace_if(
      word, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return word;
}

std::string macros(const std::string& prefix, const Winner& winner, const Device& device) {
  std::string text = fmt::format("\n// {}\n", on_one_line(winner.id));
  for (const auto& [name, value] : winner.use) {
    // GLSL has no strings.
    text += is_whole_number(value)
                ? fmt::format("#define {}_{} {}\n", prefix, macro_word(name), value)
                : fmt::format("#define {}_{}_{} 1\n", prefix, macro_word(name), macro_word(value));
  }
  if (winner.use.contains("subgroup") &&
      !runs_natively(device, std::stoul(winner.use.at("subgroup"))))
    text +=
        fmt::format("#define {}_SUBGROUP_NOT_NATIVE 1  // The device lacks this size.\n", prefix);
  return text;
}

}  // namespace

std::string write_profile(const Device& device, std::vector<TunedCase> tuned,
                          const std::string& path) {
  // The first choice that applies is taken, so the narrowest must come first.
  std::ranges::stable_sort(tuned, {}, [](const TunedCase& each) {
    return std::tuple(each.subject.primitive->name, -std::ssize(conditions_of(each.subject)),
                      each.subject.n());
  });
  Names choices;
  for (const auto& [subject, winner] : tuned) {
    Json choice{{"primitive", subject.primitive->name},
                {"when", params_json(conditions_of(subject))}};
    choice["when"]["type"] = types_served(subject, tuned);
    if (const std::filesystem::path manifest = kernel_path(subject); !manifest.empty()) {
      choice["kernel"] = manifest.filename();
      choice["kernel_folder"] = std::filesystem::relative(
          manifest.parent_path(), std::filesystem::absolute(path).parent_path());
    }
    write_if_set(choice, "max_n", largest_size_served(subject, winner, tuned));
    choice["use"] = params_json(winner.use);
    choices.push_back(json_text(choice));
  }
  const Json identity{{"name", device.name},
                      {"vendor_id", device.vendor_id},
                      {"device_id", device.device_id},
                      {"driver", device.driver},
                      {"queue", device.queue}};
  return fmt::format(
      "{{\n  \"format\": {},\n  \"tool\": {},\n  \"device\": {},\n  \"choices\": [\n    {}\n  "
      "]\n}}\n",
      profile_format, json_text({{"version", tool_version()}}), json_text(identity),
      join(choices, ",\n    "));
}

std::string write_header(const Device& device, const std::vector<TunedCase>& tuned) {
  std::string text = fmt::format(
      "// Tuned by gpuprim {} on {}, {}.\n#ifndef GPUPRIM_TUNED_H\n#define GPUPRIM_TUNED_H\n",
      tool_version(), on_one_line(device.name), on_one_line(device.driver));
  std::map<std::string, std::vector<const TunedCase*>> by_primitive;
  for (const TunedCase& each : tuned) by_primitive[each.subject.primitive->name].push_back(&each);
  for (const auto& [primitive, classes] : by_primitive) {
    // The plain names go to the first of the largest size, and each class gets its id's too.
    const TunedCase* largest =
        std::ranges::max(classes, {}, [](const TunedCase* each) { return each->subject.n(); });
    text += macros("GPUPRIM_" + macro_word(primitive), largest->winner, device);
    if (classes.size() == 1) continue;
    for (const TunedCase* each : classes)
      text += macros("GPUPRIM_" + macro_word(each->winner.id), each->winner, device);
  }
  return text + "\n#endif\n";
}

}  // namespace gpuprim
