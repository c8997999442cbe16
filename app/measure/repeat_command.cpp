#include "measure/repeat_command.hpp"

#include <fmt/core.h>

#include <cctype>

#include "experiment/axes.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

std::string shell_word(const std::string& text) {
  const bool plain = std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || has(std::string_view("+-./:=_"), letter);
  });
  return plain ? text : "'" + replaced(text, "'", "'\\''") + "'";
}

}  // namespace

std::string repeat_command(const Case& subject, const Params& ran_with, const Setup& setup,
                           const Method& method) {
  Names words{"gpuprim", method.is_timed() ? "bench" : "check", subject.primitive};
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {"--" + flag, shell_word(value)});
  };
  for (const auto& [name, value] : subject.is("backend", "cub") ? subject.values : ran_with) {
    const bool is_axis = find_axis(name) != nullptr;

    // `check` would vary an axis that is left out.
    const bool is_implied =
        method.is_timed() && name != "n" && value == default_value(subject.primitive, name);
    if (name == "bits" && !subject.has(name)) continue;
    if (is_axis && !is_implied) {
      add(name, subject.paths.contains(name) ? subject.paths.at(name) : value);
    } else if (!is_axis && is_whole_number(value)) {
      add("param", fmt::format("{}={}", name, value));
    }
  }
  add("samples", method.samples ? std::to_string(*method.samples) : "");
  add("device", setup.device);
  add("queue", setup.queue == "auto" ? "" : setup.queue);
  // No flag names the algorithm of one stage.
  add("profile", is_chain(subject.primitive) ? setup.profile : "");
  add("kernel-dir", setup.kernel_dir);
  if (setup.validate) words.emplace_back("--validate");
  return join(words, " ");
}

}  // namespace gpuprim
