#include "backends/vulkan/compiler.hpp"

#include <filesystem>
#include <functional>
#include <list>
#include <shaderc/shaderc.hpp>

#include "data/embedded.hpp"
#include "data/errors.hpp"
#include "data/text.hpp"
#include "os/files.hpp"

namespace gpuprim::vulkan {
namespace {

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
  // The harness judges the other kernels, so it is never replaced.
  if (const std::string path = kernel_dir + "/" + name;
      !kernel_dir.empty() && !name.starts_with("harness/") && std::filesystem::exists(path)) {
    return {path, read_file(path)};
  }
  const auto text = embedded_file("kernels/" + name);
  if (!text) throw InputError("there is no kernel file {}", name);
  return {name, std::string(*text)};
}

}  // namespace

Spirv compile_kernel(const Kernel& kernel, const std::string& kernel_dir) {
  const std::string replacements = kernel.path.starts_with("harness/") ? "" : kernel_dir;
  const Finder find = [&](const std::string& name, const std::string& /*includer*/) {
    return built_in_source(name, replacements);
  };
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetIncluder(std::make_unique<Includer>(find));
  for (const auto& [name, value] : kernel.macros) options.AddMacroDefinition(name, value);

  const Source source = find(kernel.path, "");
  const auto result = shaderc::Compiler().CompileGlslToSpv(source.text, shaderc_compute_shader,
                                                           source.name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw CaseError("{}", split(result.GetErrorMessage(), '\n').front());
  }
  return {result.begin(), result.end()};
}

}  // namespace gpuprim::vulkan
