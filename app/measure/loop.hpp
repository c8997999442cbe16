#pragma once

#include <functional>
#include <optional>

#include "experiment/selection.hpp"
#include "measure/device_session.hpp"
#include "measure/result.hpp"
#include "measure/settings.hpp"

namespace gpuprim {

/// Cases are named by their place in the group.
struct Observer {
  /// Called at each sign of progress. With no case, kernels are being compiled ahead. The
  /// phase is in words that can follow "no progress".
  std::function<void(std::optional<std::size_t>, std::string_view phase)> working_on;
  std::function<void(std::size_t, const Result&)> finished;
};

/// The one measurement loop. Only DeviceLost gets out; any other failure is a case's Result.
void measure_group(DeviceSession& session, const Group& group, const Method& method,
                   const Observer& observer);

}  // namespace gpuprim
