#include "base/errors.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "measure/worker.hpp"

namespace gpuprim {
namespace {

ExitCode failure(ExitCode code, const std::exception& error) {
  log_error(error.what());
  return code;
}

ExitCode run(const Names& arguments) {
  try {
    const std::optional<Options> options = parse_options(arguments);
    return options ? options->command(*options) : ExitCode::fine;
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
