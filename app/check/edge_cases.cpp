#include "check/edge_cases.hpp"

#include <limits>

#include "base/errors.hpp"
#include "check/pairwise.hpp"
#include "experiment/axes.hpp"
#include "os/process.hpp"
#include "plan/simulated_devices.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t coverings_when_full = 3;
/// Two factors with more pairs than this would make too many series.
constexpr std::size_t most_pairs = 400;
/// Without `--full`, so many combinations get every large size, and so many more the lesser ones.
constexpr std::size_t at_largest_sizes = 2;
constexpr std::size_t at_lesser_sizes = 8;
constexpr std::uint64_t most_of_lesser_sizes = 1'100'000;
/// Of the many lengths of rows or segments, so many get every kind of input.
constexpr std::size_t thorough_layouts = 4;
/// The brief values get so many combinations with each layout or other variant.
constexpr std::size_t brief_with_variant = 2;
/// The simulator takes seconds for so many items.
constexpr std::uint64_t most_simulated_items = 1 << 17;

CheckScope with_what_files_fix(CheckScope scope, const Case& base) {
  if (base.has("input")) {
    scope.fixed.insert({"n", "count", "type", "distribution"});
    for (const Axis& axis : all_axes()) {
      if (axis.limits_items) scope.fixed.insert(axis.name);
    }
  }
  if (base.source->domain.supports.contains("n") || !base.table.hash.empty())
    scope.fixed.insert("n");
  return scope;
}

/// Finds the combinations of settings for one point on the user's axes, and their series.
class TrialFinder {
 public:
  TrialFinder(const Case& base, const Target& target, const CheckScope& scope)
      : base_(&base),
        domain_(&base.source->domain),
        target_(&target),
        scope_(with_what_files_fix(scope, base)) {}

  Trials find() {
    std::vector<const Axis*> variants{nullptr};
    for (const Axis* axis : base_->primitive->axes) {
      const bool is_open = axis->reach != Axis::Reach::ordinary && !base_->has(axis->name) &&
                           !has(domain_->unknown_axes, axis->name) &&
                           !has(domain_->shadowed_axes, axis->name);
      if (is_open && (axis->reach != Axis::Reach::layout || layout_of(*base_).empty()))
        variants.push_back(axis);
    }
    for (const Axis* variant : variants) {
      if (variant == nullptr || !values_of(*variant).empty()) add_trials(variant);
    }
    for (const Axis* variant : variants) add_brief_trials(variant);
    // Its result says why it cannot run.
    if (trials_.series.empty())
      return {{{scope_.fixed.contains("n") || base_->has("count") ? *base_ : resized(*base_, 64)}}};
    add_large_sizes();
    return std::move(trials_);
  }

  /// A few cases of one combination. Each `turn` takes the next.
  Series find_few(std::size_t turn) {
    FactorSet set = base_->source->factors(*base_, target_->device_for(*base_), false).front();
    std::ranges::move(axis_factors(*base_, nullptr), std::back_inserter(set.factors));
    set.is_brief = true;
    const std::vector<Case> cases = covering(std::move(set));
    if (cases.empty()) return {};
    return SeriesMaker(*base_, cases[turn % cases.size()], *target_, scope_).in_brief();
  }

 private:
  Names values_of(const Axis& axis) const {
    if (domain_->supports.contains(axis.name)) return domain_->supports.at(axis.name);
    const auto& choices = base_->primitive->choices;
    if (choices.contains(axis.name)) return choices.at(axis.name);
    Names values =
        axis.edge_values.empty() && axis.brief_values.empty() ? axis.choices : axis.edge_values;
    for (const std::string& value : base_->source->edge_values(axis)) add_distinct(values, value);
    return values;
  }

  /// Those of an axis that has some, or else its usual ones.
  Names brief_values_of(const Axis& axis) const {
    return axis.brief_values.empty() ? values_of(axis) : axis.brief_values;
  }

  /// The count, the ordinary axes, any that the case's axes unlock, and `variant` if there is one.
  std::vector<Factor> axis_factors(const Case& subject, const Axis* variant,
                                   bool is_brief = false) const {
    std::vector<Factor> factors;
    if (domain_->takes_count) factors.push_back(each_of("count", {"", "1000"}));
    for (const Axis& axis : all_axes()) {
      const bool is_varied =
          axis.reach == Axis::Reach::ordinary
              ? subject.primitive->has_axis(axis.name, subject)
              : (variant != nullptr && variant->name == axis.name) ||
                    (domain_->supports.contains(axis.name) && subject.has_axis(axis.name));
      Names values;
      if (is_varied) {
        values = is_brief ? brief_values_of(axis) : values_of(axis);
      } else if (is_brief && subject.primitive->other_values.contains(axis.name)) {
        values = subject.primitive->other_values.at(axis.name);
      }
      if (!values.empty()) factors.push_back(each_of(axis.name, values));
    }
    return factors;
  }

  bool is_overruled(const Params::value_type& setting) const {
    return scope_.fixed.contains(setting.first) && !base_->is(setting.first, setting.second);
  }

  /// Drops the levels that contradict what the user set, and that part of a shape.
  Factor within_scope(const Factor& factor) const {
    Factor kept;
    for (Level level : factor) {
      const bool is_shape = level.contains("n");
      const std::size_t overruled =
          std::erase_if(level, [&](const auto& each) { return is_overruled(each); });
      if ((overruled == 0 || is_shape) && !has(kept, level)) kept.push_back(level);
    }
    return kept.empty() ? Factor{{}} : kept;
  }

  /// Nothing if the levels contradict each other. Throws Unsupported if the device cannot run them.
  std::optional<Case> pinned(Case subject, const std::vector<Level>& levels) const {
    if (interrupted()) throw Interrupted();
    Params all;
    for (const Level& level : levels) {
      for (const auto& [name, value] : level) {
        if (all.emplace(name, value).first->second != value) return std::nullopt;
      }
    }
    for (const auto& [name, value] : all) {
      if (!value.empty()) subject.values[name] = value;
    }
    if (all.contains("count") && !all.at("count").empty() && scope_.fixed.contains("n"))
      subject.values["count"] = std::to_string(subject.n());
    if (!settles(subject)) return std::nullopt;
    if (!scope_.fixed.contains("n"))
      subject = subject.source->fitted(subject, *target_).value_or(subject);
    return target_->pin(subject);
  }

  /// Pinned cases among which every pair of levels occurs, or in a brief set every level.
  std::vector<Case> covering(FactorSet set) {
    std::vector<std::size_t> sizes;
    sizes.reserve(set.factors.size());
    for (Factor& factor : set.factors) sizes.push_back((factor = within_scope(factor)).size());
    std::vector<std::size_t> largest = sizes;
    largest.push_back(1);
    std::ranges::sort(largest, std::greater{});
    const bool is_too_wide = largest[0] * largest[1] > most_pairs;
    if (is_too_wide)
      leave_out(
          "most pairs of values, which are too many; each value occurs, and --param narrows them");
    const auto cover = is_too_wide || (set.is_brief && !scope_.full) ? cover_levels : cover_pairs;

    std::vector<Case> cases;
    std::map<Level, std::string> obstacles;
    std::set<Level> covered;
    const auto try_to_add = [&](const Combination& combination) {
      std::vector<Level> levels(sizes.size());
      for (std::size_t i = 0; i < sizes.size(); ++i) levels[i] = set.factors[i][combination[i]];
      try {
        const std::optional<Case> subject = pinned(*base_, levels);
        if (!subject) return false;
        cases.push_back(*subject);
        covered.insert(levels.begin(), levels.end());
        return true;
      } catch (const Unsupported& reason) {
        for (const Level& level : levels) obstacles.emplace(level, reason.what());
        return false;
      }
    };
    for (std::uint64_t seed = 0; seed < (scope_.full && !set.is_brief ? coverings_when_full : 1);
         ++seed)
      cover(sizes, try_to_add, seed);
    for (const auto& [level, reason] : obstacles) {
      if (!cases.empty() && !covered.contains(level) && level.size() == 1 && !level.contains("n"))
        leave_out(fmt::format("{}={}: {}", level.begin()->first, level.begin()->second, reason));
    }
    return cases;
  }

  void leave_out(const std::string& what) {
    add_distinct(trials_.left_out, fmt::format("{}: {}", base_->primitive->name, what));
  }

  void add_series(Series series) {
    if (!series.empty()) trials_.series.push_back(std::move(series));
  }

  void add_trials(const Axis* variant) {
    Case subject = *base_;
    if (variant != nullptr) subject.values[variant->name] = values_of(*variant).front();
    const std::size_t earlier = makers_.size();
    const bool is_layout = variant != nullptr && variant->reach == Axis::Reach::layout;
    for (FactorSet set :
         subject.source->factors(subject, target_->device_for(subject), scope_.full)) {
      std::ranges::move(axis_factors(subject, variant), std::back_inserter(set.factors));
      // The layouts have many kernels, which are slow to compile.
      set.is_brief = set.is_brief || is_layout;
      for (const Case& each : covering(std::move(set))) {
        if (!seen_.insert(case_id(each)).second) continue;
        const bool is_brief =
            is_layout && !scope_.full && makers_.size() >= earlier + thorough_layouts;
        add_series(makers_.emplace_back(*base_, each, *target_, scope_).with_edge_inputs(is_brief));
        combinations_.push_back(each.values);
      }
    }
    if (makers_.size() > earlier && (variant == nullptr || is_layout)) add_rare_paths(subject);
  }

  /// Covers the axes' brief values, for kernels that take all.
  void add_brief_trials(const Axis* variant) {
    const bool is_only_brief = variant != nullptr && values_of(*variant).empty();
    if (!domain_->primitive.empty() || (scope_.fixed.contains("type") && !is_only_brief)) return;
    Case subject = *base_;
    if (variant != nullptr) subject.values[variant->name] = brief_values_of(*variant).front();
    std::vector<FactorSet> sets =
        subject.source->factors(subject, target_->device_for(subject), scope_.full);
    if (sets.empty()) return;
    FactorSet set{sets.front().factors, variant != nullptr || !scope_.full};
    std::ranges::move(axis_factors(subject, variant, true), std::back_inserter(set.factors));
    if (is_only_brief) {
      for (Factor& factor : set.factors) {
        std::erase_if(factor, [&](const Level& level) { return drops(*variant, level); });
      }
    }
    const std::vector<std::string> left_out = trials_.left_out;
    std::vector<Case> cases = covering(std::move(set));
    trials_.left_out = left_out;  // The usual values have shown what the device lacks.
    if (variant != nullptr && !scope_.full)
      cases.resize(std::min(cases.size(), brief_with_variant * (is_only_brief ? 2 : 1)));
    for (const Case& each : cases) {
      if (!seen_.insert(case_id(each)).second) continue;
      const SeriesMaker maker(*base_, each, *target_, scope_);
      add_series(scope_.full ? maker.with_edge_inputs(true) : maker.at_edge_sizes());
    }
  }

  /// Whether the variant means nothing under this level.
  bool drops(const Axis& variant, const Level& level) const {
    Case subject = *base_;
    for (const auto& [name, value] : level) {
      if (!value.empty()) subject.values[name] = value;
    }
    return variant.implied_value != nullptr && variant.implied_value(subject).empty();
  }

  void add_rare_paths(const Case& subject) {
    for (const Params& settings :
         subject.source->rare_paths(subject, target_->device_for(subject), scope_.full)) {
      if (std::ranges::any_of(settings, [&](const auto& each) { return is_overruled(each); }))
        continue;
      try {
        const std::optional<Case> path = pinned(subject, {settings});
        if (!path) continue;
        add_series(settings.contains("distribution")
                       ? Series{*path}
                       : SeriesMaker(*base_, *path, *target_, scope_).at_edge_sizes());
      } catch (const Unsupported&) {
        continue;  // the device lacks that path
      }
    }
  }

  /// They go to the combinations that bring the most values which no earlier one had there.
  void add_large_sizes() {
    if (target_->device_for(*base_).is_simulated && !scope_.full) {
      if (!scope_.fixed.contains("n"))
        leave_out("large sizes, which are slow in the simulator; --full runs them");
      return;
    }
    std::set<Params::value_type> tried;
    const auto novelty = [&](const Params& values) {
      return std::ranges::count_if(values, [&](const auto& each) { return !tried.contains(each); });
    };
    std::size_t with_all = 0;
    std::size_t with_large = 0;
    for (std::size_t rank = 0; rank < makers_.size(); ++rank) {
      const auto next = std::ranges::max_element(combinations_, {}, [&](const Params& values) {
        return values.empty() ? -1 : novelty(values);
      });
      const SeriesMaker& maker = makers_[next - combinations_.begin()];
      tried.merge(std::set(next->begin(), next->end()));
      next->clear();
      if (rank == 0 && !maker.edges().limit.empty() && !scope_.fixed.contains("n"))
        leave_out(maker.edges().limit);
      if (maker.edges().large_sizes.empty() || scope_.fixed.contains("n")) continue;
      if (scope_.full || ++with_large <= at_largest_sizes) {
        add_series(maker.at_large_sizes(std::numeric_limits<std::uint64_t>::max(), true));
        ++with_all;
      } else if (with_large <= at_largest_sizes + at_lesser_sizes) {
        add_series(maker.at_large_sizes(most_of_lesser_sizes, false));
      }
    }
    if (with_large > with_all) {
      leave_out(fmt::format(
          "the largest sizes, in all but {} of {} combinations; --full runs them in all", with_all,
          with_large));
    }
  }

  const Case* base_;
  const Domain* domain_;
  const Target* target_;
  CheckScope scope_;
  Trials trials_;
  std::set<std::string> seen_;
  /// One of each for every combination.
  std::vector<SeriesMaker> makers_;
  std::vector<Params> combinations_;
};

/// A driver shows only the faults that happen to bite on it, and only at its own subgroup sizes.
void add_simulated(Trials& trials, const Case& base, const Target& target, CheckScope scope) {
  if (scope.fixed.contains("backend")) return;
  scope.fixed.insert("subgroup");
  std::size_t turn = 0;
  for (const std::uint32_t size : base.source->sizes_to_simulate()) {
    const std::string lanes = std::to_string(size);
    if (base.chosen("subgroup").value_or(lanes) != lanes) continue;
    Case subject = base;
    subject.values["backend"] = "simulator";
    subject.values["subgroup"] = lanes;
    Series series = TrialFinder(subject, target, scope).find_few(turn++);
    if (std::erase_if(series, [](const Case& each) { return each.n() > most_simulated_items; }) !=
        0) {
      add_distinct(
          trials.left_out,
          fmt::format("{}: simulated cases of over {} items; --backend simulator runs them",
                      base.primitive->name, most_simulated_items));
    }
    if (!series.empty()) trials.series.push_back(std::move(series));
  }
}

}  // namespace

Trials trials_for(const Case& base, const Target& target, const CheckScope& scope) {
  Trials trials = TrialFinder(base, target, scope).find();
  add_simulated(trials, base, target, scope);
  return trials;
}

Names axes_left_open(const Case& subject) {
  Names open = subject.source->domain.open_axes;
  std::erase_if(open, [&](const std::string& axis) {
    return !subject.has_axis(axis) || subject.is(axis, subject.primitive->default_value(axis));
  });
  const bool takes_every_size =
      subject.source->sizes_to_simulate().size() == simulated_sizes.size();
  if (takes_every_size && subject.is("backend", "simulator")) open.emplace_back("subgroup");
  return open;
}

Case resized(Case subject, std::uint64_t size) {
  subject.values["n"] = std::to_string(size + subject.n() - subject.valid_count());
  if (subject.has("count")) subject.values["count"] = std::to_string(size);
  return subject;
}

}  // namespace gpuprim
