#include "shaders/other_compilers.hpp"

#include <filesystem>
#include <iomanip>
#include <sstream>

#include "base/errors.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {
namespace {

struct Compiler {
  std::string command;
  /// What to install, in words that can follow "install".
  std::string package;
};

/// glslang's own HLSL front end is not used: it compiles WavePrefixSum as an inclusive sum.
std::optional<Compiler> compiler_for(const std::string& ending, const Params& commands) {
  if (commands.contains(ending)) return Compiler{commands.at(ending), "it"};
  if (ending == ".wgsl")
    return Compiler{"naga {source} {output}", "it with `cargo install naga-cli`"};
  if (ending == ".hlsl") {
    return Compiler{
        "dxc -spirv -fspv-target-env=vulkan1.2 -T cs_6_6 -E {entry} {defines} {includes} "
        "-Fo {output} {source}",
        "the DirectX Shader Compiler, which the Vulkan SDK has"};
  }
  if (ending == ".slang") {
    return Compiler{
        "slangc {source} -target spirv -stage compute -entry {entry} -fvk-use-entrypoint-name "
        "{defines} {includes} -o {output}",
        "Slang, which the Vulkan SDK has"};
  }
  return std::nullopt;
}

std::string ending_of(const Kernel& kernel) {
  return lower_case(std::filesystem::path(kernel.path).extension().string());
}

Names filled_in(const std::string& command, const Kernel& kernel, const Params& files) {
  Names words;
  for (std::string word : words_of_command(command)) {
    if (word == "{defines}") {
      for (const auto& [name, value] : kernel.macros)
        words.push_back(fmt::format("-D{}={}", name, value));
    } else if (word == "{includes}") {
      for (const std::string& folder : kernel.user->include_dirs)
        words.insert(words.end(), {"-I", folder});
    } else {
      word = replaced(word, "{entry}", kernel.user->entry);
      for (const auto& [placeholder, path] : files) word = replaced(word, placeholder, path);
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

Names words_of_command(const std::string& command) {
  std::istringstream stream(command);
  Names words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

bool is_compiled_by_program(const Kernel& kernel, const Params& commands) {
  return kernel.user && compiler_for(ending_of(kernel), commands);
}

std::optional<std::string> compiled_by_program(const Kernel& kernel, const std::string& source,
                                               const Params& commands) {
  const std::string ending = ending_of(kernel);
  const std::optional<Compiler> compiler = compiler_for(ending, commands);
  if (!compiler) return std::nullopt;

  const TemporaryFolder folder;
  const std::string output = folder.file("output.spv");
  // A relative path might start with a dash, and be taken for a flag.
  std::string input = std::filesystem::absolute(kernel.path);
  Kernel compiled = kernel;
  if (is_wgsl(kernel.path) || !kernel.user->preludes.empty() ||
      !kernel.user->replacements.empty()) {
    compiled.user->include_dirs.insert(compiled.user->include_dirs.begin(),
                                       std::filesystem::path(input).parent_path());
    input = folder.file("source" + ending);
    replace_file(input, {is_wgsl(kernel.path) ? with_macros_in_wgsl(source, kernel) : source});
  }
  const Names words =
      filled_in(compiler->command, compiled, {{"{source}", input}, {"{output}", output}});
  const std::optional<ProgramOutcome> outcome = run_program(words);
  if (!outcome) {
    throw CaseError(
        "{} needs {}, which is not on the PATH; install {}, or name another with --compiler",
        kernel.path, words.front(), compiler->package);
  }
  if (outcome->succeeded && std::filesystem::exists(output)) return read_file(output);
  const std::string said = trimmed(replaced(outcome->output, input, kernel.path));
  throw CaseError("{} did not compile {}{}", words.front(), kernel.path,
                  said.empty() ? ", and gave no reason" : replaced(":\n" + said, "\n", "\n  "));
}

Params::value_type parse_compiler(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string command = equals == std::string::npos ? "" : text.substr(equals + 1);
  if (!text.starts_with('.') || command.find("{source}") == std::string::npos ||
      command.find("{output}") == std::string::npos || words_of_command(command).empty()) {
    throw InputError("{} is not like '.wgsl=tint -ep {{entry}} {{source}} -o {{output}}'",
                     in_quotes(text));
  }
  return {lower_case(trimmed(text.substr(0, equals))), command};
}

}  // namespace gpuprim
