#pragma once

// The layouts of the sort's buffers and shared memory. The kernels get every offset and size from
// here as a macro. kernels/sort/README.md draws them.

#include <cstdint>

#include "plan/shape.hpp"

namespace gpuprim::sort_layout {

/// The most states that a thread loads at once.
inline constexpr std::uint32_t deepest_look_back = 16;

/// The size of a buffer or of a kernel's shared memory, and the macros that map it.
struct Layout {
  std::uint64_t bytes = 0;
  Constants macros;
};

/// The look-back's states take `rows` rows for each block of `items` keys. A row has a word for
/// each digit.
struct StateBlock {
  std::uint32_t items = 1;
  std::uint32_t rows = 0;
};

StateBlock look_back_states(std::uint32_t tile);
StateBlock gather_states(std::uint32_t tile, std::uint32_t passes, std::uint32_t depth);
/// The macros with which kernels/sort/onesweep/gather.glsl reads those.
Constants gather_macros(std::uint32_t depth);

Layout tables(std::uint32_t radix, StateBlock block, std::uint64_t capacity);
Layout global_histogram(std::uint32_t radix, std::uint32_t passes);

/// The indirect grids of the top-digit route, in the order of their dispatches.
Layout grids(std::uint32_t top_scatters, std::uint32_t passes);

struct ScatterOptions {
  /// Keys alone or values alone are staged while the counters are still in use.
  bool stages_while_ranking = false;
  bool aligned_runs = false;
  bool fills_keys = false;
  /// Unless this is 0, the tile is staged in this many rounds, and pairs are staged whole.
  std::uint32_t rounds = 0;
};

/// `item_words` is the size of what is staged: a whole pair, or else a key or a value, whichever is
/// larger.
Layout scatter_memory(const Shape& shape, std::uint32_t radix, std::uint32_t item_words,
                      ScatterOptions options);
Layout local_sort_memory(const Shape& shape, std::uint32_t item_words);
/// What kernels/sort/counting/fill.glsl adds to a kernel's shared memory.
Layout fill_memory(std::uint32_t radix);

}  // namespace gpuprim::sort_layout
