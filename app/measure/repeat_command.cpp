#include "measure/repeat_command.hpp"

#include <fmt/core.h>

#include "experiment/axes.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// The value to give an axis that the case ran with, or an empty one if the flag can be left out.
std::string flag_value(const Case& subject, const Axis& axis, std::string value, bool is_check) {
  const std::string& name = axis.name;
  // A value that was taken from the items, such as a median that is NaN, may not survive as text.
  if (axis.scope == Axis::Scope::meaning && subject.has(name)) value = subject.values.at(name);
  const bool is_default = !subject.has(name) ? axis.unset_value != nullptr
                                             : value == subject.primitive->default_value(name);
  // `check` would vary an axis that is left out, and a text file does not say what type it holds.
  const bool is_needed = is_check || name == "n" || (name == "type" && subject.has("input"));
  if (is_default && !is_needed) return "";
  // A comma would otherwise separate two files.
  return subject.paths.contains(name) ? replaced(subject.paths.at(name), ",", "\\,") : value;
}

}  // namespace

std::string repeat_command(const Case& subject, const Params& ran_with, const Launch& launch,
                           const Method& method) {
  const bool is_check = method.depth == Method::Depth::correctness;
  const Setup& setup = launch.setup;
  Names words;
  for (const auto& [name, value] : launch.environment)
    words.push_back(fmt::format("{}={}", name, shell_word(value)));
  words.insert(words.end(), {launch.executable.empty() ? "gpuprim" : shell_word(launch.executable),
                             is_check ? "check" : "bench", subject.primitive->name});
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {"--" + flag, shell_word(value)});
  };
  Params settings = subject.is("backend", "cub") ? Params() : ran_with;
  settings.insert(subject.values.begin(), subject.values.end());
  for (const auto& [name, value] : settings) {
    if (const Axis* axis = find_axis(name);
        axis != nullptr && !has(subject.source->domain.shadowed_axes, name)) {
      add(name, flag_value(subject, *axis, value, is_check));
    } else if (is_whole_number(value)) {
      add("param", fmt::format("{}={}", name, value));
    }
  }
  add("samples", method.samples ? std::to_string(*method.samples) : "");
  add("device", setup.device);
  add("queue", setup.queue == "auto" ? "" : setup.queue);
  // No flag names the algorithm of one stage.
  add("profile", subject.primitive->stages.empty() ? "" : setup.profile);
  add("kernel-dir", setup.kernel_dir);
  for (const auto& [ending, command] : setup.compilers)
    add("compiler", fmt::format("{}={}", ending, command));
  if (setup.validate) words.emplace_back("--validate");
  if (setup.sanitize) words.emplace_back("--sanitize");
  if (method.portable) words.emplace_back("--portable");
  if (method.require_repeatable) words.emplace_back("--require-repeatable");
  return join(words, " ");
}

}  // namespace gpuprim
