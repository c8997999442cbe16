#include "export/folder.hpp"

#include <filesystem>
#include <regex>

#include "base/errors.hpp"
#include "data/npy.hpp"
#include "export/audience.hpp"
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

std::string manifest_name(const Package& package, const Variant& variant) {
  return &variant == &package.main_variant() ? "manifest.json"
                                             : fmt::format("manifest-{}.json", variant.label());
}

/// The manifests of the export that is in the folder, and the SPIR-V and the data that those and
/// its example name.
Names files_of_earlier_export(const fs::path& folder) {
  Names files{folder / "manifest.json"};
  for (const std::string& label : variant_labels()) {
    const std::string path = folder / fmt::format("manifest-{}.json", label);
    if (has_content(path) && is_exported(path)) files.push_back(path);
  }
  Names indexes = files;
  indexes.push_back(folder / "example.c");
  for (const std::string& index : indexes) {
    if (!has_content(index)) continue;
    for (const fs::path name : split(read_file(index), '"')) {
      // The user may have made the manifest name a module of their own.
      const bool is_module = name.extension() == ".spv" &&
                             std::regex_match(name.string(), std::regex(R"(\w+_\d+_\w+\.spv)"));
      if ((is_module || name.extension() == ".npy") && !name.has_parent_path())
        add_distinct(files, folder / name);
    }
  }
  return files;
}

/// Whether the case is made from the file, as from its input or from a shader in SPIR-V.
bool is_source(const std::string& path, const Package& package) {
  return std::ranges::any_of(package.subject.paths,
                             [&](const auto& named) { return is_same_file(path, named.second); }) ||
         std::ranges::any_of(package.modules, [&](const Module& module) {
           return module.kernel.user && is_same_file(path, module.kernel.path);
         });
}

void write_files(const std::string& folder, const Package& package, const std::string& example) {
  // Whatever may be refused comes before the first file is replaced.
  Params texts{{package.name + ".h", header_text(package)}, {"example.c", example}};
  for (const Variant& variant : package.variants)
    texts[manifest_name(package, variant)] = manifest_text(package, variant);
  make_directories(folder);
  for (const Module& module : package.modules) {
    if (module.file.empty()) continue;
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
  const std::optional<std::string> example = example_text(package);
  const Replay replay = example ? Replay{*example} : replay_of(package, example_rounds);
  const Names earlier = files_of_earlier_export(folder);
  Names written;
  for (const Module& module : package.modules) {
    if (!module.file.empty()) written.push_back(fs::path(folder) / module.file);
  }
  for (const Variant& variant : package.variants)
    written.push_back(fs::path(folder) / manifest_name(package, variant));
  for (const auto& entry : replay.data) written.push_back(fs::path(folder) / entry.first);
  for (const std::string& path : written) {
    if (is_source(path, package))
      throw InputError("the export is made from {}, and would replace it; choose another folder",
                       path);
    if (has_content(path) && !has(earlier, path)) refuse_to_replace(path);
  }
  write_with_replay(folder, package, replay);
  for (const std::string& path : earlier) {
    std::error_code missing;
    if (!has(written, path) && !is_source(path, package)) fs::remove(path, missing);
  }
}

void write_with_replay(const std::string& folder, const Package& package, const Replay& replay) {
  write_files(folder, package, replay.text);
  for (const auto& [name, items] : replay.data) write_npy(fs::path(folder) / name, items);
}

}  // namespace gpuprim
