#pragma once

#include <string>

#include "primitives/primitive.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

/// The bits that decide the order: the `bits` axis, or those that tell the buckets apart.
BitRange sorted_bits(const Case& subject);

/// What the sorts' algorithms share: the passes, their buffers, and their kernels' macros and
/// arguments.
class SortSteps {
 public:
  SortSteps(PlanBuilder& builder, const Case& subject, const Shape& shape, const Tuning& tuning);

  PlanBuilder& builder() const { return *builder_; }
  const Case& subject() const { return *subject_; }
  const Shape& shape() const { return shape_; }
  std::uint32_t radix() const { return radix_; }
  std::uint32_t passes() const { return passes_; }
  std::uint64_t tiles() const { return ceil_div(builder_->capacity(), shape_.tile()); }
  bool has_values() const { return value_bytes_ != 0; }
  /// Of a key or of a value, whichever is more.
  std::uint32_t item_bytes() const { return std::max(key_bytes_, value_bytes_); }

  /// Sets a macro for the kernels from here on.
  void define(const std::string& name, std::uint64_t value) { constants_[name] = value; }
  /// Passes an argument to them.
  void share(const std::string& name, Argument value) { arguments_.emplace_back(name, value); }
  Kernel kernel(const std::string& name, const Constants& more = {}) const;
  Kernel kernel(const Shape& shape, const std::string& name, Constants more = {}) const;
  NamedArguments arguments(const NamedArguments& more) const;

  /// Throws Unsupported unless a tile fits, with or without the counters beside it.
  void require_scatter_memory(bool stages_while_ranking) const;
  /// Finds the buckets' offsets, unless a single pass has already written them.
  void add_offsets() const;

 private:
  void add_route(const std::string& name, const std::string& input, const std::string& output,
                 std::uint32_t item_bytes);

  PlanBuilder* builder_;
  const Case* subject_;
  Shape shape_;
  std::uint32_t key_bytes_;
  std::uint32_t value_bytes_;
  std::uint32_t radix_;
  std::uint32_t passes_;
  Constants constants_;
  NamedArguments arguments_;
};

}  // namespace gpuprim
