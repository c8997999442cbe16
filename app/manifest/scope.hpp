#pragma once

#include <span>

#include "base/expression.hpp"
#include "data/document.hpp"
#include "plan/builder.hpp"

namespace gpuprim {

/// These take a missing key for an empty list or object.
std::vector<const Node*> items_at(const Node& node, std::string_view key);
std::span<const Node> members_at(const Node& node, std::string_view key);
bool flag_at(const Node& node, std::string_view key, bool fallback);

/// The names that a manifest may use for one case: its variables and its buffers.
class Scope {
 public:
  static constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint64_t size_max = 1ULL << 53;

  /// The builder holds the case's ports.
  explicit Scope(PlanBuilder& builder);

  PlanBuilder& builder() const { return *builder_; }
  const Buffer& buffer_of(Slice slice) const { return builder_->plan().buffers[slice.buffer]; }
  std::uint64_t bytes_from(Slice slice) const { return buffer_of(slice).bytes - slice.offset; }

  void define(std::string_view name, std::uint64_t value);
  std::uint64_t value_of(const Node& node, std::uint64_t most = word_max) const;
  /// A whole number, or the bits of `{"float": …}`.
  std::uint32_t word_of(const Node& node) const;
  /// Of a whole number, or of an object with `float`, `u32`, `i32` or `text`, for this shader.
  std::string macro_of(const Node& node, const std::string& shader) const;
  /// False if the node has a `when` that is 0.
  bool is_wanted(const Node& node) const;

  Slice add_constant(const std::string& name, std::vector<std::uint32_t> words) const;
  /// For a node with `words`, which are a list or `{"file": …}`.
  Slice add_words(const Node& node) const;
  /// Adds a buffer whose name and size the node gives.
  void add_buffer(const Node& node, BufferRole role);
  Slice& buffer_named(const Node& node);
  /// A buffer's name, or an object with `words`, or with the name at `key` and perhaps an offset.
  Slice slice_of(const Node& node, std::string_view key);

  Variables variables;
  /// What each name stands for now: swaps change it.
  std::map<std::string, Slice> buffers;

 private:
  float float_of(const Node& node) const;

  PlanBuilder* builder_;
};

}  // namespace gpuprim
