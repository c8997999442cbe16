#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/protocol.hpp"
#include "os/process.hpp"

namespace gpuprim {

/// Measures groups in a worker process, and replaces the worker when it crashes or hangs.
class Runner {
 public:
  /// Hears of a case again if it fails after it had finished.
  using Listener = std::function<void(const Case&, const Result&)>;

  /// Opens the device, or throws NoDevice, InputError or Interrupted.
  explicit Runner(Launch launch);

  const Device& device() const { return device_; }
  const Tool& worker_tool() const { return worker_tool_; }
  /// The worker's executable and libraries, the driver's among them.
  const Names& code_files() const { return code_files_; }

  /// One Result for each case, in order. After an interrupt, only the finished ones.
  std::vector<Result> measure(const Group& group, Method method, const Listener& on_finished = {});

  /// The next group is measured in a fresh process.
  void retire_worker() { worker_.reset(); }

  static std::vector<Device> survey(const Launch& launch);

 private:
  using Outcomes = std::vector<std::optional<Result>>;

  void start_worker();
  std::optional<std::string> measure_unfinished(const Group& group, const Method& method,
                                                Outcomes& outcomes, const Listener& on_finished);
  Result completed(Result result, const Case& subject, const Method& method) const;

  Launch launch_;
  std::unique_ptr<ChildProcess> worker_;
  Device device_;
  Tool worker_tool_;
  Names code_files_;
};

}  // namespace gpuprim
