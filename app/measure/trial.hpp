#pragma once

#include <memory>
#include <vector>

#include "backends/backend.hpp"

namespace gpuprim {

/// Device memory that a group's cases share, since they run one at a time and each run sets its
/// buffers afresh. They then also meet the same addresses.
class BufferPool {
 public:
  explicit BufferPool(Backend& backend) : backend_(&backend) {}

  Backend& backend() const { return *backend_; }
  /// The smallest piece of at least `bytes` that is not among `taken`.
  Region take(std::uint64_t bytes, const std::vector<Region>& taken);

 private:
  Backend* backend_;
  std::multimap<std::uint64_t, std::unique_ptr<Memory>> pieces_;
};

/// A Plan, compiled and given its memory.
class Trial {
 public:
  Trial(Plan plan, BufferPool& pool);

  Backend& backend() const { return *backend_; }
  const Plan& plan() const { return plan_; }
  const Program& program() const { return *program_; }
  /// A buffer with its guards on both sides.
  Region guarded(std::size_t buffer) const { return guarded_.at(buffer); }
  Region region(std::size_t buffer) const;

 private:
  Backend* backend_;
  Plan plan_;
  std::vector<std::unique_ptr<Memory>> persistent_;
  std::vector<Region> guarded_;
  std::unique_ptr<Program> program_;
};

}  // namespace gpuprim
