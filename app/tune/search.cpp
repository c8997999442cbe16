#include "tune/search.hpp"

#include <limits>

#include "experiment/axes.hpp"

namespace gpuprim {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
/// Of the time, what screening leaves for the finalists.
constexpr double finals_share = 0.25;
constexpr std::uint32_t screening_samples = 5;
/// A candidate this much slower than the best on one input is not tried on the next.
constexpr double hopeless = 1.5;
constexpr double finalist_margin = 1.08;
constexpr double tie_margin = 1.01;

struct Contender {
  Params params;
  /// By input.
  std::vector<Timing> timings;
  bool is_out = false;

  /// The geometric mean of `part` of its timings.
  template <class Part>
  double mean(const Part& part) const {
    if (is_out || timings.empty()) return never;
    std::vector<double> values;
    values.reserve(timings.size());
    for (const Timing& timing : timings) values.push_back(std::invoke(part, timing));
    return geometric_mean(values);
  }
  double time() const { return mean(&Timing::median_us); }
};

class Tournament {
 public:
  Tournament(const TuningClass& tuned, const Search& search, std::vector<Result>& results)
      : tuned_(&tuned),
        search_(&search),
        results_(&results),
        batch_size_(search.target.device.is_software() ? 2 : 16),
        most_finalists_(search.target.device.is_software() ? 3 : 5) {}

  std::optional<Winner> run() {
    const Case& first = tuned_->inputs.front();
    untried_ = candidates_for(first, search_->target, search_->bounds);
    const std::size_t candidates = untried_.size();
    if (const auto pinned = search_->target.pinned(first)) present_ = candidate_of(*pinned, first);
    if (untried_.empty()) {
      measure_to_explain(first);
      return std::nullopt;
    }
    // The present defaults compete too, unless the user's bounds might rule them out.
    const bool is_bounded = std::ranges::any_of(
        present_, [&](const auto& entry) { return search_->bounds.contains(entry.first); });
    present_competes_ = !is_bounded && !present_.empty();
    if (present_competes_ && !has(untried_, present_)) untried_.push_back(present_);

    const double reserve = finals_share * search_->seconds_left();
    while (!untried_.empty() && !stopped_ &&
           (best_time() == never || search_->seconds_left() > reserve)) {
      screen_next_batch();
    }
    const std::size_t tried = screened_.size();
    std::optional<Winner> winner = hold_final();
    if (winner) {
      winner->tried = tried;
      winner->candidates = std::max(candidates, tried + untried_.size());
    }
    return winner;
  }

 private:
  double best_time() const { return screened_.empty() ? never : screened_.front().time(); }

  void measure_to_explain(const Case& subject) {
    Params first_bounds;
    for (const auto& [name, sweep] : search_->bounds) {
      if (!subject.has(name) || subject.is(name, "auto")) first_bounds[name] = sweep.values.front();
    }
    for (const char* any : {"all", "auto"})
      std::erase_if(first_bounds, [&](const auto& entry) { return entry.second == any; });
    measure({with(subject, first_bounds)}, {.depth = Method::Depth::correctness});
  }

  std::vector<Result> measure(const Group& group, Method method) {
    method.require_repeatable = search_->method.require_repeatable;
    method.keep_data_as = case_id(tuned_->common());
    std::vector<Result> results =
        stopped_ ? std::vector<Result>() : search_->measure(group, method);
    stopped_ = results.size() < group.size();
    for (const Result& result : results) {
      const auto [place, is_new] = places_.emplace(result.id, results_->size());
      if (is_new) results_->emplace_back();
      // A later pass must not hide a failure, nor an untimed one a time.
      Result& kept = results_->at(place->second);
      if (is_new || (!is_failure(kept.status) && (result.timing || is_failure(result.status))))
        kept = result;
    }
    return results;
  }

  /// Times the contenders that are still in, interleaved, on each input in turn.
  void time_on_inputs(std::vector<Contender>& contenders, const Method& method,
                      bool drop_hopeless) {
    for (std::size_t input = 0; input < tuned_->inputs.size(); ++input) {
      std::vector<Contender*> running;
      Group group;
      for (Contender& contender : contenders) {
        if (contender.is_out) continue;
        running.push_back(&contender);
        group.push_back(with(tuned_->inputs[input], contender.params));
      }
      const std::vector<Result> results =
          group.empty() ? std::vector<Result>() : measure(group, method);
      for (std::size_t i = 0; i < running.size(); ++i) {
        const std::optional<Timing> timing = stopped_ ? std::nullopt : results[i].timing;
        running[i]->is_out =
            !timing || (drop_hopeless && best_time() != never &&
                        timing->median_us > hopeless * screened_.front().timings[input].median_us);
        if (timing) running[i]->timings.push_back(*timing);
      }
    }
  }

  void screen_next_batch() {
    const Params& centre = best_time() == never ? present_ : screened_.front().params;
    std::ranges::stable_sort(untried_, std::greater{},
                             [&](const Params& params) { return distance(params, centre); });
    std::vector<Contender> batch;
    for (; batch.size() < batch_size_ && !untried_.empty(); untried_.pop_back())
      batch.push_back({untried_.back()});
    time_on_inputs(batch, {.depth = Method::Depth::time, .samples = screening_samples}, true);
    screened_.insert(screened_.end(), batch.begin(), batch.end());
    std::ranges::stable_sort(screened_, {}, &Contender::time);
  }

  bool passes_edge_sizes(const Params& params) {
    Case subject = with(tuned_->common(), params);
    subject.input_hash.clear();
    subject.values.insert({{"distribution", "uniform"}, {"seed", "1"}});
    subject.values["n"] = std::to_string(subject.valid_count());
    return std::ranges::all_of(
        subject.source->edges(subject, search_->target, false).sizes, [&](std::uint64_t size) {
          return std::ranges::none_of(
              measure({resized(subject, size)}, {.depth = Method::Depth::correctness}), is_failure,
              &Result::status);
        });
  }

  /// The next of the screened that are close to the best of them, and right on the edge sizes.
  std::vector<Contender> take_finalists() {
    std::vector<Contender> finalists;
    double limit = never;
    while (best_time() < limit && finalists.size() < most_finalists_ && !stopped_) {
      // With no time left, one that is right will do.
      if (!finalists.empty() && search_->seconds_left() < 0) break;
      const Contender next = screened_.front();
      screened_.erase(screened_.begin());
      if (!passes_edge_sizes(next.params)) continue;
      limit = std::min(limit, finalist_margin * next.time());
      finalists.push_back({next.params});
    }
    return finalists;
  }

  std::optional<Winner> hold_final() {
    for (std::vector<Contender> finalists; !(finalists = take_finalists()).empty();) {
      const std::size_t competing = finalists.size();
      if (!present_.empty() && !has_params(finalists, present_)) finalists.push_back({present_});
      Method method = search_->method;
      method.depth = Method::Depth::time;
      const auto runs = static_cast<double>(finalists.size() * tuned_->inputs.size());
      method.max_time_s = std::clamp(search_->seconds_left() / 2 / runs,
                                     std::min(0.02, method.max_time_s), method.max_time_s);
      time_on_inputs(finalists, method, false);

      const auto present = std::ranges::find(finalists, present_, &Contender::params);
      const double present_time = present == finalists.end() ? never : present->time();
      // A noisy screening may have dropped the present defaults, which the final shows to be best.
      const bool is_reinstated =
          present_competes_ && finalists.size() > competing && present_time != never &&
          std::ranges::min_element(finalists, {}, &Contender::time) == present &&
          passes_edge_sizes(present_);
      if (!is_reinstated) finalists.resize(competing);
      std::ranges::stable_sort(finalists, {}, &Contender::time);
      if (finalists.front().time() != never) return winner_of(finalists, present_time);
    }
    return std::nullopt;
  }

  static bool has_params(const std::vector<Contender>& contenders, const Params& params) {
    return std::ranges::find(contenders, params, &Contender::params) != contenders.end();
  }

  Winner winner_of(const std::vector<Contender>& ranked, double present_time) const {
    const Contender& best = ranked.front();
    Winner winner{.id = case_id(tuned_->common()),
                  .device = search_->target.device.key,
                  .use = best.params,
                  .median_us = best.time()};
    if (present_time != never) winner.speedup = present_time / best.time();
    const double slowest_of_best =
        best.mean([](const Timing& timing) { return timing.ci_us.high; });
    for (auto other = ranked.begin() + 1; other != ranked.end(); ++other) {
      const double fastest = other->mean([](const Timing& timing) { return timing.ci_us.low; });
      if (fastest <= slowest_of_best || other->time() <= tie_margin * best.time())
        winner.ties.push_back(other->params);
    }
    return winner;
  }

  const TuningClass* tuned_;
  const Search* search_;
  std::vector<Result>* results_;
  std::size_t batch_size_;
  std::size_t most_finalists_;
  /// What `auto` chooses now.
  Params present_;
  bool present_competes_ = false;
  std::vector<Params> untried_;
  /// The fastest first.
  std::vector<Contender> screened_;
  std::map<std::string, std::size_t> places_;
  bool stopped_ = false;
};

}  // namespace

std::optional<Winner> tune(const TuningClass& tuned, const Search& search,
                           std::vector<Result>& results) {
  return Tournament(tuned, search, results).run();
}

}  // namespace gpuprim
