#include "check/edge_cases.hpp"

#include <span>

#include "base/errors.hpp"
#include "check/edge_inputs.hpp"
#include "check/factors.hpp"
#include "check/pairwise.hpp"
#include "data/generate.hpp"
#include "experiment/axes.hpp"
#include "manifest/manifest.hpp"
#include "os/process.hpp"
#include "planner/planner.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t coverings_when_full = 3;
/// The least that Vulkan promises for a row of a grid.
constexpr std::uint64_t row_limit = 65535;
/// Of a manifest, whose own is unknown.
constexpr std::uint64_t likeliest_tile = 1024;
/// The distributions before `identity` take turns at the edge sizes. `edge_inputs` has the rest.
constexpr auto rotating_distributions = static_cast<std::size_t>(Distribution::identity);

/// Drops the levels that contradict what the user set, and that part of a shape.
Factor within_scope(const Factor& factor, const Case& base, const CheckScope& scope) {
  Factor kept;
  for (Level level : factor) {
    const bool is_shape = level.contains("n");
    const std::size_t overruled = std::erase_if(level, [&](const auto& entry) {
      return scope.fixed.contains(entry.first) && !base.is(entry.first, entry.second);
    });
    if ((overruled == 0 || is_shape) && !has(kept, level)) kept.push_back(level);
  }
  return kept.empty() ? Factor{{}} : kept;
}

std::optional<Case> combined(Case subject, const std::vector<Factor>& factors,
                             const Combination& combination) {
  Params all;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (const auto& [name, value] : factors[i][combination[i]]) {
      if (all.emplace(name, value).first->second != value) return std::nullopt;
    }
  }
  for (const auto& [name, value] : all) {
    if (!value.empty()) subject.values[name] = value;
  }
  return settles(subject) ? std::optional(subject) : std::nullopt;
}

/// Pinned cases among which every pair of levels occurs. A brief covering has only every level,
/// unless the check is a full one or of a manifest.
std::vector<Case> covering(const Case& base, std::vector<Factor> factors, const Target& target,
                           const CheckScope& scope, bool is_brief) {
  const auto cover = is_brief && !scope.full && !uses_manifest(base) ? cover_levels : cover_pairs;
  const std::uint64_t coverings = scope.full && !is_brief ? coverings_when_full : 1;
  std::vector<std::size_t> levels;
  for (Factor& factor : factors) {
    factor = within_scope(factor, base, scope);
    levels.push_back(factor.size());
  }
  const auto pin = [&](const Combination& combination) {
    const auto subject = combined(base, factors, combination);
    return subject ? target.pinned(*subject) : std::nullopt;
  };
  const auto is_allowed = [&](const Combination& combination) {
    return pin(combination).has_value();
  };
  std::vector<Case> cases;
  for (std::uint64_t seed = 0; seed < coverings; ++seed) {
    for (const Combination& combination : cover(levels, is_allowed, seed))
      cases.push_back(*pin(combination));
  }
  return cases;
}

constexpr std::size_t overflowing_turn = 3;

/// Where `varies_count`, the size is the count. Most turns then have spare capacity, and every
/// fourth has a count beyond the capacity.
Case at_size(Case pinned, std::uint64_t size, bool varies_count, std::size_t turn) {
  const bool overflows = turn % 4 == overflowing_turn;
  pinned.values["n"] = std::to_string(varies_count && !overflows ? size + size / 2 + 70 : size);
  if (varies_count) pinned.values["count"] = std::to_string(overflows ? size + 5 : size);
  return pinned;
}

/// Every second case gets the hardest values, and the others take turns at the rest.
Series with_distributions(Series series, const CheckScope& scope, std::size_t turn) {
  if (scope.fixed.contains("distribution")) return series;
  const std::string hardest = primitive_or_chain(series.front().primitive).hardest_distribution;
  for (Case& subject : series) {
    const std::size_t other = turn / 2 % rotating_distributions;
    subject.values["distribution"] = turn++ % 2 == 0 ? hardest : distribution_names.at(other);
  }
  return series;
}

Series series_of(const Case& base, Case pinned, const Target& target, const CheckScope& scope,
                 std::size_t turn) {
  if (interrupted()) throw Interrupted();
  const bool varies_count = pinned.has("count") && !base.has("count");
  if (varies_count) pinned.values["count"] = std::to_string(base.n() * 3 / 4);
  const bool has_fixed_size = scope.fixed.contains("n");
  Series series;
  if (has_fixed_size) {
    series.push_back(pinned);
    if (varies_count) series.push_back(at_size(pinned, base.n(), true, overflowing_turn));
  } else {
    for (const std::uint64_t size : edge_sizes(pinned, target.device, scope.full))
      series.push_back(at_size(pinned, size, varies_count, series.size()));
  }
  return with_distributions(std::move(series), scope, turn);
}

void add_edge_inputs(Series& series, const Case& base, const CheckScope& scope) {
  if (scope.fixed.contains("distribution")) return;
  const Case pinned = series.back();
  const auto is_fixed = [&](const auto& setting) {
    return scope.fixed.contains(setting.first) ||
           (uses_manifest(base) && manifest_of(base).supports.contains(setting.first));
  };
  for (const Params& settings : primitive_or_chain(base.primitive).edge_settings) {
    if (std::ranges::any_of(settings, is_fixed)) continue;
    Case subject = pinned;
    for (const auto& [axis, value] : settings) subject.values[axis] = value;
    if (settles(subject)) series.push_back(subject);
  }
  const bool has_fixed_size = scope.fixed.contains("n");
  const auto size = has_fixed_size ? std::optional(pinned.valid_count()) : std::nullopt;
  for (const EdgeInput& input : edge_inputs(pinned, size)) {
    const bool varies_count = pinned.has("count") && !base.has("count");
    series.push_back(has_fixed_size ? pinned : at_size(pinned, input.size, varies_count, 0));
    series.back().values["distribution"] = input.distribution;
  }
}

/// On a few tiles, it gives each axis of the series the values that are edges there.
void add_edge_values(Series& series, const Case& base, const Target& target,
                     const CheckScope& scope) {
  Case pinned = series.front();
  const std::uint64_t tile = uses_manifest(base) ? likeliest_tile : tile_of(pinned);
  if (!scope.fixed.contains("n"))
    pinned = at_size(pinned, 5 * tile + 3, pinned.has("count") && !base.has("count"), 0);
  for (const Axis& axis : all_axes()) {
    if (axis.values_at_edges == nullptr || !pinned.has_axis(axis.name) ||
        scope.fixed.contains(axis.name) ||
        (uses_manifest(base) && manifest_of(base).supports.contains(axis.name)))
      continue;
    for (const std::string& value : axis.values_at_edges(tile, pinned.valid_count())) {
      Case subject = pinned;
      subject.values[axis.name] = value;
      if (target.pinned(subject)) series.push_back(std::move(subject));
    }
  }
}

bool outgrows_its_algorithm(const Case& pinned) {
  const Primitive primitive = primitive_or_chain(pinned.primitive);
  return std::ranges::any_of(primitive.algorithms, [&](const Algorithm& algorithm) {
    return algorithm.most_items != 0 && pinned.is("algorithm", algorithm.name) &&
           pinned.n() > algorithm.most_items;
  });
}

/// A tiny tile, so that a grid outgrows its row at a size that every device can run.
std::vector<Series> folded_grids(const Case& base, const Target& target, const CheckScope& scope) {
  std::vector<Series> all;
  if (uses_manifest(base) || scope.fixed.contains("n") || scope.fixed.contains("workgroup") ||
      scope.fixed.contains("items"))
    return all;
  const Primitive primitive = primitive_or_chain(base.primitive);
  // Short rows and segments take few passes.
  const bool is_slow = primitive.is_slow_on_software && layout_of(base).empty();
  if (target.device.is_software() && !scope.full && is_slow) return all;
  const std::uint32_t workgroup = std::max(target.device.subgroup.measured, 2U);
  for (const std::string& algorithm : primitive.algorithm_names(base)) {
    if (base.chosen("algorithm").value_or(algorithm) != algorithm) continue;
    Case subject = base;
    subject.values["algorithm"] = algorithm;
    subject.values["workgroup"] = std::to_string(workgroup);
    subject.values["items"] = "1";
    Series series;
    // The second has an odd number of tiles, so that the two rows have a workgroup to spare.
    for (const std::uint64_t full_tiles : {row_limit, row_limit + 1}) {
      Case sized = subject;
      sized.values["n"] = std::to_string(full_tiles * workgroup + 1);
      if (!all.empty()) sized.values.emplace("count", sized.values["n"]);
      if (const auto pinned = target.pinned(sized)) series.push_back(*pinned);
    }
    if (!series.empty()) all.push_back(std::move(series));
  }
  return all;
}

std::vector<Series> rare_paths(std::span<const Params> paths, const Case& base,
                               const Target& target, const CheckScope& scope) {
  std::vector<Series> all;
  if (uses_manifest(base)) return all;
  const auto is_overruled = [&](const auto& setting) {
    return scope.fixed.contains(setting.first) && !base.is(setting.first, setting.second);
  };
  for (const Params& settings : paths) {
    if (std::ranges::any_of(settings, is_overruled)) continue;
    const auto subject = combined(base, {Factor{settings}}, {0});
    const auto pinned = subject ? target.pinned(*subject) : std::nullopt;
    if (!pinned) continue;
    all.push_back(settings.contains("distribution") ? Series{*pinned}
                                                    : series_of(base, *pinned, target, scope, 1));
  }
  return all;
}

/// A count leaves one row spare.
Series on_whole_rows(const Case& pinned, const Axis& axis, bool varies_count) {
  const std::uint64_t length = pinned.number(axis.name);
  Series series;
  for (const std::uint64_t rows : {1, 4, 67}) {
    if (rows * length > largest_whole_rows) break;
    Case& subject = series.emplace_back(pinned);
    subject.values["n"] = std::to_string((rows + (varies_count ? 1 : 0)) * length);
    if (varies_count) subject.values["count"] = std::to_string(rows * length);
  }
  return series;
}

/// Many shaders take whole rows only, which the edge sizes seldom are.
std::vector<Series> whole_rows(const Case& base, const Target& target, const CheckScope& scope) {
  std::vector<Series> all;
  if (!uses_manifest(base) || scope.fixed.contains("n")) return all;
  for (const Axis* axis : primitive_or_chain(base.primitive).axes) {
    if (!axis->divides_items || !(base.has_axis(axis->name) || has(open_variants(base), axis)))
      continue;
    const auto factors = whole_row_factors(base, *axis, scope.fixed.contains(axis->name));
    if (factors.empty()) continue;
    for (const Case& pinned : covering(base, factors, target, scope, true)) {
      const bool varies_count = pinned.has("count") && !base.has("count");
      all.push_back(
          with_distributions(on_whole_rows(pinned, *axis, varies_count), scope, all.size()));
    }
  }
  return all;
}

CheckScope with_what_files_fix(CheckScope scope, const Case& base) {
  if (base.has("input")) {
    scope.fixed.insert({"n", "count", "type", "distribution"});
    for (const Axis& axis : all_axes()) {
      if (axis.limits_items) scope.fixed.insert(axis.name);
    }
  }
  if (uses_manifest(base) && manifest_of(base).supports.contains("n")) scope.fixed.insert("n");
  if (!base.table.hash.empty()) scope.fixed.insert("n");
  return scope;
}

}  // namespace

std::optional<Case> Target::pinned(Case subject) const {
  try {
    for (const auto& [name, value] : plan_case(subject, device, choices).params) {
      if (name == "algorithm" || is_whole_number(value)) subject.values[name] = value;
    }
    return subject;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::vector<Series> series_to_check(const Case& base, const Target& target,
                                    const CheckScope& user_scope) {
  const CheckScope scope = with_what_files_fix(user_scope, base);
  if (base.is("backend", "cub")) return {{base}};
  std::vector<Series> all;
  std::set<std::string> seen;
  std::set<std::string> in_earlier_sets;
  const auto add_set = [&](std::vector<Factor> factors, bool is_brief) {
    const std::vector<Case> cases = covering(base, std::move(factors), target, scope, is_brief);
    for (const Case& pinned : cases) {
      if (in_earlier_sets.contains(case_id(pinned))) continue;
      Series series = series_of(base, pinned, target, scope, 3 * all.size());
      if (!seen.insert(case_id(series.back())).second) continue;
      add_edge_inputs(all.emplace_back(std::move(series)), base, scope);
      add_edge_values(all.back(), base, target, scope);
      std::erase_if(all.back(), outgrows_its_algorithm);
    }
    for (const Case& pinned : cases) in_earlier_sets.insert(case_id(pinned));
  };
  const auto add_rare_paths = [&](std::span<const Params> paths) {
    for (Series& series : rare_paths(paths, base, target, scope)) {
      if (seen.insert(case_id(series.back())).second) all.push_back(std::move(series));
    }
  };
  const Primitive primitive = primitive_or_chain(base.primitive);
  const std::span<const Params> paths = primitive.rare_paths;
  for (std::vector<Factor>& factors : factor_sets(base, target.device, scope.full))
    add_set(std::move(factors), primitive.shares_kernels);
  const bool can_run = !all.empty();
  if (can_run) {
    std::ranges::move(folded_grids(base, target, scope), std::back_inserter(all));
    add_rare_paths(paths.first(primitive.early_rare_paths));
  }
  for (const Axis* variant : open_variants(base)) {
    // The layouts have many kernels, which are slow to compile.
    const bool is_layout = variant->reach == Axis::Reach::layout;
    add_set(variant_factors(base, *variant, target.device, scope.full), is_layout);
    if (!is_layout) continue;
    Case laid_out = base;
    laid_out.values[variant->name] = variant->edge_values.front();
    std::ranges::move(folded_grids(laid_out, target, scope), std::back_inserter(all));
  }
  for (std::vector<Factor>& factors : small_algorithm_factors(base, target.device, scope.full))
    add_set(std::move(factors), true);
  std::ranges::move(whole_rows(base, target, scope), std::back_inserter(all));
  if (can_run) add_rare_paths(paths.subspan(primitive.early_rare_paths));
  if (all.empty()) return {{base}};  // its result says why it cannot run
  return all;
}

std::vector<std::uint64_t> edge_sizes(const Case& pinned, const Device& device, bool full) {
  const std::uint64_t lanes = pinned.number("subgroup");
  const std::uint64_t tile = tile_of(pinned);
  const std::uint64_t largest = (device.is_software() ? 20'000 : 3'000'000) * (full ? 6 : 1);
  // The last has more tiles than one window of the look-back holds.
  std::set<std::uint64_t> sizes{
      0,        1,    2,        lanes - 1,    lanes + 1,
      tile - 1, tile, tile + 1, 3 * tile + 5, std::min((2 * lanes + 5) * tile, largest) + 3};
  if (tile * tile < largest) sizes.insert({tile * tile - 1, tile * tile, tile * tile + 1});
  if (uses_manifest(pinned)) {
    // Its tile may be any size, so it meets the likely ones, and their squares.
    for (const std::uint64_t edge : {64, 256, 1024, 4096, 16384, 65536})
      sizes.insert({edge - 1, edge, edge + 1});
    sizes.insert(300'007);
  }
  if (full) sizes.insert({lanes, 2 * tile, largest / 3, largest});
  return {sizes.begin(), sizes.end()};
}

Names axes_left_open(const Case& subject) {
  Names open;
  if (!uses_manifest(subject)) return open;
  const Manifest manifest = manifest_of(subject);
  for (const Axis* axis : primitive_or_chain(subject.primitive).axes) {
    if (subject.has_axis(axis->name) && !manifest.supports.contains(axis->name) &&
        !subject.is(axis->name, default_value(subject.primitive, axis->name)))
      open.push_back(axis->name);
  }
  return open;
}

Case resized(Case subject, std::uint64_t size) {
  subject.values["n"] = std::to_string(size + subject.n() - subject.valid_count());
  if (subject.has("count")) subject.values["count"] = std::to_string(size);
  return subject;
}

}  // namespace gpuprim
