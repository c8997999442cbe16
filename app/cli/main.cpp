#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "cli/commands.hpp"
#include "measure/worker.hpp"
#include "os/file_claim.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

ExitCode failure(ExitCode code, const std::exception& error) {
  log_error(error.what());
  return code;
}

/// Two runs on one file would each replace the other's journal and results.
ExitCode run_with_outputs_claimed(const Options& options) {
  std::map<std::string, FileClaim> claims;
  for (const std::string& path : options.output_paths) {
    if (!options.dry_run) at_place("-o", [&] { claims.try_emplace(canonical_path(path), path); });
  }
  return options.command(options);
}

ExitCode run(const Names& arguments) {
  try {
    const std::optional<Options> options = parse_options(arguments);
    return options ? run_with_outputs_claimed(*options) : ExitCode::fine;
  } catch (const InputError& error) {
    return failure(ExitCode::bad_input, error);
  } catch (const NoDevice& error) {
    return failure(ExitCode::no_device, error);
  } catch (const Unsupported& error) {
    return failure(ExitCode::no_device, error);
  } catch (const std::bad_alloc&) {
    return failure(ExitCode::no_device, Unsupported("out of host memory"));
  } catch (const Interrupted&) {
    return ExitCode::interrupted;
  } catch (const std::exception& error) {
    return failure(ExitCode::failed, error);
  }
}

}  // namespace
}  // namespace gpuprim

int main(int argc, char** argv) {
  const gpuprim::Names arguments(argv + 1, argv + argc);
  if (arguments == gpuprim::Names{gpuprim::worker_command}) return gpuprim::serve_as_worker();
  return static_cast<int>(gpuprim::run(arguments));
}
