#include <filesystem>

#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "campaign/output.hpp"
#include "cli/commands.hpp"
#include "experiment/expand.hpp"
#include "manifest/draft.hpp"
#include "os/files.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {

ExitCode init_command(const Options& options) {
  if (options.output_paths.size() > 1) throw InputError("init writes one manifest");
  const std::string path = options.output_paths.empty() ? "" : options.output_paths.front();
  if (std::filesystem::exists(path))
    throw InputError("{} exists, and init replaces no file; remove it or choose another name",
                     path);
  const std::string primitive = find_primitive(options.operands.front()).name;
  DraftRequest request;
  request.subject = expand({.experiments = {{{primitive}}}}).front();
  request.shaders.assign(options.operands.begin() + 1, options.operands.end());
  request.macros = options.macros;
  request.include_dirs = options.include_dirs;
  request.settings.compilers = options.launch.setup.compilers;
  request.folder = (std::filesystem::current_path() / path).parent_path();
  const std::string manifest = draft_manifest(request);
  if (path.empty()) {
    print(manifest);
  } else {
    replace_file(path, {manifest});
    log_note(fmt::format("see to the marked lines of {0}, and then run: gpuprim check --kernel {0}",
                         path));
  }
  return ExitCode::fine;
}

}  // namespace gpuprim
