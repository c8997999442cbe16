#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "plan/shape.hpp"

namespace gpuprim {

/// What holds for a worker's whole life.
struct Setup {
  std::string device;
  std::string queue = "auto";
  bool require_gpu = false;
  bool validate = false;
  bool sanitize = false;
  std::string profile;
  std::string kernel_dir;
  /// The commands that `--compiler` names, by the ending of a shader's name.
  Params compilers;
};

/// How a worker is started.
struct Launch {
  Setup setup;
  /// Seconds with no sign of progress before a case is given up.
  double timeout_s = 120;
  /// Empty: this program.
  std::string executable;
  /// Added to this process's own.
  Params environment;
};

/// How a group is measured.
struct Method {
  enum class Depth : std::uint8_t {
    /// No times: two inputs alternate, and each run is verified.
    correctness,
    /// The median alone.
    time,
    /// Also the copy ceiling and the time of each pass.
    detail,
    /// The inputs of a timed case, but no times, which in the simulator would mean nothing.
    untimed,
  };

  Depth depth = Depth::detail;
  /// Exactly this many, however long they take.
  std::optional<std::uint32_t> samples;
  double max_time_s = 2;
  /// For the input and the outputs of the first run.
  std::string save_dir;
  /// For the driver's notes on the kernels, and the outputs of a run that is wrong.
  std::string evidence_dir;
  /// Whether to plan for `portable_device`.
  bool portable = false;
  /// For `export`: the `n` that the Plan is made for, where the case has a smaller one, and whether
  /// it runs in place. See measure/adapted_plan.hpp.
  std::optional<std::uint64_t> planned_n;
  bool in_place = false;
  /// The worker keeps inputs and references for as long as groups come with this name.
  std::string keep_data_as;
  /// Off after a crash while compiling, so that the next one can be traced to its case.
  bool compile_ahead = true;
  /// For inputs, references and compiling, where workers share the machine. Unset: all.
  std::optional<std::uint32_t> cores;
  /// A float sum whose bits differ between runs is then wrong.
  bool require_repeatable = false;

  bool is_timed() const { return depth == Depth::time || depth == Depth::detail; }
  Device device_to_plan_for(const Device& own) const {
    return portable ? portable_device(own) : own;
  }
};

}  // namespace gpuprim
