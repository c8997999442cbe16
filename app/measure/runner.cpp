#include "measure/runner.hpp"

#include "base/errors.hpp"
#include "measure/repeat_command.hpp"
#include "measure/worker.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

/// Opening a device may take longer than a short --timeout allows a case.
constexpr double least_opening_s = 30;

std::unique_ptr<ChildProcess> spawn(const Launch& launch) {
  return std::make_unique<ChildProcess>(
      launch.executable.empty() ? own_executable() : launch.executable, Names{worker_command},
      launch.environment);
}

/// The next reply. A worker that dies gives a fatal one, and one that hangs gives none.
std::optional<Reply> next_reply(ChildProcess& worker, double timeout_s) {
  std::string line;
  switch (worker.receive(line, std::chrono::duration<double>(timeout_s))) {
    case ChildProcess::Event::line:
      return decode_reply(line);
    case ChildProcess::Event::ended:
      return Reply{.kind = Reply::Kind::fatal, .text = "the worker process " + worker.fate()};
    case ChildProcess::Event::interrupted:
      throw Interrupted();
    case ChildProcess::Event::timed_out:
      break;
  }
  return std::nullopt;
}

Reply ask(ChildProcess& worker, const Launch& launch, Request::Kind kind) {
  worker.send(encode(Request{.kind = kind, .setup = launch.setup}));
  const auto reply = next_reply(worker, std::max(launch.timeout_s, least_opening_s));
  if (!reply) throw NoDevice("the driver did not answer while opening the device");
  if (reply->kind == Reply::Kind::done) return *reply;
  if (reply->kind == Reply::Kind::bad_input) throw InputError("{}", reply->text);
  if (reply->kind == Reply::Kind::no_device) throw NoDevice("{}", reply->text);
  throw NoDevice("cannot open the device: {}", reply->text);
}

Result lost(const Case& subject, Status status, const std::string& message) {
  Result result = result_for(subject);
  result.status = status;
  result.message = message;
  return result;
}

bool is_lost(const Result& result) {
  return result.status == Status::error || result.status == Status::timeout;
}

}  // namespace

Runner::Runner(Launch launch) : launch_(std::move(launch)) { start_worker(); }

std::vector<Device> Runner::survey(const Launch& launch) {
  return ask(*spawn(launch), launch, Request::Kind::survey).devices;
}

void Runner::start_worker() {
  auto worker = spawn(launch_);
  const Reply opened = ask(*worker, launch_, Request::Kind::measure);
  if (worker_tool_.version.empty()) {
    device_ = opened.devices.at(0);
    code_files_ = worker->code_files();
  }
  worker_tool_ = opened.tool.value_or(Tool{.version = opened.text});
  worker_ = std::move(worker);
}

std::vector<Result> Runner::measure(const Group& group, Method method,
                                    const Listener& on_finished) {
  Outcomes outcomes(group.size());
  std::optional<std::string> untraced;
  try {
    while (!std::ranges::all_of(outcomes, &std::optional<Result>::has_value)) {
      if (auto loss = measure_unfinished(group, method, outcomes, on_finished)) {
        untraced = std::move(loss);
        method.compile_ahead = false;
      }
    }
  } catch (const Interrupted&) {
    worker_.reset();
  }
  std::vector<Result> results;
  for (std::optional<Result>& outcome : outcomes) {
    if (outcome) results.push_back(std::move(*outcome));
  }
  if (untraced && std::ranges::none_of(results, is_lost)) {
    for (Result& result : results) {
      result.warnings.push_back("a first try ended while kernels were compiled: " + *untraced);
    }
  }
  return results;
}

/// Returns when the cases are done or the worker is gone. One case takes the blame for a lost
/// worker, unless it was compiling for them all: the cause is then returned.
std::optional<std::string> Runner::measure_unfinished(const Group& group, const Method& method,
                                                      Outcomes& outcomes,
                                                      const Listener& on_finished) {
  Request request{.kind = Request::Kind::measure, .setup = launch_.setup, .method = method};
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < group.size(); ++place) {
    if (outcomes[place]) continue;
    places.push_back(place);
    request.group.push_back(group[place]);
  }
  const auto finish = [&](std::size_t index, const Result& result) {
    const Case& subject = request.group.at(index);
    const Result& kept = outcomes[places[index]].emplace(completed(result, subject, method));
    if (on_finished) on_finished(subject, kept);
  };
  try {
    if (!worker_) start_worker();
  } catch (const std::runtime_error& error) {
    finish(0, lost(request.group[0], Status::error, error.what()));
    return std::nullopt;
  }

  worker_->send(encode(request));
  std::optional<std::size_t> busy_with = 0;
  std::string phase;
  std::optional<Reply> reply;
  while ((reply = next_reply(*worker_, launch_.timeout_s))) {
    if (reply->kind == Reply::Kind::done) {
      device_.empty_region_us.merge(reply->devices.at(0).empty_region_us);
      return std::nullopt;
    }
    if (reply->kind == Reply::Kind::working) {
      busy_with = reply->index;
      phase = reply->text;
    } else if (reply->result && reply->index) {
      finish(*reply->index, *reply->result);
      phase.clear();
    } else {
      break;
    }
  }
  worker_.reset();
  const Status status = reply ? Status::error : Status::timeout;
  std::string cause =
      reply ? reply->text
            : trimmed(fmt::format("no progress for {} s {}", launch_.timeout_s, phase));
  if (!busy_with) return cause;
  const Case& subject = request.group[*busy_with];
  const std::optional<Result>& outcome = outcomes[places.at(*busy_with)];
  if (!outcome) {
    finish(*busy_with, lost(subject, status, cause));
  } else if (!is_failure(outcome->status)) {
    // A driver that cannot free a case's objects has failed it, though the answer was right.
    finish(*busy_with, lost(subject, status, "while cleaning up: " + cause));
  }
  return std::nullopt;
}

Result Runner::completed(Result result, const Case& subject, const Method& method) const {
  result.device = device_.key;
  for (const auto& [axis, path] : subject.paths) result.paths[axis] = canonical_path(path);
  result.validated = launch_.setup.validate;
  result.sanitized = launch_.setup.sanitize;
  if (method.require_repeatable) fail_unless_repeatable(result);
  if (device_.subgroup.misreported()) {
    result.warnings.push_back(fmt::format("the device reports subgroups of {} lanes but runs {}",
                                          device_.subgroup.reported, device_.subgroup.measured));
  }
  if (!launch_.setup.kernel_dir.empty()) {
    result.warnings.push_back("built-in kernels were replaced from " + launch_.setup.kernel_dir);
  }
  if (is_failure(result.status)) {
    result.command = repeat_command(subject, result.params, launch_, method);
    result.message.append(repeat_lead).append(result.command);
  }
  return result;
}

}  // namespace gpuprim
