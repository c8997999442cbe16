#pragma once

#include "objects.hpp"

namespace gpuprim::recorder {

/// Host memory that holds a copy of `span` once its command buffer has run.
struct Snapshot {
  Span span;
  const std::byte* bytes = nullptr;
};

/// Memory that a dispatch can reach.
struct Use {
  UseKind kind{};
  /// For an address, `binding` is its place among the words of the push constants.
  Place place;
  Span span;
  /// What is copied. For an address that is the whole buffer, since nobody knows where it is used.
  Span watched;
  bool may_write = false;
  Snapshot before;
  Snapshot after;

  VkBuffer buffer = VK_NULL_HANDLE;
  std::uint64_t buffer_start = 0;
  std::uint64_t buffer_id = 0;
  /// For a descriptor: where it came from, and what it was when the dispatch was recorded.
  std::shared_ptr<const DescriptorSet> set;
  Descriptor descriptor;
};

struct Operation {
  OperationKind kind{};
  std::shared_ptr<const Pipeline> pipeline;
  std::array<std::uint32_t, 3> groups{};
  /// The push constants, the word of a fill, or the data of an update. For a barrier, 1 if indirect
  /// grids wait for it.
  std::vector<std::uint32_t> words;
  std::vector<Use> uses;
  Span source;
  Span target;
  /// The id of the target's buffer.
  std::uint64_t owner = 0;
  /// Why it cannot be followed, in words that can follow "a dispatch".
  std::string problem;
};

}  // namespace gpuprim::recorder
