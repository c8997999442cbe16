// Finds a manifest's edges by planning it at many sizes, and watching where its Plan changes.
#include <bit>
#include <ranges>

#include "base/errors.hpp"
#include "manifest/manifest.hpp"
#include "manifest/scope.hpp"
#include "plan/simulated_devices.hpp"

namespace gpuprim {
namespace {

/// The first size whose last index an f32 cannot hold.
constexpr std::uint64_t most_checked = (1 << 24) + 2;
/// Beyond this, a case costs too much to be run for every combination.
constexpr std::uint64_t most_small = 1 << 17;
/// An expression that has no value at a size up to this is a mistake, and beyond it a limit.
constexpr std::uint64_t most_without_limit = 4096;
/// Where its grids show no tile, as when one workgroup loops over the input.
constexpr std::uint64_t likeliest_tile = 1024;

/// The whole numbers from 2 on that are written in the values under `key`, or in those of them that
/// use `name`.
std::set<std::uint64_t> numbers_in(const Node& root, const char* key,
                                   const std::string& name = "") {
  constexpr std::size_t most_digits = 8;
  std::set<std::uint64_t> numbers;
  const Node* list = root.find(key);
  if (list == nullptr) return numbers;
  Names texts{list->scalar};
  for (const Node& node : list->children) texts.push_back(node.scalar);
  for (const std::string& text : texts) {
    const Names words = words_in(lower_case(text));
    if (!name.empty() && !has(words, name)) continue;
    for (const std::string& word : words) {
      if (is_whole_number(word) && word.size() <= most_digits && std::stoull(word) > 1)
        numbers.insert(std::stoull(word));
    }
  }
  return numbers;
}

/// Whether it cuts the input into rows of so many items.
bool is_length(const Axis& axis) {
  return axis.reach == Axis::Reach::layout && axis.kind == Axis::Kind::number;
}

Case with_size(Case subject, std::uint64_t size) {
  subject.values["n"] = std::to_string(size);
  subject.values.erase("count");
  return subject;
}

/// Plans one manifest with one set of parameters at any size.
class SizeSearch {
 public:
  SizeSearch(const Manifest& manifest, const Case& subject, const Target& target)
      : manifest_(&manifest), subject_(&subject), target_(&target) {}

  /// The reason of the latest refusal.
  const std::string& obstacle() const { return obstacle_; }

  std::optional<Plan> plan(const Case& subject) {
    try {
      return plan_case(subject, *target_);
    } catch (const Unsupported& reason) {
      obstacle_ = reason.what();
    } catch (const InputError& reason) {
      if (subject.n() <= most_without_limit) throw;
      obstacle_ = reason.what();
    }
    return std::nullopt;
  }

  /// `size`, and then the multiples of each likely unit that are next above it or next below it.
  std::vector<std::uint64_t> near(std::uint64_t size, bool is_above) {
    if (units_.empty()) find_units();
    std::set<std::uint64_t> sizes{size};
    for (const std::uint64_t unit : units_) {
      const std::uint64_t multiple =
          (is_above ? ceil_div(std::max<std::uint64_t>(size, 1), unit) : size / unit) * unit;
      if (multiple <= std::max(2 * size, most_small) && multiple != 0) sizes.insert(multiple);
    }
    return is_above ? std::vector(sizes.begin(), sizes.end())
                    : std::vector(sizes.rbegin(), sizes.rend());
  }

  /// The likely units themselves, for a manifest whose limits are far from `size`: first those
  /// below it, and then those above.
  std::vector<std::uint64_t> far_from(std::uint64_t size) {
    if (units_.empty()) find_units();
    std::vector<std::uint64_t> sizes(std::reverse_iterator(units_.lower_bound(size)),
                                     units_.rend());
    sizes.insert(sizes.end(), units_.lower_bound(size),
                 units_.upper_bound(std::max(size, most_checked)));
    return sizes;
  }

  struct Sized {
    std::uint64_t size = 0;
    /// For each number in its grids and push constants, whether that is 0, 1 or more.
    std::vector<std::uint32_t> form;
    std::uint64_t most_groups = 0;
  };

  /// The least size from `size` on that the manifest takes.
  std::optional<Sized> from(std::uint64_t size) {
    if (const auto found = plan(with_size(*subject_, size))) return described(size, *found);
    const std::string reason = obstacle_;
    for (const std::uint64_t other : near(size, true) | std::views::drop(1)) {
      if (const auto found = plan(with_size(*subject_, other))) return described(other, *found);
    }
    obstacle_ = reason;
    return std::nullopt;
  }

  /// The last size before `high` that `is_like_low` holds for, given that it does for `low`.
  template <class Predicate>
  Sized last_like(Sized low, std::uint64_t high, const Predicate& is_like_low) {
    // Most edges lie on a power of two, which `low` often is.
    for (std::uint64_t next = low.size + 1; low.size + 1 < high; next = (low.size + high) / 2) {
      const std::optional<Sized> found = from(next);
      if (found && found->size < high && is_like_low(*found)) {
        low = *found;
      } else {
        high = next;
      }
    }
    return low;
  }

 private:
  /// What a constraint may require a size to be a multiple of.
  void find_units() {
    std::set<std::uint64_t> factors = numbers_in(manifest_->root, "constraints");
    factors.merge(numbers_in(manifest_->root, "variables"));
    for (const auto& [name, value] : subject_->values) {
      if (is_whole_number(value) && value.size() < 8 && !has(Names{"n", "count", "seed"}, name))
        factors.insert(std::max<std::uint64_t>(std::stoull(value), 1));
    }
    factors.insert(1);
    for (const std::uint64_t one : factors) {
      for (const std::uint64_t other : factors) units_.insert(one * other);
    }
    for (std::uint64_t unit = 2; unit <= most_checked; unit *= 2) units_.insert(unit);
  }

  static Sized described(std::uint64_t size, const Plan& plan) {
    Sized sized{size};
    for (const Step& step : plan.steps) {
      if (const auto* grid = std::get_if<Grid>(&step.groups)) {
        for (const std::uint32_t side : *grid) sized.form.push_back(std::min(side, 2U));
        if (step.kernel.user)
          sized.most_groups =
              std::max(sized.most_groups, std::uint64_t{grid->at(0)} * grid->at(1) * grid->at(2));
      }
      for (const Argument& argument : step.arguments) {
        const auto* word = std::get_if<std::uint32_t>(&argument);
        if (word != nullptr && step.kernel.user) sized.form.push_back(std::min(*word, 2U));
      }
    }
    return sized;
  }

  const Manifest* manifest_;
  const Case* subject_;
  const Target* target_;
  std::set<std::uint64_t> units_;
  std::string obstacle_;
};

using Sized = SizeSearch::Sized;

/// The sizes that it takes from each power of two on, and then the largest.
std::vector<Sized> octaves_of(SizeSearch& search, std::string& limit) {
  std::vector<Sized> octaves;
  for (std::uint64_t size = 2; size <= most_checked;
       size = std::max(2 * size, octaves.empty() ? 0 : std::bit_ceil(octaves.back().size + 1))) {
    if (const auto found = search.from(size); found && found->size <= 2 * most_checked) {
      octaves.push_back(*found);
    } else if (!octaves.empty()) {
      break;
    }
  }
  if (octaves.empty() || octaves.back().size >= most_checked) return octaves;
  std::optional<Sized> top = search.from(most_checked);
  if (!top || top->size > most_checked + most_small) {
    top = search.last_like(octaves.back(), most_checked, [](const Sized& /*any*/) { return true; });
    // The next size may be refused only because it is no multiple of something.
    if (!search.from(2 * top->size) || !search.from(top->size + 1)) limit = search.obstacle();
  }
  if (top->size > octaves.back().size) octaves.push_back(*top);
  return octaves;
}

/// The last size before each change: a grid that outgrows one workgroup, a pass or a turn of a loop
/// that is added, a push constant that leaves 0 or 1, and a grid that stops growing.
std::set<std::uint64_t> changes_among(const std::vector<Sized>& octaves, SizeSearch& search) {
  constexpr int most_in_octave = 2;
  std::set<std::uint64_t> changes;
  const std::uint64_t most_groups = octaves.back().most_groups;
  for (std::size_t index = 1; index < octaves.size(); ++index) {
    const Sized& high = octaves[index];
    Sized low = octaves[index - 1];
    if (low.most_groups < most_groups && high.most_groups == most_groups &&
        high.size <= octaves.back().size / 2) {
      const Sized before = search.last_like(
          low, high.size, [&](const Sized& each) { return each.most_groups < most_groups; });
      // One more tile fills the grid, and the one after that makes a workgroup take a second turn.
      changes.insert(before.size + before.size / std::max<std::uint64_t>(before.most_groups, 1));
    }
    for (int found = 0; found < most_in_octave && low.form != high.form; ++found) {
      const std::uint64_t last =
          search.last_like(low, high.size, [&](const Sized& each) { return each.form == low.form; })
              .size;
      changes.insert(last);
      low = search.from(last + 1).value_or(high);
    }
  }
  return changes;
}

/// The most items that its widest pass gives one workgroup, if it ever has more than one.
std::optional<std::uint64_t> tile_among(const std::vector<Sized>& octaves, SizeSearch& search) {
  const auto is_single = [](const Sized& each) { return each.most_groups <= 1; };
  const auto several = std::ranges::find_if_not(octaves, is_single);
  if (several == octaves.end() || several == octaves.begin()) return std::nullopt;
  return search.last_like(*(several - 1), several->size, is_single).size;
}

/// A tile that no grid shows is seldom anything but 2^k or 3 x 2^k items.
void add_likely_borders(std::set<std::uint64_t>& borders, std::uint64_t below) {
  for (std::uint64_t size = 2; size < below && size <= 65536; size *= 2) borders.insert(size);
  for (std::uint64_t size = 96; size < below && size <= 12288; size *= 2) borders.insert(size);
}

}  // namespace

std::vector<FactorSet> Manifest::factors(const Case& /*base*/, const Device& /*device*/,
                                         bool /*full*/) const {
  // `fitted` moves this to a size that the manifest takes.
  FactorSet set{
      {each_of("n", {domain.supports.contains("n") ? domain.supports.at("n").front() : "1024"})}};
  const auto add = [&](const std::string& name, const std::vector<std::uint32_t>& values) {
    Factor& factor = set.factors.emplace_back();
    for (const std::uint32_t value : values) factor.push_back({{name, std::to_string(value)}});
  };
  if (subgroups.size() > 1) add("subgroup", subgroups);
  for (const Parameter& parameter : parameters()) add(parameter.name, parameter.candidates);
  return {set};
}

/// A constraint often names the value at which a shader reaches its limit, or the first beyond it.
Names Manifest::edge_values(const Axis& axis) const {
  constexpr std::uint64_t most = 1 << 18;
  Names values = axis.manifest_edge_values;
  if (axis.kind != Axis::Kind::number || axis.values_at_edges == nullptr) return values;
  for (const std::uint64_t limit :
       numbers_in(root, "constraints", is_length(axis) ? "" : axis.name)) {
    if (limit > most) continue;
    add_distinct(values, std::to_string(limit));
    if (!is_length(axis)) add_distinct(values, std::to_string(limit - 1));
  }
  return values;
}

std::vector<std::uint32_t> Manifest::sizes_to_simulate() const {
  std::vector<std::uint32_t> sizes(simulated_sizes.begin(), simulated_sizes.end());
  std::erase_if(sizes,
                [&](std::uint32_t size) { return !subgroups.empty() && !has(subgroups, size); });
  return sizes;
}

Edges Manifest::edges(const Case& pinned, const Target& target, bool /*full*/) const {
  SizeSearch search(*this, pinned, target);
  Edges edges;
  const std::vector<Sized> octaves = octaves_of(search, edges.limit);
  if (octaves.empty()) return {.sizes = {0, 1, pinned.n()}, .sizes_for_every_input = {pinned.n()}};
  const std::uint64_t largest = octaves.back().size;
  edges.limit = fmt::format(
      "over {} items: {}", largest,
      edges.limit.empty() ? "check goes no higher by itself; give --n for more" : edges.limit);

  const std::optional<std::uint64_t> shown = tile_among(octaves, search);
  const std::uint64_t tile = edges.tile = shown.value_or(std::min(likeliest_tile, largest));
  const std::uint64_t lanes = pinned.number("subgroup");
  std::set<std::uint64_t> borders = changes_among(octaves, search);
  edges.borders = {borders.begin(), borders.upper_bound(most_small)};
  add_likely_borders(edges.borders, largest);
  edges.borders.insert(tile);
  std::erase_if(edges.borders, [&](std::uint64_t border) { return border >= largest; });

  // A count in 16 bits overflows at the last. A pass of one workgroup may hide a second level.
  borders.insert({lanes, 64, 256, 1024, 4096, 16384, 65536, 2 * 65536, tile, tile * tile,
                  256 * tile, 1024 * tile});
  std::set<std::uint64_t> sizes{0, 1, 2, 2 * tile, 3 * tile + 5, largest - 1, largest};
  for (const std::uint64_t border : borders) {
    if (border <= most_small) sizes.insert(border - 1);
    if (border <= most_checked / 2 || border > tile * tile) sizes.insert({border, border + 1});
  }
  // These lie past each power of four, where no tile ends.
  for (std::uint64_t size = 1 << 18; size < largest; size *= 4) sizes.insert(size + size / 32 + 3);
  if (largest > most_small && largest != most_checked) sizes.erase(largest - 1);
  for (const Axis* axis : pinned.primitive->axes) {
    if (!is_length(*axis) || !pinned.has_axis(axis->name)) continue;
    for (const std::uint64_t rows : {1, 4, 67}) sizes.insert(rows * pinned.number(axis->name));
  }
  sizes.erase(sizes.upper_bound(largest), sizes.end());
  edges.sizes = {sizes.begin(), sizes.upper_bound(most_small)};
  edges.large_sizes = {sizes.upper_bound(most_small), sizes.end()};
  const std::uint64_t several_tiles = std::max<std::uint64_t>(5 * tile + 3, 5123);
  edges.sizes_for_every_input = {
      std::min<std::uint64_t>(37, largest),
      std::min({several_tiles, largest - (largest > 1 ? 1 : 0), most_small})};
  return edges;
}

std::optional<Case> Manifest::fitted(Case subject, const Target& target) const {
  SizeSearch search(*this, subject, target);
  if (search.plan(subject)) return subject;
  const std::uint64_t valid = subject.valid_count();
  std::vector<std::uint64_t> sizes = search.near(subject.n(), true);
  if (valid != subject.n()) std::ranges::copy(search.near(valid, true), std::back_inserter(sizes));
  std::ranges::copy(search.near(valid, false), std::back_inserter(sizes));
  std::ranges::copy(search.far_from(valid), std::back_inserter(sizes));
  for (const std::uint64_t size : sizes) {
    Case other = with_size(subject, size);
    if (!search.plan(other)) continue;
    if (!subject.has("count")) return other;
    for (const std::uint64_t count : search.near(std::min(valid, size), true)) {
      other.values["count"] = std::to_string(std::min(count, size));
      if (search.plan(other)) return other;
    }
  }
  return std::nullopt;
}

}  // namespace gpuprim
