#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/bound_plan.hpp"
#include "measure/dataset.hpp"
#include "measure/inspection.hpp"

namespace gpuprim {

/// Each buffer has its own poison, or copying past the end of one into another would go unseen.
/// Runs, which count from 1, alternate with the complement, so that no right answer can pass for an
/// unwritten one twice.
constexpr std::uint32_t poison_in_run(std::size_t buffer, std::uint64_t run) {
  const std::uint32_t poison = 0xDEADBEEF + static_cast<std::uint32_t>(buffer) * 0x101;
  return run % 2 == 0 ? poison : ~poison;
}

/// Runs a BoundPlan on a Dataset. Every run starts from restored inputs and poisoned buffers, and
/// ends with a comparison of all outputs and guards, which throws WrongOutput rather than give a
/// time.
class Sampler {
 public:
  /// `flush` is read before each run. With none, the caches are left as they are.
  Sampler(const BoundPlan& bound, Dataset& dataset, std::optional<Region> flush);

  /// One untimed run, whose outputs the host compares too, and writes to `save_dir` if there is
  /// one.
  void run_inspected(const std::string& save_dir = {});
  /// Each output of a wrong run then goes to a file whose path starts with `prefix`.
  void save_wrong_outputs_as(const std::string& prefix) { wrong_outputs_prefix_ = prefix; }
  std::optional<double> run_timed();
  std::vector<std::optional<double>> run_timing_each_step();

  std::uint64_t runs() const { return runs_; }
  /// One read of the inputs and one write of the outputs.
  std::uint64_t bytes_moved() const;
  /// The outputs for which any value is right.
  std::uint64_t unverified_items() const;
  /// Of the rounded sums of the first run.
  std::uint64_t checksum() const { return first_checksum_; }
  /// Whether every run since has given the same.
  bool is_repeatable() const { return is_repeatable_; }
  const std::vector<Finding>& warnings() const { return warnings_; }

 private:
  MirroredArray initial_content(std::size_t index) const;
  void add_buffer(std::size_t index);
  void add_untimed_steps();
  /// Returns where the checked part of the buffer ends, in bytes.
  std::uint64_t expect_output(std::size_t index, const MirroredArray& initial);
  void expect_unchanged(std::size_t index, const MirroredArray& initial, std::uint64_t first_byte,
                        std::string_view cause);
  Sample next_sample(bool time_each_step) const;
  Reading run(bool time_each_step);
  Reading verified(Reading reading) const;
  /// In the latest run.
  std::uint32_t poison_of(std::size_t buffer) const;
  void inspect_on_host(const CheckedRange& range) const;
  void save_outputs(const std::string& prefix) const;

  const BoundPlan* bound_;
  Dataset* dataset_;
  const Reference* reference_;
  /// With each buffer's place in the Plan.
  std::vector<std::pair<Region, std::size_t>> poisoned_;
  /// By a buffer's place in the Plan: the poison that it has in every run.
  std::map<std::size_t, std::uint32_t> blanks_;
  std::vector<Copy> restored_;
  std::vector<std::variant<Fill, Copy>> before_;
  std::vector<Copy> after_;
  std::vector<Region> reads_;
  std::vector<Comparison> comparisons_;
  std::vector<CheckedRange> ranges_;
  /// Of each buffer's items.
  std::vector<ElementType> types_;
  /// By whether each step is timed, then by poison.
  std::array<std::array<std::unique_ptr<Recording>, 2>, 2> recordings_;
  std::string wrong_outputs_prefix_;
  std::uint64_t runs_ = 0;
  std::uint64_t first_checksum_ = 0;
  std::vector<Finding> warnings_;
  bool is_repeatable_ = true;
};

}  // namespace gpuprim
