#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/finding.hpp"
#include "base/text.hpp"
#include "measure/statistics.hpp"
#include "plan/device.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

enum class Status : std::uint8_t { pass, wrong, error, timeout, skipped };

inline constexpr std::array<std::string_view, 5> status_names{"pass", "wrong", "error", "timeout",
                                                              "skipped"};
constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}
constexpr bool is_failure(Status status) {
  return status != Status::pass && status != Status::skipped;
}

/// In a failure's message, what comes before the command.
inline constexpr std::string_view repeat_lead = "; to repeat it: ";
/// There, what comes before the message of the smallest case that `check` found to fail too.
inline constexpr std::string_view shrink_lead = "; shrunk to ";

/// What the entries of `--expect-fail` that name one case excuse.
struct Excuses {
  /// A status, or the gate's verdict `slower`.
  static constexpr std::array<std::string_view, 4> kind_names{"wrong", "error", "timeout",
                                                              "slower"};

  /// Whether one of the entries has no kind.
  bool is_for_all = false;
  Names kinds;

  bool cover(std::string_view kind) const { return is_for_all || has(kinds, kind); }
  void add(const Excuses& more);
};

struct PassTime {
  std::string name;
  double median_us = 0;
  std::optional<std::uint32_t> registers;
  std::optional<std::uint32_t> spills;
};

struct Timing {
  double median_us = 0;
  Interval ci_us;
  /// One list for each process.
  std::vector<std::vector<double>> samples_us;
  double items_per_s = 0;
  double bytes_per_s = 0;
  std::optional<double> copy_ratio;
  /// CUB's time over this one.
  std::optional<double> cub_ratio;
  /// The name of the way that gave CUB that time.
  std::string cub_way;
  /// Whether the lead over CUB is no more than the two backends' timers differ by around no work.
  bool cub_tie = false;
  /// Of a CUB case: each way that was timed.
  std::vector<PassTime> ways;
  std::vector<PassTime> passes;
  /// Of a chain.
  std::vector<PassTime> stages;

  /// `cub_ratio`, in which a tie counts as 1.
  double lead_over_cub() const { return cub_tie ? 1 : cub_ratio.value_or(1); }
  std::vector<double> process_medians() const;
  std::size_t sample_count() const;
};

struct Mismatch {
  std::string buffer;
  /// Negative in the guard before the buffer.
  std::int64_t index = 0;
  std::string expected;
  std::string actual;
  std::uint64_t differing = 0;
};

struct Result {
  std::string id;
  std::string device;
  std::string primitive;
  Params params;
  /// For the axes that name a file: its canonical path, which is the same however it was typed.
  Params paths;
  Status status = Status::skipped;
  std::string message;
  /// Only ever set for `pass`.
  std::optional<Timing> timing;
  std::optional<Mismatch> mismatch;
  /// Repeats a case that failed.
  std::string command;
  std::optional<std::uint64_t> scratch_bytes;
  /// A manifest's steps that ran outside the timed region.
  Names untimed;
  std::uint64_t verified_runs = 0;
  /// For a float sum: whether every verified run gave the same bits.
  std::optional<bool> repeatable;
  /// A checksum of those bits if they did, so that processes can be compared.
  std::string output_hash;
  Names warnings;
  std::vector<Finding> findings;
  bool validated = false;
  bool sanitized = false;
  /// For a failure, whether it is excused. Otherwise, whether one was expected.
  bool expected_to_fail = false;
  /// Set where only some kinds of failure are excused.
  Names expected_kinds;
  /// Whether `--flaky` names it.
  bool flaky = false;
  /// Its failed tries before the one that counts, each as `STATUS: MESSAGE`.
  Names flakes;
  /// The folder in which `check --save` left a program that repeats this failure.
  std::string reproducer;

  std::string param(const std::string& name) const {
    return params.contains(name) ? params.at(name) : "";
  }
  Excuses excuses() const { return {expected_to_fail && expected_kinds.empty(), expected_kinds}; }
  /// Sets `expected_to_fail` for the present status, and `expected_kinds`.
  void excuse(const Excuses& given);
  bool fails_the_run() const { return is_failure(status) && !expected_to_fail; }
  bool is_expected_failure() const { return is_failure(status) && expected_to_fail; }
  bool is_unexpected_pass() const { return status == Status::pass && expected_to_fail && !flaky; }
  /// Whether it passed only when it was run again.
  bool has_flaked() const { return status == Status::pass && !flakes.empty(); }
};

/// A Result that names the case and has no outcome yet.
Result result_for(const Case& subject);

/// Makes a float sum `wrong`, with no time, if its bits differed between runs.
void fail_unless_repeatable(Result& result);

/// Notes the failed tries in `result`. A case that ever gave a wrong answer loses its time.
void add_flakes(Result& result, const Names& flakes);

/// One case's results from several processes. Any failure stands for them all, and a wrong
/// answer before others.
Result combine_processes(const std::vector<Result>& results);

/// One result for each device and id, in order of first appearance. Throws InputError where they
/// differ in their input or in validation.
std::vector<Result> combine_by_id(std::vector<Result> results);

/// Sets `cub_ratio` wherever CUB passed on the same device, input and cache state.
void add_cub_ratios(std::vector<Result>& results, const std::vector<Device>& devices);

}  // namespace gpuprim
