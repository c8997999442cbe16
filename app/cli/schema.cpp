#include "experiment/schema.hpp"

#include "campaign/output.hpp"
#include "cli/commands.hpp"

namespace gpuprim {

ExitCode schema_command(const Options& /*options*/) {
  print(experiment_schema());
  return ExitCode::fine;
}

}  // namespace gpuprim
