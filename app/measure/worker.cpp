#include "measure/worker.hpp"

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "base/version.hpp"
#include "measure/loop.hpp"
#include "measure/protocol.hpp"
#include "os/process.hpp"

namespace gpuprim {
namespace {

constexpr double heartbeat_s = 0.05;

void measure(DeviceSession& session, const Request& request, const ParentChannel& parent) {
  Reply announced{.kind = Reply::Kind::working};
  Stopwatch since_announced;
  const auto working_on = [&](std::optional<std::size_t> index, std::string_view phase) {
    if (index == announced.index && phase == announced.text &&
        since_announced.seconds() < heartbeat_s)
      return;
    announced.index = index;
    announced.text = phase;
    parent.send(encode(announced));
    since_announced = {};
  };
  const auto finished = [&](std::size_t index, const Result& result) {
    parent.send(encode(Reply{Reply::Kind::result, index, result}));
  };
  with_cores(request.method.cores.value_or(core_count()), [&] {
    measure_group(session, request.group, request.method, {working_on, finished});
  });
}

void serve(const ParentChannel& parent) {
  std::optional<DeviceSession> session;
  KernelSources sources;
  for (std::string line; ParentChannel::receive(line);) {
    const Request request = decode_request(line, sources);
    Reply done{.kind = Reply::Kind::done, .text = tool_version(), .tool = this_tool()};
    if (request.kind == Request::Kind::survey) {
      done.devices = survey_devices(request.setup);
    } else {
      if (!session) session.emplace(open_session(request.setup));
      measure(*session, request, parent);
      done.devices = {session->device()};
    }
    parent.send(encode(done));
  }
}

}  // namespace

int serve_as_worker() {
  const ParentChannel parent;
  const auto give_up = [&](Reply::Kind kind, const std::exception& error) {
    parent.send(encode(Reply{.kind = kind, .text = error.what()}));
    return 1;
  };
  try {
    serve(parent);
    return 0;
  } catch (const InputError& error) {
    return give_up(Reply::Kind::bad_input, error);
  } catch (const NoDevice& error) {
    return give_up(Reply::Kind::no_device, error);
  } catch (const std::bad_alloc&) {
    return give_up(Reply::Kind::fatal, Unsupported("out of host memory"));
  } catch (const std::exception& error) {
    return give_up(Reply::Kind::fatal, error);
  }
}

}  // namespace gpuprim
