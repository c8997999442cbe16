#include "shaders/wgsl.hpp"

#include <bit>
#include <regex>
#include <set>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

std::string without_line_comments(const std::string& source) {
  std::string code = source;
  for (std::size_t at = code.find("//"); at != std::string::npos; at = code.find("//", at)) {
    for (; at < code.size() && code[at] != '\n'; ++at) code[at] = ' ';
  }
  return code;
}

/// `type` and `old_value` are those of the declaration, and either may be empty.
std::string typed(const std::string& value, const std::string& type, const std::string& old_value) {
  if (!type.empty()) return fmt::format("{}({})", type, value);
  if (old_value == "true" || old_value == "false") return fmt::format("bool({})", value);
  return is_whole_number(value) && old_value.ends_with('u') ? value + "u" : value;
}

struct Declaration {
  std::string id;
  std::string keyword;
  std::string name;
  std::string type;
  std::string value;
};

/// What the manifest gives a declaration, if anything. A parameter's macro is in upper case, and
/// also sets an override in any other.
std::optional<std::string> given_value(const Declaration& declared, const Kernel& kernel) {
  const auto& [id, keyword, name, type, value] = declared;
  if (kernel.macros.contains(name)) return typed(kernel.macros.at(name), type, value);
  if (keyword != "override") return std::nullopt;
  if (!id.empty() && kernel.user->constants.contains(std::stoul(id))) {
    const std::uint32_t word = kernel.user->constants.at(std::stoul(id));
    const bool is_float = type == "f32" || (type.empty() && value.find('.') != std::string::npos);
    return is_float ? fmt::format("{:#}f", std::bit_cast<float>(word))
                    : typed(std::to_string(word), type, value);
  }
  if (kernel.macros.contains(upper_case(name)))
    return typed(kernel.macros.at(upper_case(name)), type, value);
  if (value.empty())
    throw CaseError("{} has the override {}, and no parameter or macro gives it a value",
                    kernel.path, name);
  return value;
}

/// Every override becomes a constant, because SPIR-V from WGSL has no specialization constants.
std::string with_declared_values(const std::string& source, const Kernel& kernel,
                                 std::set<std::string>& declared) {
  const std::regex pattern(
      R"((?:@id\(\s*(\d{1,5})[ui]?\s*\)\s*)?\b(override|const|alias)\s+(\w+)\s*(?::([^=;]+))?(?:=([^;]{1,999}))?;)");
  const std::string code = without_line_comments(source);
  std::string result;
  std::size_t copied = 0;
  auto unknown_ids = kernel.user->constants;
  for (std::sregex_iterator found(code.begin(), code.end(), pattern), end; found != end; ++found) {
    const Declaration each{found->str(1), found->str(2), found->str(3), trimmed(found->str(4)),
                           trimmed(found->str(5))};
    declared.insert(each.name);
    if (!each.id.empty()) unknown_ids.erase(std::stoul(each.id));
    const std::optional<std::string> value = given_value(each, kernel);
    if (!value) continue;
    result += source.substr(copied, found->position() - copied);
    result += fmt::format("{} {}{} = {};", each.keyword == "alias" ? "alias" : "const", each.name,
                          each.type.empty() ? "" : ": " + each.type, replaced(*value, "\n", " "));
    result.append(std::ranges::count(found->str(), '\n'), '\n');
    copied = found->position() + found->length();
  }
  if (!unknown_ids.empty())
    throw CaseError("{} has no override with @id({})", kernel.path, unknown_ids.begin()->first);
  return result + source.substr(copied);
}

}  // namespace

std::string with_macros_in_wgsl(std::string source, const Kernel& kernel) {
  Kernel rest = kernel;
  for (const auto& [name, value] : kernel.macros) {
    const std::string placeholder = "{{" + name + "}}";
    if (source.find(placeholder) != std::string::npos) rest.macros.erase(name);
    source = replaced(source, placeholder, value);
  }
  const std::string code = without_line_comments(source);
  if (std::smatch left; std::regex_search(code, left, std::regex(R"(\{\{(\w+)\}\})"))) {
    throw CaseError("{} has the placeholder {}, and no parameter or macro has that name",
                    kernel.path, left.str());
  }
  std::set<std::string> declared;
  source = with_declared_values(source, rest, declared);
  for (const auto& [name, value] : kernel.macros) {
    if (declared.contains(name) || !std::regex_search(code, std::regex("\\b" + name + "\\b")))
      continue;
    const bool is_type = std::regex_match(value, std::regex(R"([uif](16|32|64)|vec\d.*)"));
    source += fmt::format("\n{} {} = {};", is_type ? "alias" : "const", name, value);
  }
  return source;
}

}  // namespace gpuprim
