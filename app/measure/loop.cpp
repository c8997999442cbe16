#include "measure/loop.hpp"

#include "backends/cub/cub.hpp"
#include "measure/entrant.hpp"
#include "primitives/planner.hpp"

namespace gpuprim {
namespace {

/// The cases that are sampled in turn, so that drift cancels between them. A limit lets results
/// arrive while a large group is still running.
constexpr std::size_t heat_size = 16;
constexpr std::uint32_t default_alternations = 1;
constexpr int most_restarts = 3;

using Heat = std::vector<Entrant>;

/// A float sum's bounds cannot see a dropped tile, so it also runs where the sum must be exact.
/// An untimed case gets a second input and count in any event, to expose stale state.
std::optional<Case> second_input_of(const Case& subject, const Method& method) {
  if (method.is_timed() && !subject.sums_floats()) return std::nullopt;
  Case second = subject;
  second.values.erase("input");
  second.values["distribution"] = subject.sums_floats() ? "sparse" : "uniform";
  second.values["seed"] = std::to_string((subject.has("seed") ? subject.number("seed") : 0) + 1);
  // The first input's threshold could keep nothing but zeros.
  if (subject.sums_floats() && subject.has("below")) second.values["below"] = "3";
  if (!method.is_timed() && subject.has("count")) {
    second.values["count"] =
        std::to_string((subject.valid_count() + subject.n() / 2 + 1) % (subject.n() + 1));
  }
  return second;
}

Case copy_beside(const Case& subject) {
  return {.primitive = "copy",
          .values = {{"n", std::to_string(subject.valid_count())},
                     {"type", subject.values.at("type")},
                     {"cache", subject.values.at("cache")},
                     {"backend", "vulkan"}}};
}

/// Of a case's forms: any that failed, else the fastest.
Result best_form(const std::vector<Result>& forms) {
  return *std::ranges::min_element(forms, {}, [](const Result& form) {
    return std::tuple(!is_failure(form.status), !form.timing,
                      form.timing ? form.timing->median_us : 0);
  });
}

class GroupRun {
 public:
  GroupRun(Station& station, const Group& group, const Method& method, const Observer& observer)
      : station_(&station), group_(&group), method_(&method), observer_(&observer) {}

  void run_heat(const std::vector<std::size_t>& indices) {
    first_in_heat_ = indices.front();
    Heat heat;
    for (const std::size_t index : indices) plan(heat, index);
    if (method_->depth == Method::Depth::detail) plan_copy(heat);
    compile_ahead(heat);
    each(heat, [&](Entrant& entrant) { prepare(entrant); });
    each(heat, &Entrant::verify_on_host);
    if (method_->is_timed()) {
      warm_up(heat);
      sample(heat);
    } else {
      for (auto round = method_->samples.value_or(default_alternations); round > 0; --round) {
        each(heat, &Entrant::alternate_inputs);
      }
    }
    if (method_->depth == Method::Depth::detail) {
      each(heat, [](Entrant& entrant) {
        if (entrant.index()) entrant.time_passes();
      });
    }
    for (const std::size_t index : indices) observer_->finished(index, summarise(heat, index));
  }

 private:
  /// Whatever goes wrong in `step` becomes the entrant's outcome.
  template <class Step>
  void attempt(Entrant& entrant, const Step& step) {
    if (!entrant.is_running()) return;
    observer_->working_on(entrant.index().value_or(first_in_heat_));
    try {
      std::invoke(step, entrant);
    } catch (const DeviceLost&) {
      throw;
    } catch (const Unsupported& reason) {
      entrant.stop(Status::skipped, reason.what());
    } catch (const std::bad_alloc&) {
      entrant.stop(Status::skipped,
                   fmt::format("out of host memory: the case's buffers alone need {}",
                               byte_size_text(entrant.plan().bytes())));
    } catch (const WrongOutput& wrong) {
      entrant.stop(Status::wrong, wrong.what(), wrong.mismatch);
    } catch (const std::exception& error) {
      entrant.stop(Status::error, error.what());
    }
  }

  template <class Step>
  void each(Heat& heat, const Step& step) {
    for (Entrant& entrant : heat) attempt(entrant, step);
  }

  Dataset& dataset() {
    if (!dataset_) {
      dataset_ = station_->dataset(group_->front(), method_->keep_data_as);
      observer_->working_on(first_in_heat_);
    }
    return *dataset_;
  }

  Dataset* second_dataset() {
    if (const auto second = second_input_of(dataset().subject(), *method_);
        second && !second_dataset_) {
      second_dataset_ = station_->dataset(*second, method_->keep_data_as);
    }
    return second_dataset_.get();
  }

  std::vector<Plan> plans_for(const Case& subject) {
    const Device& device = station_->device();
    if (!subject.is("backend", "cub")) return {plan_case(subject, device, station_->choices())};
    station_->workbench("cub");
    builder_with_ports(subject, device);  // refuses a size before its input is made
    return cub_plans(dataset().subject(), device, dataset().input("input"));
  }

  void plan(Heat& heat, std::size_t index) {
    const Case& subject = group_->at(index);
    std::vector<Plan> plans;
    attempt(heat.emplace_back(index, subject, *method_),
            [&](Entrant&) { plans = plans_for(subject); });
    for (Plan& form : plans) {
      if (&form != plans.data()) heat.emplace_back(index, subject, *method_);
      heat.back().take_plan(std::move(form));
    }
  }

  void plan_copy(Heat& heat) {
    if (group_->front().valid_count() == 0 || std::ranges::none_of(heat, &Entrant::is_running))
      return;
    Method brief{.max_time_s = method_->max_time_s / 4};
    if (method_->samples) brief.samples = std::min(*method_->samples, 100U);
    const Case copy = copy_beside(group_->front());
    attempt(heat.emplace_back(std::nullopt, copy, brief),
            [&](Entrant& entrant) { entrant.take_plan(plans_for(copy).front()); });
  }

  void compile_ahead(const Heat& heat) {
    // A software driver compiles at the first dispatch, whatever is done here.
    if (!method_->compile_ahead || station_->device().is_software()) return;
    std::vector<Kernel> kernels;
    for (const Entrant& entrant : heat) {
      for (const Step& step : entrant.plan().steps) kernels.push_back(step.kernel);
    }
    observer_->working_on(std::nullopt);
    station_->workbench("vulkan").backend().prepare(kernels);
  }

  static std::string backend_of(const Entrant& entrant) {
    return entrant.plan().library_call ? "cub" : "vulkan";
  }

  void prepare(Entrant& entrant) {
    Workbench& workbench = station_->workbench(backend_of(entrant));
    BufferPool& pool = pools_.try_emplace(backend_of(entrant), workbench.backend()).first->second;
    const auto flush = method_->is_timed() ? std::optional(workbench.flush()) : std::nullopt;
    if (entrant.index()) {
      entrant.prepare(pool, dataset(), second_dataset(), flush);
      return;
    }
    if (!copy_dataset_) {
      copy_dataset_ = std::make_unique<Dataset>(dataset().for_copy(copy_beside(group_->front())));
    }
    entrant.prepare(pool, *copy_dataset_, nullptr, flush);
  }

  /// Raises the clock, then runs each entrant for a block whose times do not count.
  void warm_up(Heat& heat) {
    each(heat, [&](Entrant& entrant) {
      if (ClockWatch* clock = station_->clock()) clock->warm_up();
      station_->record_empty_region(backend_of(entrant));
      entrant.sample_block();
      entrant.discard_samples();
    });
  }

  void sample(Heat& heat) {
    const auto is_done = [](const Entrant& each) { return each.is_spent() || each.is_precise(); };
    for (int restarts = 0; !std::ranges::all_of(heat, is_done);) {
      each(heat, [](Entrant& entrant) {
        if (!entrant.is_spent()) entrant.sample_block();
      });
      ClockWatch* clock = station_->clock();
      if (clock == nullptr || clock->is_steady()) continue;
      if (restarts++ < most_restarts) {
        warm_up(heat);
      } else {
        each(heat, [](Entrant& entrant) {
          entrant.warn(
              "the device's clock did not stay at full speed, so the time may be too long");
        });
      }
    }
  }

  Result summarise(const Heat& heat, std::size_t index) const {
    std::vector<Result> forms;
    for (const Entrant& entrant : heat) {
      if (entrant.index() == index) forms.push_back(entrant.result());
    }
    Result result = best_form(forms);
    const Entrant& copy = heat.back();
    if (!result.timing || copy.index()) return result;
    if (const auto ceiling = copy.timing()) {
      result.timing->copy_ratio = result.timing->bytes_per_s / ceiling->bytes_per_s;
    } else if (!copy.is_running()) {
      result.warnings.push_back("no copy ratio: " + copy.result().message);
    }
    return result;
  }

  Station* station_;
  const Group* group_;
  const Method* method_;
  const Observer* observer_;
  /// Takes the blame for a crash in work that the heat shares.
  std::size_t first_in_heat_ = 0;
  std::shared_ptr<Dataset> dataset_;
  std::shared_ptr<Dataset> second_dataset_;
  std::unique_ptr<Dataset> copy_dataset_;
  std::map<std::string, BufferPool> pools_;
};

}  // namespace

void measure_group(Station& station, const Group& group, const Method& method,
                   const Observer& observer) {
  GroupRun run(station, group, method, observer);
  // A software device is too slow and too noisy to gain from long heats.
  const std::size_t most = station.device().is_software() ? 2 : heat_size;
  std::vector<std::size_t> heat;
  for (std::size_t index = 0; index < group.size(); ++index) {
    heat.push_back(index);
    if (heat.size() == most || index + 1 == group.size()) run.run_heat(std::exchange(heat, {}));
  }
}

}  // namespace gpuprim
