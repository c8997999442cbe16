#include "planner/built_in.hpp"

namespace gpuprim {
namespace {

/// The least that Vulkan promises for a row of a grid.
constexpr std::uint64_t row_limit = 65535;

Factor subgroup_factor(const Device& device, bool full) {
  Names sizes{"auto", "4", "128"};
  if (full) sizes = {"auto", "1", "4", "8", "16", "32", "64", "128"};
  for (const std::uint32_t size : device.subgroup.pinnable) sizes.push_back(std::to_string(size));
  std::erase(sizes, std::to_string(device.subgroup.measured));
  return each_of("subgroup", sizes);
}

/// `n` picks the size class whose tuned shape is tried.
Factor shape_factor(const Device& device) {
  const std::string narrow = std::to_string(std::max(device.subgroup.measured, 16U));
  return {{{"n", "100000000"}},
          {{"n", "10000"}, {"items", "4"}},
          {{"n", "10000"}, {"workgroup", narrow}, {"items", "3"}}};
}

/// A tiny tile, so that a grid outgrows its row at a size that every device can run.
void add_folded_grids(std::vector<Params>& paths, const Case& base, const Device& device) {
  const std::uint32_t workgroup = std::max(device.subgroup.measured, 2U);
  bool has_count = false;
  for (const std::string& algorithm : base.primitive->algorithm_names(base)) {
    // The second has an odd number of tiles, so that the two rows have a workgroup to spare.
    for (const std::uint64_t full_tiles : {row_limit, row_limit + 1}) {
      const std::string size = std::to_string(full_tiles * workgroup + 1);
      paths.push_back(
          {{"algorithm", algorithm},
           {"workgroup", std::to_string(workgroup)},
           {"items", "1"},
           {"n", size},
           {"distribution", base.has("distribution") ? base.values.at("distribution") : ""}});
      if (has_count && !base.has("count")) paths.back()["count"] = size;
    }
    has_count = true;
  }
}

}  // namespace

std::vector<FactorSet> BuiltInKernels::factors(const Case& base, const Device& device,
                                               bool full) const {
  const Factor subgroups = subgroup_factor(device, full);
  std::vector<FactorSet> sets{
      {{{}, subgroups, shape_factor(device)}, base.primitive->scrutiny.shares_kernels}};
  for (const Algorithm& algorithm : base.primitive->algorithms) {
    if (!algorithm.serves(base)) continue;
    Factor levels{{{"algorithm", algorithm.name}}};
    for (const Level& stress : algorithm.stresses)
      levels.emplace_back(stress)["algorithm"] = algorithm.name;
    if (algorithm.most_items == 0 && algorithm.stand_ins == nullptr) {
      std::ranges::move(levels, std::back_inserter(sets.front().factors.front()));
    } else if (base.chosen("algorithm").value_or(algorithm.name) == algorithm.name) {
      sets.push_back({{levels, subgroups, shape_factor(device)}, true});
    }
  }
  return sets;
}

std::vector<Params> BuiltInKernels::rare_paths(const Case& base, const Device& device,
                                               bool full) const {
  const Scrutiny& scrutiny = base.primitive->scrutiny;
  const bool is_whole_input = layout_of(base).empty();
  std::vector<Params> paths = is_whole_input ? scrutiny.rare_paths : std::vector<Params>();
  // Short rows and segments take few passes.
  if (full || !device.is_software() || !scrutiny.is_slow_on_software || !is_whole_input)
    add_folded_grids(paths, base, device);
  return paths;
}

Edges BuiltInKernels::edges(const Case& pinned, const Target& target, bool full) const {
  const Case first_stage = stages_of(pinned).front().subject;
  const std::uint64_t tile = first_stage.number("workgroup") * first_stage.number("items");
  const std::uint64_t lanes = pinned.number("subgroup");
  const std::uint64_t largest =
      (target.device_for(pinned).is_software() ? 20'000 : 3'000'000) * (full ? 6 : 1);
  // The last has more tiles than one window of the look-back holds.
  std::set<std::uint64_t> sizes{
      0,        1,    2,        lanes - 1,    lanes + 1,
      tile - 1, tile, tile + 1, 3 * tile + 5, std::min((2 * lanes + 5) * tile, largest) + 3};
  if (tile * tile < largest) sizes.insert({tile * tile - 1, tile * tile, tile * tile + 1});
  if (full) sizes.insert({lanes, 2 * tile, largest / 3, largest});
  return {.tile = tile, .borders = {tile}, .sizes = sizes};
}

std::optional<Case> BuiltInKernels::fitted(Case subject, const Target& /*target*/) const {
  for (const Algorithm& algorithm : subject.primitive->algorithms) {
    if (algorithm.most_items != 0 && subject.n() > algorithm.most_items &&
        subject.is("algorithm", algorithm.name))
      return std::nullopt;
  }
  return subject;
}

}  // namespace gpuprim
