#pragma once

// What the layer recorded of one device.

#include <fstream>
#include <memory>
#include <optional>

#include "capture/format.hpp"
#include "data/array.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim::capture {

using Words = std::vector<std::uint32_t>;

/// The bytes of some memory at one moment.
struct Snapshot {
  std::size_t content = 0;
  /// The address of its first byte.
  std::uint64_t origin = 0;

  auto operator<=>(const Snapshot&) const = default;
};

struct Pipeline {
  /// Pipelines with the same SPIR-V have the same number here.
  std::size_t module = 0;
  Spirv code;
  UserShader shader;
  /// The subgroup size that it requires, or 0.
  std::uint32_t pinned_subgroup = 0;
  bool uses_subgroups = false;
  /// Whether its request for maximal reconvergence had to be removed.
  bool lacks_reconvergence = false;
  bool takes_addresses = false;
  bool has_wide_numbers = false;
  /// Whether it has 8-bit or 16-bit storage, or unpacks halves from words.
  bool has_narrow_numbers = false;
  /// Unset if a manifest cannot run it.
  std::optional<ShaderInterface> interface;
  std::string problem;
};

/// Memory that a dispatch can reach.
struct Use {
  UseKind kind{};
  /// For an address, `binding` is its place among the words of the push constants.
  DescriptorPlace place;
  /// An address may reach to the end of its buffer.
  Span reach;
  /// The same, but only as far as the next address that the program has into that buffer.
  Span span;
  /// Where its buffer starts.
  std::uint64_t buffer = 0;
  /// Either may be missing in the middle of a long loop.
  std::optional<Snapshot> before;
  std::optional<Snapshot> after;
  /// Null unless the shader declares it.
  const ShaderInterface::Descriptor* declared = nullptr;
  /// Whether the dispatch writes here on this data, or might on other data.
  bool writes = false;
  /// From the first word that the dispatch changed to the last. Unset if nobody knows.
  std::optional<Span> changed;

  bool is_unchanged() const { return changed && changed->bytes() == 0; }
};

struct Operation {
  OperationKind kind{};
  std::uint64_t submission = 0;
  /// Operations with the same number have no barrier between them.
  std::uint64_t epoch = 0;
  /// The same, for the barriers that indirect grids wait for.
  std::uint64_t grid_epoch = 0;
  /// Null for a transfer, and for a shader that the layer could not see.
  std::shared_ptr<const Pipeline> pipeline;
  Grid groups{};
  /// The push constants, with 0 for addresses; the word of a fill; or the data of an update.
  Words words;
  std::vector<Use> uses;
  Span source;
  Span target;
  /// Whether it zeroes memory that nothing has used yet, as WebGPU does once for every buffer.
  bool is_first_clear = false;
  /// Dispatches with the same shader, constants, grid and sizes have the same number here.
  std::size_t signature = 0;
  /// The same, whatever their push constants. No signature has this number.
  std::size_t shape = 0;
  /// Why it cannot be replayed, in words that can follow "a dispatch".
  std::string problem;

  bool is_dispatch() const { return kind == OperationKind::dispatch; }
  bool changes_nothing() const { return std::ranges::all_of(uses, &Use::is_unchanged); }
};

class Trace {
 public:
  /// A last line that the program's death cut short is ignored.
  explicit Trace(const std::string& path);

  /// As many whole items as `span` holds.
  Array read(Snapshot snapshot, Span span, ElementType type = ElementType::u32) const;
  Words words(Snapshot snapshot, Span span) const;
  /// From the first word that differs to the last, or an empty span.
  Span difference(Snapshot one, Snapshot other, Span span) const;
  bool covers(const std::optional<Snapshot>& snapshot, Span span) const;

  std::string device;
  bool is_robust = false;
  /// What the layer left out, for the user.
  Names notes;
  /// In the order in which they ran, without the barriers.
  std::vector<Operation> operations;

 private:
  struct Content {
    std::uint64_t bytes = 0;
    /// Where each chunk is in the data file.
    std::vector<std::uint64_t> chunks;
  };
  class Parser;

  std::string data_path_;
  mutable std::ifstream data_;
  std::vector<Content> contents_;
};

/// The traces in a folder, in the order in which their devices were opened.
Names traces_in(const std::string& folder);

}  // namespace gpuprim::capture
