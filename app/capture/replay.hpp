#pragma once

#include <set>

#include "capture/matcher.hpp"

namespace gpuprim::capture {

/// What the trace leaves open about a manifest, and only running it can settle.
struct Terms {
  Contract contract;
  ElementType type{};
  /// Whether the word that count_of found is bound as `count`.
  bool takes_count = false;
  /// Which of Replay::doubts start each run as the program had them.
  std::set<std::size_t> restored;
};

/// A chain as a manifest. The program's memory becomes the manifest's buffers, and what the chain
/// only reads becomes constant words.
class Replay {
 public:
  /// A match with no primitive gives a draft. The shaders and any large constants go into `folder`.
  /// Throws Unsupported if the trace lacks something.
  Replay(const Trace& trace, Match match, std::string folder, std::uint32_t subgroup);

  /// The sizes in bytes of the parts of memory that the chain may or may not read before it writes.
  std::vector<std::uint64_t> doubts() const;
  bool has_count() const { return count_.has_value(); }

  std::string manifest(const Terms& terms) const;
  /// What the user should know of it, in sentences.
  Names remarks(const Terms& terms) const;

 private:
  class Writer;

  /// One of the manifest's buffers.
  struct Region {
    Span span;
    std::string name;
    bool is_port = false;
    bool is_persistent = false;
    /// What follows the input in it.
    std::optional<std::uint32_t> padding;
  };
  /// Some memory as the chain finds it.
  struct Start {
    Span span;
    Snapshot snapshot;
    std::optional<std::uint32_t> word;
    bool is_needed = false;
  };

  std::vector<const Use*> uses() const;
  std::vector<Span> ports() const;
  Span reach_of(const Use& use) const;
  bool is_constant(const Use& use) const;
  bool is_changed(Span span) const;
  bool is_set_by(std::initializer_list<OperationKind> kinds, Span span) const;
  void find_variables();
  void find_regions();
  void name_regions();
  void find_starts(Region& region);
  /// Empty if the chain starts by filling it, or by copying into it.
  std::vector<const Use*> uses_of(Span piece) const;
  void add_start(Region& region, Span piece);
  bool is_cleared_once(Span piece) const;
  const Region* region_at(Span span) const;

  const Trace* trace_;
  Match match_;
  std::string folder_;
  /// 0 if the shaders use no subgroup operations.
  std::uint32_t subgroup_ = 0;
  std::optional<Span> count_;
  /// The memory that depends on the input.
  std::set<Span> variables_;
  std::vector<Region> regions_;
  std::vector<Start> starts_;
};

}  // namespace gpuprim::capture
