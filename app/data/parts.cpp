#include "data/parts.hpp"

#include <optional>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

/// A model has hundreds of arrays.
std::string listed(Names names) {
  constexpr std::size_t most = 40;
  std::erase(names, "");
  const std::size_t count = names.size();
  names.resize(std::min(count, most));
  const std::string shown = replaced(replaced(join(names), "\n", " "), "\r", "");
  return count > most ? fmt::format("{} and {} more", shown, count - most) : shown;
}

/// A name may have colons of its own, so the longest one counts.
std::optional<Picked> find_name(const Names& names, const std::string& part) {
  for (std::size_t end = part.size(); end != 0 && end != std::string::npos;
       end = part.rfind(':', end - 1)) {
    const std::string name = part.substr(0, end);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) continue;
    if (std::ranges::count(names, name) > 1)
      throw InputError("it has {} twice; give an index, counting from 0", in_quotes(name));
    return Picked{static_cast<std::size_t>(found - names.begin()),
                  part.substr(std::min(end + 1, part.size()))};
  }
  return std::nullopt;
}

}  // namespace

Picked pick_array(const Names& names, const std::string& part) {
  if (names.empty()) throw InputError("it holds no array");
  if (part.empty() && names.size() == 1) return {};
  if (part.empty())
    throw InputError("it holds several arrays; write FILE:NAME with one of {}", listed(names));
  if (const auto picked = find_name(names, part)) return *picked;
  throw InputError("it has no array {}; choose from {}", in_quotes(part), listed(names));
}

Picked pick_column(const Names& names, const std::string& part, std::string_view what) {
  if (const auto picked = find_name(names, part)) return *picked;
  Names lowered = names;
  std::ranges::transform(names, lowered.begin(), lower_case);
  if (const auto picked = find_name(lowered, lower_case(part))) return *picked;
  Names indices(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) indices[index] = std::to_string(index);
  if (const auto picked = find_name(indices, part)) return *picked;
  throw InputError("it has no {} {}; {}", what, in_quotes(part), column_choices(names));
}

std::string column_choices(const Names& names) {
  if (names.empty()) return "there are none";
  const std::string named = listed(names);
  return fmt::format("write FILE:INDEX with 0 to {}{}", names.size() - 1,
                     named.empty() ? "" : ", or FILE:NAME with one of " + named);
}

}  // namespace gpuprim
