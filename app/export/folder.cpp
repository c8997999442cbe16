#include "export/folder.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "data/npy.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t example_rounds = 1;

bool is_exported(const std::string& path) {
  constexpr std::size_t head_bytes = 64;
  return read_file(path).substr(0, head_bytes).find(export_mark) != std::string::npos;
}

[[noreturn]] void refuse_to_replace(const std::string& path) {
  throw InputError("{} was not written by an export, and would be replaced; choose another folder",
                   path);
}

void write_files(const std::string& folder, const Package& package, const std::string& example) {
  // Whatever may be refused comes before the first file is replaced.
  const Params texts{{package.name + ".h", header_text(package)},
                     {"manifest.json", manifest_text(package)},
                     {"example.c", example}};
  make_directories(folder);
  for (const Module& module : package.modules) {
    const std::span bytes = std::as_bytes(std::span(module.code));
    replace_file(fs::path(folder) / module.file,
                 {{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  }
  for (const auto& [name, text] : texts) replace_file(fs::path(folder) / name, {text});
}

}  // namespace

void check_export_folder(const std::string& folder, const std::string& name, const Case& subject) {
  fs::path existing = fs::absolute(folder);
  for (std::error_code error; !fs::exists(existing, error);) existing = existing.parent_path();
  if (!fs::is_directory(existing)) throw InputError("{} is not a folder", existing.string());
  require_writable(existing / "example.c");
  if (has_content(folder + "/compile.sh") && has_content(folder + "/environment.txt"))
    throw InputError("{} holds a reproducer, which would be replaced; choose another folder",
                     folder);
  for (const std::string& file :
       {name + ".h", std::string("manifest.json"), std::string("example.c")}) {
    const std::string path = fs::path(folder) / file;
    if (subject.paths.contains("kernel") && is_same_file(path, subject.paths.at("kernel")))
      throw InputError("{} is the manifest that is being exported; choose another folder", path);
    if (has_content(path) && !is_exported(path)) refuse_to_replace(path);
  }
}

void write_export(const std::string& folder, const Package& package) {
  for (const Module& module : package.modules) {
    const std::string path = fs::path(folder) / module.file;
    if (has_content(path) && !has_content(fs::path(folder) / (package.name + ".h")))
      refuse_to_replace(path);
  }
  if (const std::optional<std::string> example = example_text(package)) {
    write_files(folder, package, *example);
    return;
  }
  const Replay replay = replay_of(package, example_rounds);
  const bool is_renewal = has_content(folder + "/second_input.npy");
  for (const auto& entry : replay.data) {
    const std::string path = fs::path(folder) / entry.first;
    const bool is_input = std::ranges::any_of(
        package.subject.paths, [&](const auto& named) { return is_same_file(path, named.second); });
    if (is_input || (has_content(path) && !is_renewal))
      throw InputError("the example's data would replace {}; choose another folder", path);
  }
  write_with_replay(folder, package, replay);
}

void write_with_replay(const std::string& folder, const Package& package, const Replay& replay) {
  write_files(folder, package, replay.text);
  for (const auto& [name, items] : replay.data) write_npy(fs::path(folder) / name, items);
}

}  // namespace gpuprim
