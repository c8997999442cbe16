#include "shaders/compiler.hpp"

#include <cstring>
#include <filesystem>
#include <functional>
#include <list>
#include <ranges>
#include <shaderc/shaderc.hpp>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "shaders/instructions.hpp"
#include "shaders/module_facts.hpp"
#include "shaders/other_compilers.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t most_source_bytes = 64 << 20;

struct Source {
  std::string name;
  std::string text;
};

/// Finds what a file includes, or throws InputError.
using Finder = std::function<Source(const std::string& name, const std::string& includer)>;

class Includer : public shaderc::CompileOptions::IncluderInterface {
 public:
  explicit Includer(Finder find) : find_(std::move(find)) {}

  shaderc_include_result* GetInclude(const char* name, shaderc_include_type /*type*/,
                                     const char* includer, std::size_t depth) override {
    constexpr std::size_t deepest = 64;
    Source& source = sources_.emplace_back();
    try {
      if (depth > deepest) throw InputError("includes are nested over {} deep", deepest);
      source = find_(name, includer);
    } catch (const InputError& error) {
      source.text = error.what();  // shaderc reads a source with no name as an error message
    }
    return &results_.emplace_back(shaderc_include_result{
        source.name.data(), source.name.size(), source.text.data(), source.text.size(), nullptr});
  }

  void ReleaseInclude(shaderc_include_result* /*result*/) override {}

 private:
  Finder find_;
  std::list<Source> sources_;
  std::list<shaderc_include_result> results_;
};

Source built_in_source(const std::string& name, const std::string& kernel_dir) {
  if (const std::string path = kernel_dir + "/" + name;
      !kernel_dir.empty() && std::filesystem::exists(path)) {
    return {path, read_file(path)};
  }
  const auto text = embedded_file("kernels/" + name);
  if (!text) throw InputError("there is no kernel file {}", name);
  return {name, std::string(*text)};
}

bool is_spirv(const std::string& path) { return lower_case(path).ends_with(".spv"); }

/// Beside the includer first, then in the manifest's folders.
Source user_source(const std::string& name, const std::string& includer, const UserShader& shader) {
  std::string path = beside(includer, name);
  for (const std::string& folder : shader.include_dirs) {
    if (!includer.empty() && !std::filesystem::exists(path)) path = beside(folder + "/", name);
  }
  std::string text = read_file(path, most_source_bytes);
  if (!is_spirv(path)) at_place(path, [&] { require_utf8(text); });
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return {path, text};
}

/// In GLSL nothing may come before #version, so the preludes then follow that line.
std::string completed(std::string text, const Kernel& kernel) {
  const UserShader& shader = *kernel.user;
  if (is_spirv(kernel.path) && !(shader.preludes.empty() && shader.replacements.empty()))
    throw CaseError("{} is compiled, so it takes no 'prelude' or 'replace'", kernel.path);
  const std::size_t version = ("\n" + text).find("\n#version");
  const bool has_version = version != std::string::npos;
  const std::size_t start =
      has_version ? std::min(text.find('\n', version), text.size() - 1) + 1 : 0;
  std::string prelude;
  for (const std::string& file : shader.preludes) {
    if (has_version) prelude += fmt::format("#line 1 \"{}\"\n", file);
    prelude += user_source(file, "", shader).text + '\n';
  }
  if (!prelude.empty() && !is_wgsl(kernel.path)) {
    prelude += fmt::format("#line {} \"{}\"\n", std::ranges::count(text.substr(0, start), '\n') + 1,
                           kernel.path);
  }
  text.insert(start, prelude);
  // Of two placeholders that start alike, the longer comes first.
  for (const auto& [placeholder, value] : std::views::reverse(shader.replacements))
    text = replaced(text, placeholder, value);
  return text;
}

/// SPIRV-Tools refuses a source language that is newer than itself, though it means nothing.
void forget_new_language(Spirv& code) {
  for_each_instruction(code, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::OpSource && !words.empty() && words[0] > spv::SourceLanguageHLSL)
      code[words.data() - code.data()] = spv::SourceLanguageUnknown;
  });
}

Spirv valid_spirv(const Source& source, const Kernel& kernel) {
  constexpr std::uint32_t magic = 0x07230203;
  Spirv code(source.text.size() / 4);
  std::memcpy(code.data(), source.text.data(), 4 * code.size());
  if (source.text.size() % 4 != 0 || code.size() < 5 || code[0] != magic)
    throw CaseError("{} is not SPIR-V", source.name);
  forget_new_language(code);
  require_valid(code, kernel);
  return code;
}

/// With a version that it cannot take, glslang also prints its whole table of built-ins.
std::string errors_in(const std::string& log) {
  Names errors;
  for (const std::string& line : split(log, '\n')) {
    const bool is_about_built_ins = line.find("parse built-ins") != std::string::npos;
    if (is_about_built_ins) break;
    if (line.find(": error: ") != std::string::npos && !line.ends_with("compilation terminated"))
      errors.push_back(line);
  }
  return errors.empty() ? split(log, '\n').front() : join(errors, "\n  ");
}

void require_version(const Source& source) {
  const auto declares_version = [](const std::string& line) {
    return line.find('#') != std::string::npos && line.find("version") != std::string::npos;
  };
  if (std::ranges::none_of(split(source.text, '\n'), declares_version))
    throw CaseError("{} has no #version line; start it with one such as #version 450", source.name);
}

bool is_optimised(const Kernel& kernel, const CompileSettings& settings) {
  const bool is_unrolled =
      kernel.macros.contains("EMULATED") && kernel.macros.at("EMULATED") == "0";
  return settings.optimise && !kernel.user && is_unrolled;
}

}  // namespace

Names kernel_files_in(const std::string& kernel_dir) {
  namespace fs = std::filesystem;
  constexpr int deepest = 3;
  constexpr auto options = fs::directory_options::skip_permission_denied |
                           fs::directory_options::follow_directory_symlink;
  Names files;
  for (fs::recursive_directory_iterator file(kernel_dir, options), end; file != end; ++file) {
    if (file.depth() == deepest) file.disable_recursion_pending();
    if (has(Names{".comp", ".glsl"}, file->path().extension())) files.push_back(file->path());
  }
  return files;
}

Names glslc_flags(const Kernel& kernel, const CompileSettings& settings) {
  Names flags{"--target-env=vulkan1.2", "-fshader-stage=compute"};
  if (is_optimised(kernel, settings)) flags.emplace_back("-O");
  if (settings.debug_info) flags.emplace_back("-g");
  return flags;
}

CompileSettings settings_for(const Device& device, const std::string& kernel_dir,
                             const Params& compilers) {
  return {.kernel_dir = kernel_dir,
          .optimise = !device.is_software(),
          .debug_info = device.is_simulated,
          .compilers = compilers};
}

Spirv compile_kernel(const Kernel& kernel, const CompileSettings& settings) {
  // The harness judges the other kernels, so none of its files is ever replaced.
  const std::string replacements = kernel.path.starts_with("harness/") ? "" : settings.kernel_dir;
  const Finder find = [&](const std::string& name, const std::string& includer) {
    Source found = kernel.user ? user_source(name, includer, *kernel.user)
                               : built_in_source(name, replacements);
    if (kernel.user && includer.empty()) found.text = completed(found.text, kernel);
    if (settings.on_source && !is_spirv(name))
      settings.on_source(kernel.user ? found.name : name, found.text);
    return found;
  };
  const Source source = find(kernel.path, "");
  if (is_spirv(kernel.path)) return valid_spirv(source, kernel);
  if (kernel.user) {
    if (const auto compiled = compiled_by_program(kernel, source.text, settings.compilers))
      return valid_spirv({"the output for " + kernel.path, *compiled}, kernel);
    require_version(source);
  }

  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetIncluder(std::make_unique<Includer>(find));
  for (const auto& [name, value] : kernel.macros) options.AddMacroDefinition(name, value);
  if (is_optimised(kernel, settings))
    options.SetOptimizationLevel(shaderc_optimization_level_performance);
  if (settings.debug_info) options.SetGenerateDebugInfo();
  // While one lives, glslang keeps its table of built-ins, which is slower to make than a kernel.
  static const shaderc::Compiler compiler;
  const auto result =
      compiler.CompileGlslToSpv(source.text, shaderc_compute_shader, source.name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    // It catches its own failures to allocate, and says nothing.
    if (result.GetErrorMessage().empty()) throw std::bad_alloc();
    throw CaseError("{}", errors_in(result.GetErrorMessage()));
  }
  return {result.begin(), result.end()};
}

}  // namespace gpuprim
