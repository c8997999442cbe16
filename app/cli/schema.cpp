#include "experiment/schema.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace gpuprim {

ExitCode schema_command(const Options& /*options*/) {
  print(experiment_schema());
  return ExitCode::fine;
}

}  // namespace gpuprim
