#pragma once

// Memory that threads share, with what the simulator knows of each word: who accessed it last, and
// which of its bits are undefined.

#include <memory>
#include <optional>
#include <string>

#include "backends/simulator/lanes.hpp"
#include "backends/simulator/ordering.hpp"

namespace gpuprim::simulator {

/// Which bits of a value are undefined, and why.
struct Doubt {
  enum class Cause : std::uint8_t { memory, variable, inactive_lane, operation };

  Word bits = 0;
  /// Where the value was read or made. It is 0 for memory that nothing has read or written.
  std::uint32_t site = 0;
  Cause cause = Cause::memory;
};

class Storage {
 public:
  /// The bytes from `defined_bytes` on start undefined.
  Storage(std::string name, Space space, std::span<std::byte> bytes, std::uint64_t defined_bytes);

  /// As a message names it.
  const std::string& name() const { return name_; }
  Space space() const { return space_; }
  std::uint64_t size() const { return bytes_.size(); }
  /// Forgets every access, and makes the bytes undefined again.
  void reset();
  void zero() { std::ranges::fill(bytes_, std::byte{}); }

  // Each of these takes a scalar of 1, 2, 4 or 8 bytes that lies within the storage.
  Word read(std::uint64_t offset, std::uint32_t bytes) const;
  Doubt doubt(std::uint64_t offset, std::uint32_t bytes);
  /// Returns whether that changed anything.
  bool write(std::uint64_t offset, std::uint32_t bytes, Word value, const Doubt& doubt);
  Access last_write(std::uint64_t offset) { return shadow(offset / 4).accesses.front(); }
  /// Records the access, and returns an earlier one that it races with.
  std::optional<Access> record(std::uint64_t offset, std::uint32_t bytes, Access access,
                               bool changes, const GroupOrder& order);

  struct Undefined {
    std::uint64_t offset;
    Doubt doubt;
    /// Of the store.
    std::uint32_t site;
  };
  /// The first word before `end` in which a shader has stored undefined bits.
  std::optional<Undefined> first_undefined_store(std::uint64_t end) const;

 private:
  struct Shadow {
    /// The last write, and two reads or atomics that nothing orders, from threads as far apart as
    /// can be.
    std::array<Access, 3> accesses;
    std::uint32_t undefined = 0;
    std::uint32_t origin : 30 = 0;
    std::uint32_t cause : 2 = 0;
  };
  static constexpr std::uint64_t page_words = 256;
  using Page = std::array<Shadow, page_words>;

  Shadow& shadow(std::uint64_t word) {
    const std::unique_ptr<Page>& page = pages_[word / page_words];
    return (page ? *page : new_page(word / page_words))[word % page_words];
  }
  Page& new_page(std::uint64_t index);
  std::optional<Access> record_in(Shadow& word, const Access& access, bool changes,
                                  const GroupOrder& order) const;
  void keep_among_readers(Shadow& word, const Access& access, const GroupOrder& order) const;

  std::string name_;
  Space space_;
  std::span<std::byte> bytes_;
  std::uint64_t defined_bytes_;
  /// Each is made when it is first touched.
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace gpuprim::simulator
