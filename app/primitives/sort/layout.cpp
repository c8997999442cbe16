#include "primitives/sort/layout.hpp"

#include <algorithm>

#include "plan/builder.hpp"
#include "primitives/common/lookback.hpp"

namespace gpuprim::sort_layout {
namespace {

constexpr std::uint64_t word_bytes = 4;

/// One row sums the earlier blocks, and each tile of the block has one.
std::uint32_t gather_rows(std::uint32_t depth) { return 1 + depth; }

}  // namespace

StateBlock look_back_states(std::uint32_t tile) { return {tile, 1}; }

StateBlock gather_states(std::uint32_t tile, std::uint32_t passes, std::uint32_t depth) {
  return {depth * tile, passes * gather_rows(depth)};
}

Constants gather_macros(std::uint32_t depth) {
  return {{"GATHER_ROWS", gather_rows(depth)}, {"GATHER_COUNT_BITS", gather_count_bits}};
}

Layout tables(std::uint32_t radix, StateBlock block, std::uint64_t capacity) {
  constexpr std::uint64_t header_words = 64;
  // The first tiles look back into unused rows, which spares every load a bounds check.
  const std::uint64_t states = header_words + std::uint64_t{deepest_look_back} * radix;
  const std::uint64_t blocks = std::max<std::uint64_t>(ceil_div(capacity, block.items), 1);
  return {word_bytes * (states + blocks * block.rows * radix),
          {{"TABLE_TOP_PASSES", 0},
           {"TABLE_TOP_BITS", 1},
           {"TABLE_LOCAL_SORT_STRIDE", 2},
           {"TABLE_NEEDED_PASSES", 3},
           {"TABLE_FULL_SORT_PASSES", 4},
           {"TABLE_TICKETS", 32},
           {"TABLE_HEADER_END", header_words},
           {"TABLE_STATES", states},
           {"STATE_BLOCK_ITEMS", block.items},
           {"STATE_BLOCK_ROWS", block.rows}}};
}

Layout global_histogram(std::uint32_t radix, std::uint32_t passes) {
  constexpr std::uint64_t header_words = 32;
  constexpr std::uint64_t sides = 2;
  return {word_bytes * (header_words + sides * passes * radix),
          {{"HISTOGRAM_VARYING", 0},  // one word for each side
           {"HISTOGRAM_SIDE", 2},
           {"HISTOGRAM_NEXT_SIDE", 3},
           {"HISTOGRAM_BINS", header_words}}};
}

Layout grids(std::uint32_t top_scatters, std::uint32_t passes) {
  const std::uint64_t full_sort = top_scatters + 1;
  return {quad_bytes * (full_sort + passes),
          {{"GRID_WORDS", quad_bytes / word_bytes},
           {"GRID_LOCAL_SORT", top_scatters},
           {"GRID_FULL_SORT", full_sort}}};
}

Layout scatter_memory(const Shape& shape, std::uint32_t radix, std::uint32_t item_words,
                      ScatterOptions options) {
  constexpr std::uint64_t most_long_runs = 32;
  const std::uint64_t counter_words = std::uint64_t{radix} * shape.subgroups();
  const std::uint64_t stage_at = options.stages_while_ranking ? counter_words : 0;
  const std::uint64_t stage_items =
      shape.workgroup * ceil_div(shape.items, std::max(options.rounds, 1U));
  const std::uint64_t tile_words = std::max(counter_words, stage_at + stage_items * item_words);
  const std::uint64_t digit_words = radix;
  const std::uint64_t long_run_words = options.aligned_runs ? 2 * most_long_runs : 0;
  Layout layout{
      word_bytes * (tile_words + digit_words + long_run_words) + shape.library_shared_bytes(),
      {{"TILE_MEMORY_WORDS", tile_words},
       {"STAGE_AT", stage_at},
       {"STAGE_ITEMS", options.rounds == 0 ? 0 : stage_items},
       {"DIGIT_MEMORY_WORDS", digit_words},
       {"MOST_LONG_RUNS", most_long_runs}}};
  if (options.fills_keys) {
    Layout fill = fill_memory(radix);
    layout.bytes += fill.bytes;
    layout.macros.merge(fill.macros);
  }
  return layout;
}

Layout local_sort_memory(const Shape& shape, std::uint32_t item_words) {
  const std::uint64_t stage_words = std::uint64_t{shape.tile()} * item_words;
  // Segment 0 and the end of the last segment take two more words. They fit in the room that
  // library_shared_bytes() leaves for single variables.
  return {word_bytes * stage_words + shape.library_shared_bytes(),
          {{"TILE_MEMORY_WORDS", stage_words + 2}, {"STAGE_AT", 0}, {"STAGE_ITEMS", 0}}};
}

Layout fill_memory(std::uint32_t radix) {
  const std::uint64_t words = radix + 1;
  return {word_bytes * words, {{"FILL_STARTS_WORDS", words}}};
}

}  // namespace gpuprim::sort_layout
