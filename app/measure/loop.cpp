#include "measure/loop.hpp"

#include "measure/adapted_plan.hpp"
#include "measure/case_run.hpp"
#include "measure/second_input.hpp"
#include "plan/simulated_devices.hpp"
#include "planner/planner.hpp"

namespace gpuprim {
namespace {

/// The cases that are sampled in turn, so that drift cancels between them. A limit lets results
/// arrive while a large group is still running.
constexpr std::size_t batch_size = 16;
constexpr std::uint32_t default_alternations = 1;
/// Two runs of a sum that depends on timing often agree by chance.
constexpr std::uint32_t alternations_for_repeatability = 10;
constexpr int most_restarts = 3;

using Batch = std::vector<CaseRun>;

/// Of a case's ways: any that failed, else the fastest of those that give what `method` asks for.
Result best_way(const std::vector<Result>& ways, const Method& method) {
  Result best = *std::ranges::min_element(ways, {}, [&](const Result& way) {
    return std::tuple(!is_failure(way.status), way.status == Status::skipped,
                      method.require_repeatable && way.repeatable == false,
                      way.timing ? way.timing->median_us : 0);
  });
  if (!best.timing || ways.size() == 1) return best;
  for (const Result& way : ways) {
    if (way.timing) {
      best.timing->ways.push_back({way.param("algorithm"), way.timing->median_us});
    } else {
      best.warnings.push_back(fmt::format("{} might be faster, but was skipped: {}",
                                          way.param("algorithm"), way.message));
    }
  }
  return best;
}

class GroupRun {
 public:
  GroupRun(DeviceSession& session, const Group& group, const Method& method,
           const Observer& observer, bool is_simulated)
      : session_(&session),
        group_(&group),
        method_(&method),
        observer_(&observer),
        device_(is_simulated ? simulated(session.device()) : session.device()) {}

  void run(const std::vector<std::size_t>& indices) {
    // A software device is too slow and too noisy to gain from long batches.
    const std::size_t most = device_.is_software() ? 2 : batch_size;
    for (std::size_t first = 0; first < indices.size(); first += most)
      run_batch(std::span(indices).subspan(first, std::min(most, indices.size() - first)));
  }

 private:
  void run_batch(std::span<const std::size_t> indices) {
    first_in_batch_ = indices.front();
    Batch batch;
    phase_ = "while it was planned";
    for (const std::size_t index : indices) plan(batch, index);
    if (method_->depth == Method::Depth::detail) plan_copy(batch);
    compile_ahead(batch);
    phase_ = "while its shaders were compiled";
    each(batch, [&](CaseRun& run) { prepare(run); });
    if (!method_->evidence_dir.empty()) each(batch, &CaseRun::save_driver_notes);
    phase_ = device_.is_cpu_driver()
                 ? "in its first run, in which a software driver also compiles the shaders"
                 : "in its first run";
    each(batch, &CaseRun::verify_on_host);
    phase_ = "in a later run";
    if (method_->is_timed()) {
      warm_up(batch);
      sample(batch);
      each(batch, &CaseRun::require_samples);
      each(batch, &CaseRun::verify_second_input);
    } else {
      for (auto round = alternations(); round > 0; --round) each(batch, &CaseRun::alternate_inputs);
    }
    if (method_->depth == Method::Depth::detail) {
      each(batch, [](CaseRun& run) {
        if (run.index()) run.time_passes();
      });
    }
    for (const std::size_t index : indices) observer_->finished(index, summarise(batch, index));
  }

  /// Whatever goes wrong in `step` becomes the run's outcome.
  template <class Step>
  void attempt(CaseRun& run, const Step& step) {
    if (!run.is_running()) return;
    current_ = run.index().value_or(first_in_batch_);
    observer_->working_on(current_, phase_);
    try {
      std::invoke(step, run);
    } catch (const DeviceLost&) {
      throw;
    } catch (const Unsupported& reason) {
      run.stop(Status::skipped, reason.what());
    } catch (const std::bad_alloc&) {
      run.stop(Status::skipped, fmt::format("out of host memory: the case's buffers alone need {}",
                                            byte_size_text(run.plan().bytes())));
    } catch (const WrongOutput& wrong) {
      run.reject(wrong, device_);
    } catch (const FaultFound& fault) {
      run.note(fault.finding);
    } catch (const std::exception& error) {
      run.stop(Status::error, error.what());
    }
  }

  template <class Step>
  void each(Batch& batch, const Step& step) {
    for (CaseRun& run : batch) attempt(run, step);
  }

  std::shared_ptr<Dataset> make_dataset(const Case& subject, Turn turn) const {
    observer_->working_on(current_, "while its input was made");
    auto made = session_->dataset(subject, turn, method_->keep_data_as);
    observer_->working_on(current_, phase_);
    return made;
  }

  Dataset& dataset() {
    if (!dataset_) dataset_ = make_dataset(group_->front(), Turn::first);
    return *dataset_;
  }

  Dataset& second_dataset() {
    if (second_dataset_) return *second_dataset_;
    const bool is_trimmed =
        !rounds(group_->front()) && std::ranges::any_of(*group_, [](const Case& subject) {
          return subject.source->domain.keeps_state;
        });
    second_dataset_ = make_dataset(second_case_of(group_->front(), *method_),
                                   is_trimmed ? Turn::second_trimmed : Turn::second);
    return *second_dataset_;
  }

  std::uint32_t alternations() const {
    const bool must_repeat = method_->require_repeatable && rounds(group_->front());
    return method_->samples.value_or(must_repeat ? alternations_for_repeatability
                                                 : default_alternations);
  }

  Target target() const {
    return {method_->device_to_plan_for(session_->device()), session_->choices()};
  }

  std::vector<Plan> plans_for(const Case& subject) {
    Target target = this->target();
    if (subject.is("backend", "cub")) {
      Backend& cub = session_->timed_backend(BackendKind::cub).backend();
      target.device = session_->device();
      target.inputs = [&]() -> const Arrays& { return dataset().workload().last_stage_inputs(); };
      target.dry_run = std::bind_front(&Backend::dry_run, &cub);
    }
    if (!method_->planned_n && !method_->in_place) return subject.source->plans(subject, target);
    const Case planned = with_capacity(subject, method_->planned_n.value_or(subject.n()));
    Plan plan = plan_case(planned, target);
    if (method_->in_place) plan = in_place(std::move(plan), planned, target.device);
    if (planned.n() != subject.n()) plan = fitted_to(std::move(plan), subject, target.device);
    return {plan};
  }

  void plan(Batch& batch, std::size_t index) {
    const Case& subject = group_->at(index);
    std::vector<Plan> plans;
    attempt(batch.emplace_back(index, subject, *method_),
            [&](CaseRun&) { plans = plans_for(subject); });
    for (Plan& way : plans) {
      if (&way != plans.data()) batch.emplace_back(index, subject, *method_);
      batch.back().take_plan(std::move(way));
    }
  }

  void plan_copy(Batch& batch) {
    if (group_->front().valid_count() == 0 || std::ranges::none_of(batch, &CaseRun::is_running))
      return;
    Method brief{.max_time_s = method_->max_time_s / 4};
    if (method_->samples) brief.samples = std::min(*method_->samples, 100U);
    const Case copy = ceiling_of(group_->front());
    attempt(batch.emplace_back(std::nullopt, copy, brief),
            [&](CaseRun& run) { run.take_plan(plans_for(copy).front()); });
  }

  void compile_ahead(const Batch& batch) {
    // A software driver compiles at the first dispatch, whatever is done here.
    if (!method_->compile_ahead || device_.is_software()) return;
    std::vector<Kernel> kernels;
    for (const CaseRun& run : batch) {
      if (backend_of(run) != BackendKind::vulkan) continue;
      for (const Step& step : run.plan().steps) kernels.push_back(step.kernel);
    }
    observer_->working_on(std::nullopt, "while shaders were compiled");
    session_->timed_backend(BackendKind::vulkan).backend().prepare(kernels);
  }

  BackendKind backend_of(const CaseRun& run) const {
    if (device_.is_simulated) return BackendKind::simulator;
    if (run.plan().library_call) return BackendKind::cub;
    return run.plan().is_robust() ? BackendKind::robust_vulkan : BackendKind::vulkan;
  }

  void prepare(CaseRun& run) {
    const BackendKind kind = backend_of(run);
    TimedBackend& timed = session_->timed_backend(kind);
    BufferPool& pool = pools_.try_emplace(kind, timed.backend()).first->second;
    const auto flush = method_->is_timed() ? std::optional(timed.flush()) : std::nullopt;
    ClockWatch* clock = method_->is_timed() ? session_->clock() : nullptr;
    if (!run.index()) {
      if (!copy_dataset_) copy_dataset_.emplace(ceiling_of(group_->front()), dataset());
      run.prepare(pool, *copy_dataset_, nullptr, flush, clock);
      return;
    }
    // CUB keeps nothing between runs, and its call may have the first input's threshold built in.
    const bool needs_second = kind != BackendKind::cub || rounds(group_->front());
    Dataset& first = dataset();
    run.prepare(pool, first, needs_second ? &second_dataset() : nullptr, flush, clock);
  }

  /// Raises the clock, then runs each run for a block whose times do not count.
  void warm_up(Batch& batch) {
    each(batch, [&](CaseRun& run) {
      if (ClockWatch* clock = session_->clock()) clock->warm_up();
      session_->record_empty_region(backend_of(run));
      run.sample_block();
      run.discard_samples();
    });
  }

  void sample(Batch& batch) {
    const auto is_done = [](const CaseRun& each) { return each.is_spent() || each.is_precise(); };
    for (int restarts = 0; !std::ranges::all_of(batch, is_done);) {
      each(batch, [](CaseRun& run) {
        if (!run.is_spent()) run.sample_block();
      });
      ClockWatch* clock = session_->clock();
      if (clock == nullptr || clock->is_steady()) continue;
      if (restarts++ < most_restarts) {
        warm_up(batch);
      } else {
        each(batch, [](CaseRun& run) {
          run.warn("the device's clock did not stay at full speed, so the time may be too long");
        });
      }
    }
  }

  Result summarise(const Batch& batch, std::size_t index) const {
    std::vector<Result> ways;
    for (const CaseRun& run : batch) {
      if (run.index() == index) ways.push_back(run.result());
    }
    Result result = best_way(ways, *method_);
    const CaseRun& copy = batch.back();
    if (!result.timing || copy.index()) return result;
    if (const auto ceiling = copy.timing()) {
      result.timing->copy_ratio = result.timing->bytes_per_s / ceiling->bytes_per_s;
    } else if (!copy.is_running()) {
      result.warnings.push_back("no copy ratio: " + copy.result().message);
    }
    return result;
  }

  DeviceSession* session_;
  const Group* group_;
  const Method* method_;
  const Observer* observer_;
  Device device_;
  /// Takes the blame for a crash in work that the batch shares.
  std::size_t first_in_batch_ = 0;
  std::size_t current_ = 0;
  std::string_view phase_;
  std::shared_ptr<Dataset> dataset_;
  std::shared_ptr<Dataset> second_dataset_;
  std::optional<Dataset> copy_dataset_;
  std::map<BackendKind, BufferPool> pools_;
};

}  // namespace

void measure_group(DeviceSession& session, const Group& group, const Method& method,
                   const Observer& observer) {
  std::vector<std::size_t> on_device;
  std::vector<std::size_t> in_simulator;
  for (std::size_t index = 0; index < group.size(); ++index) {
    const bool is_simulated =
        session.device().is_simulated || group[index].is("backend", "simulator");
    (is_simulated ? in_simulator : on_device).push_back(index);
  }
  GroupRun(session, group, method, observer, false).run(on_device);
  Method untimed = method;
  if (method.is_timed()) untimed.depth = Method::Depth::untimed;
  GroupRun(session, group, untimed, observer, true).run(in_simulator);
}

}  // namespace gpuprim
