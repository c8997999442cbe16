#include "measure/case_run.hpp"

#include "base/stopwatch.hpp"
#include "experiment/axes.hpp"
#include "measure/diagnosis.hpp"
#include "measure/second_input.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr double block_s = 0.005;
constexpr double precision = 0.005;
constexpr std::size_t least_for_precision = 20;
constexpr std::size_t most_samples = 2000;
constexpr std::size_t most_rejected = 100;
constexpr std::string_view rejection_cause =
    "their timestamps were 0, equal, out of order, or too close for the bytes moved";
constexpr std::uint32_t pass_samples = 9;
/// 50 TB/s, several times what any GPU's caches deliver. A shorter time is the timer's fault.
constexpr double most_bytes_per_us = 50e6;

bool is_users(const Plan& plan) {
  return std::ranges::any_of(plan.steps,
                             [](const Step& step) { return step.kernel.user.has_value(); });
}

/// totalOrder takes integer comparisons, but a user's other rules and bins take those of floats.
bool may_compare_as_f32(const Plan& plan, const Case& subject) {
  const bool has_bins = plan.leeway.rounds_bins && subject.primitive->yield == Yield::bins;
  return (subject.type() == ElementType::f32 || subject.type() == ElementType::bf16) &&
         (plan.leeway.floats != FloatRules::total || has_bins);
}

/// A stage takes as long as the medians of its passes add up to.
std::vector<PassTime> stage_times(const Plan& plan, const std::vector<std::vector<double>>& times) {
  std::vector<PassTime> stages;
  for (std::size_t step = 0; step < times.size(); ++step) {
    const std::string& label = plan.steps[step].stage;
    if (label.empty()) continue;
    if (stages.empty() || stages.back().name != label) stages.push_back({label});
    if (!times[step].empty()) stages.back().median_us += median(times[step]);
  }
  return stages;
}

}  // namespace

CaseRun::CaseRun(std::optional<std::size_t> index, const Case& subject, const Method& method)
    : index_(index),
      method_(method),
      result_(result_for(subject)),
      items_(subject.valid_count()),
      rounds_(rounds(subject)) {
  result_.status = Status::pass;
}

void CaseRun::stop(Status status, const std::string& message, std::optional<Mismatch> mismatch) {
  result_.status = status;
  result_.message = message;
  result_.mismatch = std::move(mismatch);
}

void CaseRun::reject(const WrongOutput& wrong, const Device& device) {
  stop(Status::wrong, wrong.what(), wrong.mismatch);
  try {
    if (device.driver.starts_with("llvmpipe") && !plan_.steps.empty() &&
        are_loops_cut(plan_, *pool_, *suspect_)) {
      const std::string cause = "this lavapipe silently ended a thread's loops after 65,535 turns";
      // With so few items, only a loop that never ends takes that many.
      constexpr std::uint64_t few_items = 256;
      if (suspect_->subject().n() < few_items) {
        result_.message += "; " + cause;
      } else {
        stop(Status::skipped, cause + ", so try SwiftShader or a GPU");
      }
    } else if (may_compare_as_f32(plan_, suspect_->subject()) &&
               are_denormals_flushed(*bound_, *suspect_)) {
      stop(Status::skipped,
           "this device compares denormals as zeros unless a shader declares DenormPreserve, and "
           "the "
           "answer is right only without them");
    } else if (is_users(plan_)) {
      result_.message += other_cause(wrong.mismatch);
    }
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception&) {
    return;  // with no evidence, the answer is simply wrong
  }
}

std::string CaseRun::other_cause(const Mismatch& mismatch) {
  if (is_right_without_denormals(mismatch, *suspect_, plan_.leeway)) {
    return "; it would be right if denormals were zeros, and float instructions may flush "
           "denormals "
           "unless the shader declares DenormPreserve";
  }
  if (!is_right_for_a_serial_sum(mismatch, *suspect_, plan_.leeway)) return "";
  run_second(false);  // Its sums are exact, so it throws if an item is lost.
  return "; if the shaders add more items in a row than 'sum_depth' allows for, raise it";
}

void CaseRun::note(const Finding& fault) {
  stop(Status::error, fault.message);
  result_.findings.push_back(fault);
}

void CaseRun::warn(const std::string& warning) {
  if (!has(result_.warnings, warning)) result_.warnings.push_back(warning);
}

void CaseRun::take_plan(Plan plan) {
  plan_ = std::move(plan);
  // `auto` may have fallen back to an algorithm that lacks a parameter that the user gave.
  std::erase_if(result_.params, [](const auto& param) {
    return find_axis(param.first) == nullptr && param.first != "input_hash";
  });
  for (const auto& [name, value] : plan_.params) result_.params[name] = value;
  result_.scratch_bytes = plan_.scratch_bytes();
  for (const Transfer& step : plan_.before) result_.untimed.push_back("before: " + step.name);
  for (const Transfer& step : plan_.after) result_.untimed.push_back("after: " + step.name);
}

void CaseRun::prepare(BufferPool& pool, Dataset& dataset, Dataset* second,
                      std::optional<Region> flush, ClockWatch* clock) {
  clock_ = clock;
  pool_ = &pool;
  suspect_ = &dataset;
  second_dataset_ = second;
  for (const auto& [axis, value] : dataset.workload().resolved_axes()) result_.params[axis] = value;
  bound_ = std::make_unique<BoundPlan>(plan_, pool);
  sampler_ = std::make_unique<Sampler>(*bound_, dataset, flush);
  shortest_us_ = static_cast<double>(sampler_->bytes_moved()) / most_bytes_per_us;
  const bool may_be_unverified =
      method_.is_timed() && plan_.leeway.non_finite == NonFiniteSums::anything;
  if (const auto items = may_be_unverified ? sampler_->unverified_items() : 0; items != 0) {
    warn(
        fmt::format("{} sums are infinite or NaN, which the device need not preserve, so any value "
                    "was accepted there",
                    items));
  }
  if (second == nullptr) return;
  second_ = std::make_unique<Sampler>(*bound_, *second, std::nullopt);
  if (method_.evidence_dir.empty()) return;
  sampler_->save_wrong_outputs_as(method_.evidence_dir + "/actual_");
  second_->save_wrong_outputs_as(method_.evidence_dir + "/second_actual_");
}

void CaseRun::save_driver_notes() const {
  std::string text;
  std::set<Kernel> seen;
  for (const Step& step : plan_.steps) {
    if (!seen.insert(step.kernel).second) continue;
    if (const std::string notes = bound_->backend().driver_notes(step.kernel); !notes.empty())
      text += fmt::format("==== {} ({})\n{}\n", step.name, step.kernel.path, notes);
  }
  if (!text.empty()) replace_file(method_.evidence_dir + "/driver.txt", {text});
}

void CaseRun::keeping_the_clock_up(const std::function<void()>& run) {
  const Stopwatch stopwatch;
  run();
  if (clock_ != nullptr) clock_->recover_after(stopwatch.seconds());
}

void CaseRun::run_second(bool inspected) {
  if (!second_) return;
  try {
    if (inspected) {
      second_->run_inspected();
    } else {
      keeping_the_clock_up([&] { second_->run_timed(); });
    }
  } catch (const WrongOutput& wrong) {
    suspect_ = second_dataset_;
    throw WrongOutput(fmt::format("{}, on {}", wrong.what(), second_input_text(*second_dataset_)),
                      wrong.mismatch);
  }
}

void CaseRun::forget_last_run() {
  const auto persists = [](const Buffer& buffer) { return buffer.role == BufferRole::persistent; };
  if (is_users(plan_) && std::ranges::any_of(plan_.buffers, persists)) run_second(false);
}

void CaseRun::verify_on_host() {
  sampler_->run_inspected(method_.save_dir);
  // At a benchmark's size, a second download would cost more than all the samples.
  run_second(!method_.is_timed());
}

void CaseRun::alternate_inputs() {
  sampler_->run_timed();
  run_second(false);
}

void CaseRun::sample_block() {
  const Stopwatch stopwatch;
  do {
    forget_last_run();
    std::optional<double> time;
    keeping_the_clock_up([&] { time = sampler_->run_timed(); });
    if (time && *time >= shortest_us_) {
      samples_us_.push_back(*time);
    } else {
      ++rejected_;
    }
  } while (stopwatch.seconds() < block_s && !is_spent());
  spent_s_ += stopwatch.seconds();
}

void CaseRun::discard_samples() {
  samples_us_.clear();
  rejected_ = 0;
  spent_s_ = 0;
}

bool CaseRun::is_spent() const {
  const std::size_t taken = samples_us_.size();
  if (!is_running() || rejected_ >= most_rejected + taken) return true;
  if (method_.samples) return taken >= *method_.samples;
  return taken >= most_samples || (taken > 0 && spent_s_ >= method_.max_time_s);
}

bool CaseRun::is_precise() const {
  if (method_.samples || samples_us_.size() < least_for_precision) return false;
  const double middle = median(samples_us_);
  const auto [low, high] = median_interval(samples_us_);
  return std::max(middle - low, high - middle) <= precision * middle;
}

void CaseRun::require_samples() const {
  if (!samples_us_.empty()) return;
  throw CaseError("the output is right, but it has no time: all {} samples were rejected, as {}",
                  rejected_, rejection_cause);
}

void CaseRun::time_passes() {
  if (plan_.steps.empty()) return;
  std::vector<std::vector<double>> times(plan_.steps.size());
  const Stopwatch stopwatch;
  const std::uint32_t samples = std::min(pass_samples, method_.samples.value_or(pass_samples));
  for (std::uint32_t sample = 0; sample < samples; ++sample) {
    forget_last_run();
    std::vector<std::optional<double>> reading;
    keeping_the_clock_up([&] { reading = sampler_->run_timing_each_step(); });
    for (std::size_t step = 0; step < times.size(); ++step) {
      if (const std::optional<double>& time = reading[step]) times[step].push_back(*time);
    }
    if (stopwatch.seconds() > method_.max_time_s / 10) break;
  }
  for (std::size_t step = 0; step < times.size(); ++step) {
    if (times[step].empty()) continue;
    const auto [registers, spills] = bound_->program().occupancy(step);
    passes_.push_back({plan_.steps[step].name, median(times[step]), registers, spills});
  }
  stages_ = stage_times(plan_, times);
}

std::optional<Timing> CaseRun::timing() const {
  if (!is_running() || samples_us_.empty()) return std::nullopt;
  const double middle = median(samples_us_);
  return Timing{.median_us = middle,
                .ci_us = median_interval(samples_us_),
                .samples_us = {samples_us_},
                .items_per_s = static_cast<double>(items_) / middle * 1e6,
                .bytes_per_s = static_cast<double>(sampler_->bytes_moved()) / middle * 1e6,
                .passes = passes_,
                .stages = stages_};
}

Result CaseRun::result() const {
  Result result = result_;
  for (const Sampler* sampler : {sampler_.get(), second_.get()}) {
    if (sampler == nullptr) continue;
    for (const Finding& finding : sampler->warnings()) {
      if (has(result.findings, finding)) continue;
      result.findings.push_back(finding);
      result.warnings.push_back(finding.message);
    }
  }
  if (!is_running()) return result;
  result.timing = timing();
  result.verified_runs = sampler_->runs() + (second_ ? second_->runs() : 0);
  if (rounds_) {
    result.repeatable = sampler_->is_repeatable();
    if (*result.repeatable) result.output_hash = fmt::format("{:016x}", sampler_->checksum());
  }
  if (rejected_ > 0) {
    result.warnings.push_back(
        fmt::format("{} samples were rejected: {}", rejected_, rejection_cause));
  }
  return result;
}

}  // namespace gpuprim
