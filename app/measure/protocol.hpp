#pragma once

// The lines of JSON between a run and its worker. `ab` may pair two releases, so members may be
// added but must keep their meaning.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiment/selection.hpp"
#include "experiment/sources.hpp"
#include "measure/result.hpp"
#include "measure/settings.hpp"
#include "measure/tool.hpp"
#include "plan/device.hpp"

namespace gpuprim {

struct Request {
  enum class Kind : std::uint8_t { survey, measure };

  Kind kind{};
  Setup setup;
  Method method;
  /// With none, the worker only opens its device.
  Group group;
};

struct Reply {
  enum class Kind : std::uint8_t {
    /// Ends the replies to a request, and carries `devices`, `tool`, and its version as `text` too.
    done,
    /// Its `text` is the phase.
    working,
    result,
    /// These carry `text`, and end the worker.
    bad_input,
    no_device,
    fatal,
  };

  Kind kind{};
  std::optional<std::size_t> index;
  std::optional<Result> result;
  std::vector<Device> devices;
  std::string text;
  std::optional<Tool> tool;
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& line, KernelSources& sources);
/// A line that is no reply becomes a fatal one.
Reply decode_reply(const std::string& line);

}  // namespace gpuprim
