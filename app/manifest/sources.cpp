#include "manifest/sources.hpp"

#include <filesystem>

#include "manifest/scope.hpp"
#include "os/files.hpp"
#include "shaders/other_compilers.hpp"

namespace gpuprim {
namespace {

namespace fs = std::filesystem;

/// The names that a line may bring a file in by. A directive's may stand in a macro's definition.
Names names_in(std::string line) {
  const bool is_import =
      line.find("import ") != std::string::npos || line.find("__include ") != std::string::npos;
  if (!is_import && line.find('#') == std::string::npos) return {};
  std::ranges::replace_if(line, [](char each) { return each == '<' || each == '>'; }, '"');
  Names names = split(line, '"');
  if (!is_import) return names;
  // Slang finds `import lib.wave_ops;` in lib/wave_ops.slang or lib/wave-ops.slang.
  const std::string statement = split(line, ';').front();
  const std::string module = replaced(split(statement, ' ').back(), "\"", "");
  for (const std::string& path : {module, replaced(module, ".", "/")})
    names.insert(names.end(), {path + ".slang", replaced(path, "_", "-") + ".slang"});
  return names;
}

class SourceSearch {
 public:
  Names files;
  Names include_dirs;

  void add_named_in(const Node& node) {
    for (const std::string& name : split(node.scalar, '"')) add_included(*node.file, name);
    for (const Node& child : node.children) add_named_in(child);
  }

  void add(const std::string& path) {
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) return;
    const auto is_known = [&](const std::string& known) { return is_same_file(known, path); };
    if (std::ranges::any_of(files, is_known)) return;
    files.push_back(path);
    const std::string text = read_file(path);
    if (text.find('\0') != std::string::npos) return;
    for (const std::string& line : split(text, '\n')) {
      for (const std::string& name : names_in(line)) add_included(path, name);
    }
  }

 private:
  /// Compilers differ in the order in which they search, so every match counts.
  void add_included(const std::string& includer, const std::string& name) {
    add(beside(includer, name));
    for (const std::string& folder : include_dirs) add(fs::path(folder) / name);
  }
};

}  // namespace

Names source_files_of(const std::string& manifest, const Params& compilers) {
  const Node root = read_document(manifest);
  SourceSearch search{.files = {manifest}};
  for (const Node* folder : items_at(root, "include"))
    search.include_dirs.push_back(beside(manifest, folder->text()));
  for (const auto& [ending, command] : compilers) {
    for (const std::string& word : words_of_command(command)) {
      const std::string path = word.starts_with("-I") ? word.substr(2) : word;
      std::error_code missing;
      if (fs::is_directory(path, missing)) search.include_dirs.push_back(path);
      search.add(path);
    }
  }
  search.add_named_in(root);
  return search.files;
}

}  // namespace gpuprim
