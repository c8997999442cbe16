#include "report/spellings.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "os/files.hpp"
#include "primitives/axis.hpp"

namespace gpuprim {
namespace {

Params typed_paths(const Result& result) {
  Params paths;
  for (const auto& [name, value] : result.params) {
    const Axis* axis = find_axis(name);
    if (axis != nullptr && axis->kind == Axis::Kind::path &&
        result.id.find(fmt::format("/{}={}", name, value)) != std::string::npos)
      paths[name] = value;
  }
  return paths;
}

/// The closest form comes first.
Names forms_of(const Result& result, const Params& typed) {
  Names forms(3, result.id);
  for (const auto& [name, path] : typed) {
    const std::string start = fmt::format("/{}=", name);
    const auto part = [&](const std::string& value) { return start + value; };
    forms[1] = replaced(forms[1], part(path), part(std::filesystem::path(path).lexically_normal()));
    // A file from before `paths` was recorded may have been written in this folder.
    forms[2] =
        replaced(forms[2], part(path),
                 part(result.paths.contains(name) ? result.paths.at(name) : canonical_path(path)));
  }
  return forms;
}

}  // namespace

void Spellings::unify(Report& report) {
  std::map<std::string, Spelling> added;
  for (Result& result : report.results) {
    Spelling spelling{result.id, typed_paths(result)};
    if (spelling.paths.empty()) continue;
    const Names forms = forms_of(result, spelling.paths);
    const auto known =
        std::ranges::find_if(forms, [&](const std::string& form) { return known_.contains(form); });
    if (known != forms.end()) spelling = known_.at(*known);
    result.id = spelling.id;
    for (const auto& [name, path] : spelling.paths) result.params[name] = path;
    added[spelling.id] = spelling;
    for (const std::string& form : forms) added.emplace(form, spelling);
  }
  known_.merge(added);
}

}  // namespace gpuprim
