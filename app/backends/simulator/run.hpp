#pragma once

// What all the dispatches of one run of a Plan share, and the words of its findings.

#include <random>

#include "backends/backend.hpp"
#include "backends/simulator/code.hpp"
#include "backends/simulator/storage.hpp"

namespace gpuprim::simulator {

/// The part of a Storage that a pointer may reach.
struct Range {
  Storage* storage = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  /// Past its end, a read gives 0 and a write does nothing.
  bool is_robust = false;
};

/// A step with its code, and all that it is given.
struct Launch {
  struct Descriptor {
    std::size_t buffer = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
  };

  Step step;
  std::shared_ptr<const Code> code;
  std::uint32_t lanes = 0;
  std::map<DescriptorPlace, Descriptor> descriptors;
  std::vector<std::uint32_t> push_words;
};

/// A site in a run has its step's number above its place in that step's Code.
inline constexpr std::uint32_t site_bits = 19;
inline constexpr std::uint32_t most_steps = 1 << 11;

class Run {
 public:
  Run(const std::vector<Launch>& launches, std::vector<Storage> buffers, std::uint64_t seed)
      : launches_(&launches), buffers_(std::move(buffers)), random_(seed) {}

  const Launch& launch(std::size_t step) const { return launches_->at(step); }
  std::vector<Storage>& buffers() { return buffers_; }
  Timeline& timeline() { return timeline_; }
  std::mt19937_64& random() { return random_; }
  /// How often a buffer's content has changed, which tells whether anything is getting done.
  std::uint64_t changes() const { return changes_; }
  void note_change() { ++changes_; }

  /// Such as "thread 3 of workgroup 0 at scan.comp:12".
  std::string party(const Access& access) const;
  std::string place(std::uint32_t site) const;

  // Each of these throws FaultFound.
  [[noreturn]] void fail(Finding::Kind kind, std::uint32_t site, const std::string& message) const;
  [[noreturn]] void fail_on_race(const Storage& storage, std::uint64_t offset,
                                 const Access& earlier, const Access& later) const;
  /// `use` follows the value in the message, as "decides a branch" does.
  [[noreturn]] void fail_on_doubt(const Doubt& doubt, std::uint32_t site,
                                  const std::string& use) const;

  void warn_of_waiting(const Access& poll);
  const std::vector<Finding>& warnings() const { return warnings_; }

 private:
  const Site& site_at(std::uint32_t site) const;

  const std::vector<Launch>* launches_;
  std::vector<Storage> buffers_;
  Timeline timeline_;
  std::mt19937_64 random_;
  std::uint64_t changes_ = 0;
  std::vector<Finding> warnings_;
};

}  // namespace gpuprim::simulator
