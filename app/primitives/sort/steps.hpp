#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "plan/builder.hpp"
#include "primitives/sort/layout.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

/// What the sorts' algorithms share: the passes, their ping-pong buffers, and the macros and
/// arguments of their kernels.
class SortSteps {
 public:
  /// With `rounds`, the scatters move whole pairs, which pass through the stage in so many rounds.
  SortSteps(PlanBuilder& builder, const Sort& problem, const Shape& shape, std::uint32_t digit_bits,
            std::uint32_t rounds = 0);

  PlanBuilder& builder() const { return *builder_; }
  const Sort& problem() const { return problem_; }
  const Shape& shape() const { return shape_; }
  std::uint32_t radix() const { return radix_; }
  std::uint32_t passes() const { return passes_; }
  std::uint32_t rounds() const { return rounds_; }
  bool has_values() const { return value_bytes_ != 0; }
  /// The size of a key or of a value, whichever is larger.
  std::uint32_t item_words() const { return std::max({key_bytes_, value_bytes_, 4U}) / 4; }

  /// Sets a macro for all the kernels from here on.
  void define(const std::string& name, std::uint64_t value) { constants_[name] = value; }
  /// Passes an argument to all the kernels from here on.
  void share(const std::string& name, Argument value) { arguments_.emplace_back(name, value); }
  /// Adds a buffer, and gives all the kernels from here on its address and its macros.
  Slice share_buffer(const std::string& argument, const std::string& name, BufferRole role,
                     const sort_layout::Layout& layout);

  /// `name` is a path under kernels/sort, without ".comp".
  Kernel kernel(const std::string& name, const Constants& more = {}) const;
  Kernel kernel(const Shape& shape, const std::string& name, Constants more) const;
  NamedArguments arguments(const NamedArguments& more = {}) const;

  /// The macros of kernels/sort/common/scatter. Throws Unsupported unless the tile fits.
  Constants scatter_constants(sort_layout::ScatterOptions options) const;

  /// Adds the step "NAME PASS", with a workgroup for each tile. If an earlier step writes `grids`,
  /// one for each pass, it takes its own of those.
  void add_pass_step(const std::string& name, const Kernel& kernel, std::uint32_t pass,
                     std::optional<WrittenGrid> grids = {}) const;
  /// Adds the global histogram, the tables, and the step that builds the one and clears the other.
  void add_histogram(sort_layout::StateBlock states, Constants constants = {},
                     NamedArguments more = {});
  /// The same, where that step also writes a grid for each pass, which is empty if the pass is
  /// skipped. Returns the first of them.
  WrittenGrid add_histogram_with_grids(sort_layout::StateBlock states);
  /// Finds the buckets' offsets, unless a single pass has already written them.
  void add_bucket_offsets() const;

 private:
  bool is_interleaved() const { return rounds_ != 0 && key_bytes_ == 4 && value_bytes_ == 4; }
  void add_ping_pong(const std::string& name, Slice input, Slice output, std::uint32_t item_bytes);

  PlanBuilder* builder_;
  Sort problem_;
  Shape shape_;
  std::uint32_t key_bytes_;
  std::uint32_t value_bytes_;
  std::uint32_t radix_;
  std::uint32_t passes_;
  std::uint32_t rounds_;
  Constants constants_;
  NamedArguments arguments_;
};

}  // namespace gpuprim
