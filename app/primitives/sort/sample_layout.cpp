#include "primitives/sort/sample_layout.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"

namespace gpuprim::sample_layout {
namespace {

constexpr std::uint32_t map_header_words = 8;

/// The counters of a kernel are a whole number for each thread.
std::uint64_t counter_words(const Shape& shape, std::uint64_t counters) {
  return ceil_div(counters, shape.workgroup) * shape.workgroup;
}

/// The map or the splitters' tree.
std::uint64_t search_words(const Division& division) {
  return std::max(division.cells, division.nodes());
}

std::uint64_t run_list_words(const Shape& shape, std::uint32_t runs) {
  return shape.tile() / std::min(shape.subgroup, 16U) + runs;
}

/// Every tile loads its map, which must therefore be much smaller.
std::uint32_t cells_for(const Shape& shape) {
  return std::clamp(std::bit_floor(shape.tile() / 4), 16U, 2048U);
}

/// A batch has a run in each tile of its part, and a thread to list each run.
std::uint32_t parts_for(std::uint64_t items, const Shape& shape) {
  const std::uint64_t largest_part = std::uint64_t{shape.workgroup} * shape.tile();
  if (items <= largest_part) return 1;
  // A sample can make a part two thirds larger than the mean.
  const std::uint64_t least = ceil_div(items * 5, largest_part * 3);
  const std::uint64_t most = std::min(shape.workgroup, 256U) - 1;
  if (least > most) {
    throw Unsupported("sample-sort takes at most {} items in this shape",
                      most * largest_part * 3 / 5);
  }
  // More parts have longer runs in their batches, but shorter ones in the scatter that makes them.
  constexpr std::uint64_t most_wanted = 96;
  return std::clamp(std::min(ceil_div(items * 4, largest_part), most_wanted), least, most);
}

}  // namespace

std::uint32_t Division::levels() const { return std::bit_width(bins - 1); }

std::uint32_t Division::map_words() const { return map_header_words + cells; }

Constants Division::macros() const {
  return {{"PARTS", parts},
          {"BINS", bins},
          {"SAMPLES", samples()},
          {"MOST_SAMPLES_IN_BIN", most_samples_in_bin},
          {"LEVELS", levels()},
          {"CELLS", cells},
          {"MAP_HEADER_WORDS", map_header_words},
          {"ROW", row()}};
}

Division into_bins(std::uint64_t items, const Shape& shape) {
  // A bin overflows a batch only if 32 samples' worth of keys gave 8. One in ten million does.
  constexpr std::uint32_t bins_per_tile = 4;
  constexpr std::uint32_t samples_per_bin = 8;
  constexpr std::uint32_t most_samples_in_bin = 22;
  const std::uint32_t parts = parts_for(items, shape);
  // Parts differ in size, and all get the bins that a large one needs.
  const std::uint64_t part_items = parts == 1 ? items : items * 13 / 10 / parts;
  const std::uint32_t bins =
      std::max<std::uint64_t>(ceil_div(part_items * bins_per_tile, shape.tile()), 2);
  return {parts, bins, samples_per_bin, most_samples_in_bin, cells_for(shape)};
}

Division into_parts(std::uint32_t parts, const Shape& shape) {
  return {
      .bins = parts, .samples_per_bin = 64, .most_samples_in_bin = 88, .cells = cells_for(shape)};
}

std::uint32_t items_for_fewest_waves(std::uint64_t items, Shape shape,
                                     std::uint32_t multiprocessors) {
  // A batch is about 85% full, and the tails have a few more.
  const auto waves = [&](std::uint64_t each) {
    return ceil_div(items * 100 / (85 * each * shape.workgroup) + 3, multiprocessors);
  };
  const std::uint64_t fewest = waves(shape.items);
  // Odd items keep the threads that scan their counters in different banks.
  while (shape.items > 3 && waves(shape.items - 2) == fewest &&
         items <= (shape.items - 2) * std::uint64_t{shape.workgroup} * shape.workgroup)
    shape.items -= 2;
  return shape.items;
}

Constants stage_to_fit(const Shape& shape, const Division& division) {
  return {{"STAGE_WORDS",
           counter_words(shape, division.cells) + 2 * counter_words(shape, division.bins)}};
}

Constants stage_to_count(const Shape& shape, const Division& division) {
  return {{"STAGE_WORDS", shape.workgroup + search_words(division)}};
}

Constants stage_to_scatter(const Shape& shape, const Division& division) {
  const std::uint64_t counters =
      counter_words(shape, std::uint64_t{division.bins + 1} * (shape.subgroups() | 1));
  const std::uint64_t runs_at = std::max<std::uint64_t>(shape.tile(), counters);
  return {{"STAGE_WORDS", std::max(counters + search_words(division),
                                   runs_at + run_list_words(shape, division.bins))},
          {"RUNS_AT", runs_at}};
}

Constants stage_to_group(const Shape& shape, const Division& division) {
  return {{"STAGE_WORDS",
           std::max<std::uint64_t>(shape.tile(),
                                   counter_words(shape, division.row()) + search_words(division))}};
}

Constants stage_to_sort(const Shape& shape) {
  return {{"STAGE_WORDS",
           std::max<std::uint64_t>(shape.tile(), run_list_words(shape, shape.workgroup))},
          {"RUNS_AT", 0}};
}

}  // namespace gpuprim::sample_layout
