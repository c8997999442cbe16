#pragma once

// The sizes of a sample sort: its parts, bins and samples, and its kernels' shared memory.
// kernels/sort/sample_sort/README.md says what they are.

#include <cstdint>

#include "plan/shape.hpp"

namespace gpuprim::sample_layout {

/// How the keys of each of some parts are divided into bins.
struct Division {
  std::uint32_t parts = 1;
  std::uint32_t bins = 0;
  std::uint32_t samples_per_bin = 0;
  /// A map that gives a bin more does not suit the keys.
  std::uint32_t most_samples_in_bin = 0;
  /// Of the map.
  std::uint32_t cells = 0;

  std::uint32_t samples() const { return bins * samples_per_bin; }
  /// Of the splitters' search tree.
  std::uint32_t levels() const;
  std::uint32_t nodes() const { return 1U << levels(); }
  std::uint32_t map_words() const;
  /// The entries in a row of starts: one for each bin and one for the end, rounded up to even.
  std::uint32_t row() const { return bins / 2 * 2 + 2; }
  Constants macros() const;
};

/// The bins for so many items, in as many parts as they need. Throws Unsupported if the shape
/// cannot make that many.
Division into_bins(std::uint64_t items, const Shape& shape);
/// The division of the whole input whose bins are so many parts.
Division into_parts(std::uint32_t parts, const Shape& shape);

/// The fewest items for each thread, up to the shape's, with which a multiprocessor that runs one
/// batch at a time gets no more batches.
std::uint32_t items_for_fewest_waves(std::uint64_t items, Shape shape,
                                     std::uint32_t multiprocessors);

/// The macros of interpolation/stage.glsl and sample_sort/runs.glsl, for each kind of kernel.
Constants stage_to_fit(const Shape& shape, const Division& division);
Constants stage_to_count(const Shape& shape, const Division& division);
Constants stage_to_scatter(const Shape& shape, const Division& division);
Constants stage_to_group(const Shape& shape, const Division& division);
Constants stage_to_sort(const Shape& shape);

}  // namespace gpuprim::sample_layout
