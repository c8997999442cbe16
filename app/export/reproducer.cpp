#include "export/reproducer.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "export/contract.hpp"
#include "export/folder.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "report/causes.hpp"
#include "report/formats.hpp"

namespace gpuprim {
namespace {

namespace fs = std::filesystem;

/// Copies the kernels' sources under `source/`, with the folders that their includes need.
class Sources {
 public:
  explicit Sources(const Package& package) {
    for (const Module& module : package.modules) {
      if (!module.kernel.user) continue;
      for (const auto& source : module.sources) widen_root(absolute(source.first).parent_path());
      for (const std::string& folder : module.kernel.user->include_dirs)
        widen_root(absolute(folder));
    }
  }

  void write(const std::string& folder, const Module& module) const {
    for (const auto& [name, text] : module.sources) {
      const fs::path path = folder / place_of(name, module);
      make_directories(path.parent_path());
      replace_file(path, {text});
    }
  }

  /// A shell command, or for a shader that another program compiled a comment with its macros.
  std::string recipe(const Module& module) const {
    const Kernel& kernel = module.kernel;
    if (module.sources.empty()) return fmt::format("# {} was given as SPIR-V.\n", module.file);
    Names words;
    for (const auto& [name, value] : kernel.macros)
      words.push_back(shell_word(fmt::format("-D{}={}", name, value)));
    const std::string source = shell_word(place_of(kernel.path, module));
    if (module.glslc_flags.empty())
      return fmt::format("# {} is {} with {}\n", module.file, source, join(words, " "));
    for (const std::string& folder : kernel.user ? kernel.user->include_dirs : Names{""})
      words.push_back("-I" + shell_word(place_of(folder, module)));
    return fmt::format("glslc {} {} {} -o {} \"$@\"\n", join(module.glslc_flags, " "),
                       join(words, " "), source, module.file);
  }

 private:
  static fs::path absolute(const std::string& path) {
    return fs::absolute(path).lexically_normal();
  }

  void widen_root(const fs::path& folder) {
    if (root_.empty()) root_ = folder;
    while (*folder.lexically_relative(root_).begin() == "..") root_ = root_.parent_path();
  }

  fs::path place_of(const std::string& name, const Module& module) const {
    return "source" /
           (module.kernel.user ? absolute(name).lexically_relative(root_) : fs::path(name));
  }

  /// The deepest folder that holds all of the user's files.
  fs::path root_;
};

/// Only the variables that drivers and the loader read, since others may hold secrets.
std::string environment_text() {
  std::string text;
  for (const auto& [name, value] :
       variables_starting_with({"VK_", "MESA_", "NIR_", "LP_", "GALLIVM_", "RADV_", "ACO_",
                                "AMDGPU_", "AMD_VULKAN_", "ANV_", "INTEL_DEBUG", "NVK_", "NAK_",
                                "TU_", "IR3_", "PANVK_", "MVK_", "__GL_", "__NV_"}))
    text += fmt::format("{}={}\n", name, shell_word(value));
  return text;
}

std::string readme_text(const std::string& folder, const Package& package, const Result& failure) {
  std::string text = fmt::format(
      "# {} is {}\n\n{}\n\n    {}\n\n{}"
      "This program runs the case, and needs only the Vulkan loader. It exits with 1 on a wrong "
      "item:\n\n"
      "    cc -std=c99 example.c -lvulkan && ./a.out\n\n"
      "To catch a rare race, give it more rounds, as in `./a.out . 1000`. To try a mended kernel, "
      "replace its\n"
      "`.spv` file, or edit `source/` and run `sh compile.sh`. The program reads those files each "
      "time it runs.\n\n",
      implementation_of(failure), failure.status == Status::wrong ? "wrong" : "failing",
      origin_of(package), replaced(bare_message(failure), "\n", "\n    "),
      failure.status != Status::wrong && (!failure.findings.empty() || failure.validated)
          ? "**The program below checks only the outputs, which may well be right.** To see a "
            "finding "
            "of the\nsimulator or the validation layer again, use the gpuprim command further "
            "down.\n\n"
          : "");
  text += fmt::format("With gpuprim, this repeats it:\n\n    {}\n\n| file | content |\n|---|---|\n",
                      failure.command);
  const std::vector<std::pair<std::string, std::string>> files{
      {"`kernels.h`", "The pipelines, the dispatches, their push constants and the barriers."},
      {"`manifest.json`", "The same, for `gpuprim check --kernel`."},
      {"`input*.npy`, `count.npy`", "What the buffers of those names hold before a run."},
      {"`expected_*.npy`",
       "The right outputs. With `highest_*.npy`, each item may lie between the two."},
      {"`actual_*.npy`",
       "The outputs of the wrong run. They are missing if it crashed, or did not fail again."},
      {"`second_*.npy`", "The same for a second input. Runs alternate between the two."},
      {"`results.json`",
       "The device, its driver and limits, the build of gpuprim, and the result."},
      {"`environment.txt`", "The variables that were set for the loader and the driver."},
      {"`driver.txt`", has_content(folder + "/driver.txt")
                           ? "The driver's statistics and assembly for each kernel."
                           : "It is missing, as the driver gave no statistics or assembly."}};
  for (const auto& [name, content] : files) text += fmt::format("| {} | {} |\n", name, content);
  return text;
}

}  // namespace

std::string new_reproducer_folder(const std::string& parent, const Result& failure) {
  const std::string name = identifier_for(fmt::format(
      "{} {} {}", failure.primitive,
      failure.params.contains("algorithm") ? failure.param("algorithm") : "manifest",
      failure.mismatch ? failure.mismatch->buffer : std::string(name_of(failure.status))));
  constexpr std::size_t longest = 100;
  for (int number = 1;; ++number) {
    const fs::path folder = fs::path(parent) / (name.substr(0, longest) +
                                                (number == 1 ? "" : fmt::format("_{}", number)));
    if (fs::create_directory(folder)) return folder;
  }
}

void write_reproducer(const std::string& folder, const Package& package, const Report& report,
                      std::uint32_t rounds) {
  write_with_replay(folder, package, replay_of(package, rounds));
  const Sources sources(package);
  std::string script =
      "# Compiles the kernels as the run did. Arguments go to glslc, such as -O0 or -g.\nset "
      "-e\ncd "
      "\"$(dirname \"$0\")\"\n";
  for (const Module& module : package.modules) {
    sources.write(folder, module);
    script += sources.recipe(module);
  }
  replace_file(folder + "/compile.sh", {script});
  replace_file(folder + "/results.json", {write_json(report)});
  replace_file(folder + "/environment.txt", {environment_text()});
  replace_file(folder + "/README.md", {readme_text(folder, package, report.results.front())});
}

}  // namespace gpuprim
