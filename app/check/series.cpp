#include "check/series.hpp"

#include "base/errors.hpp"
#include "data/input_file.hpp"
#include "experiment/axes.hpp"
#include "os/process.hpp"

namespace gpuprim {
namespace {

/// The distributions before `identity` take turns at the edge sizes.
constexpr auto rotating_distributions = static_cast<std::size_t>(Distribution::identity);

/// An odd size, whose last item lies in a partial tile whatever the tile is.
std::uint64_t past(std::uint64_t border) { return (border + border / 4 + 2) | 1; }

/// Where the combination starts among the distributions.
std::size_t first_turn(const Case& pinned) {
  const std::string hash = content_hash(case_id(pinned));
  return std::stoull(hash.substr(hash.size() - 4), nullptr, 16);
}

}  // namespace

SeriesMaker::SeriesMaker(const Case& base, Case pinned, const Target& target,
                         const CheckScope& scope)
    : pinned_(std::move(pinned)),
      target_(&target),
      scope_(&scope),
      varies_count_(pinned_.has("count") && !base.has("count")),
      has_fixed_size_(scope.fixed.contains("n")) {
  if (interrupted()) throw Interrupted();
  if (varies_count_ && has_fixed_size_) pinned_.values["count"] = std::to_string(base.n() * 3 / 4);
  edges_ = pinned_.source->edges(pinned_, target, scope.full);
}

Case SeriesMaker::sized(std::uint64_t size, Capacity capacity) const {
  constexpr std::uint64_t most_spare = 1 << 16;
  Case subject = pinned_;
  if (varies_count_ && capacity == Capacity::exceeded) {
    subject.values["n"] = std::to_string(size);
    subject.values["count"] = std::to_string(size + 5);
  } else if (!has_fixed_size_) {
    subject.values["n"] =
        std::to_string(varies_count_ ? size + std::min(size / 2, most_spare) + 70 : size);
    if (varies_count_) subject.values["count"] = std::to_string(size);
  }
  return subject;
}

void SeriesMaker::add(Series& series, Case subject, const Params& settings) const {
  for (const auto& [axis, value] : settings) {
    if (!scope_->fixed.contains(axis)) subject.values[axis] = value;
  }
  if (!settles(subject)) return;
  std::optional<Case> fitted = subject.source->fitted(subject, *target_);
  if (has_fixed_size_ && (!fitted || fitted->n() != subject.n())) return;
  const auto is_same = [&](const Case& other) { return other.values == fitted->values; };
  if (fitted && std::ranges::none_of(series, is_same)) series.push_back(std::move(*fitted));
}

Series SeriesMaker::at_edge_sizes() const {
  Series series;
  std::size_t turn = first_turn(pinned_);
  // Every second case gets the hardest values, and the others take turns at the rest.
  const auto add_next = [&](const Case& subject) {
    const std::string_view other = distribution_names.at(turn / 2 % rotating_distributions);
    add(series, subject,
        {{"distribution", turn++ % 2 == 0 ? pinned_.primitive->scrutiny.hardest_distribution
                                          : std::string(other)}});
  };
  if (has_fixed_size_) {
    add_next(pinned_);
    if (varies_count_) add_next(sized(pinned_.n(), Capacity::exceeded));
    return series;
  }
  std::size_t index = 0;
  for (const std::uint64_t size : edges_.sizes)
    add_next(sized(size, ++index % 4 == 0 ? Capacity::exceeded : Capacity::spare));
  return series;
}

std::vector<Params> SeriesMaker::inputs(bool all) const {
  if (scope_->fixed.contains("distribution")) return {{}};
  Names names{"identity", "ties", "neighbours", "lone:0", "lone"};
  if (is_float(pinned_.type())) names.insert(names.end(), {"denormals", "one-infinity", "one-nan"});
  // A sum of the highest floats has no right answer.
  if (!rounds(pinned_) || !pinned_.source->domain.item_range.empty()) names.emplace_back("highest");
  if (all) {
    names.insert(names.end(), {"cancelling", "strided"});
    names.insert(names.end(), distribution_names.begin(),
                 distribution_names.begin() + rotating_distributions);
  }
  std::vector<Params> settings = each_of("distribution", names);
  const auto is_fixed = [&](const auto& setting) {
    return scope_->fixed.contains(setting.first) ||
           pinned_.source->domain.supports.contains(setting.first);
  };
  for (const Params& more : pinned_.primitive->scrutiny.edge_settings) {
    if (std::ranges::none_of(more, is_fixed)) settings.push_back(more);
  }
  return settings;
}

/// One deciding item on each side of each border.
void SeriesMaker::add_lone_items(Series& series, const std::set<std::uint64_t>& borders) const {
  if (scope_->fixed.contains("distribution")) return;
  for (const std::uint64_t border : borders) {
    const Case subject = sized(past(border));
    for (const std::uint64_t index : {border - 1, border}) {
      if (index != 0 && index + 1 < subject.valid_count())
        add(series, subject, {{"distribution", fmt::format("lone:{}", index)}});
    }
    // A grid that is rounded down drops the last item of a tile that has only one.
    add(series, sized(border + 1), {{"distribution", "lone"}});
  }
}

void SeriesMaker::add_edge_values(Series& series) const {
  const Case subject = sized(5 * edges_.tile + 3);
  for (const Axis& axis : all_axes()) {
    if (axis.values_at_edges == nullptr || !subject.has_axis(axis.name) ||
        scope_->fixed.contains(axis.name) || subject.source->domain.supports.contains(axis.name))
      continue;
    for (const std::string& value : axis.values_at_edges(edges_.tile, subject.valid_count())) {
      Series own;
      add(own, subject,
          {{axis.name, value}, {"distribution", pinned_.primitive->scrutiny.hardest_distribution}});
      if (!own.empty() && target_->pinned(own.front())) series.push_back(own.front());
    }
  }
}

Series SeriesMaker::with_edge_inputs(bool is_brief) const {
  Series series = at_edge_sizes();
  const bool tries_all = !is_brief && !edges_.sizes_for_every_input.empty();
  for (const std::uint64_t size :
       tries_all ? edges_.sizes_for_every_input : std::set{past(edges_.tile)}) {
    for (const Params& input : inputs(tries_all)) add(series, sized(size), input);
  }
  add_lone_items(series, is_brief ? std::set{edges_.tile} : edges_.borders);
  add_edge_values(series);
  return series;
}

Series SeriesMaker::in_brief() const {
  Series series;
  const std::string& hardest = pinned_.primitive->scrutiny.hardest_distribution;
  add(series, sized(37), {{"distribution", hardest}});
  add(series, sized(past(edges_.tile)), {{"distribution", "few-unique"}});
  add(series, sized(std::max<std::uint64_t>(3 * edges_.tile + 5, 4099)),
      {{"distribution", hardest}});
  return series;
}

Series SeriesMaker::at_large_sizes(std::uint64_t most, bool is_thorough) const {
  Series series;
  const std::set sizes(edges_.large_sizes.begin(), edges_.large_sizes.upper_bound(most));
  if (has_fixed_size_ || sizes.empty()) return series;
  // These show how fast the time grows, before a case could take too long.
  for (const std::uint64_t size : {4099, 16411, 65539}) add(series, sized(size));
  // The second input of each is uniform. Equal items fill a narrow counter soonest.
  for (const std::uint64_t size : sizes) add(series, sized(size), {{"distribution", "constant"}});
  // Its index needs the most bits.
  add(series, sized(*sizes.rbegin()), {{"distribution", "lone"}});
  if (!is_thorough) return series;
  const auto odd =
      std::ranges::find_if(sizes, [](std::uint64_t size) { return size > (1 << 18) + 1; });
  for (const Params& input : inputs(true))
    add(series, sized(odd == sizes.end() ? *sizes.rbegin() : *odd), input);
  return series;
}

}  // namespace gpuprim
