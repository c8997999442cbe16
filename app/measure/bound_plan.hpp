#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "data/array.hpp"

namespace gpuprim {

/// Device memory that a group's cases share, since they run one at a time and each run sets its
/// buffers afresh. They then also meet the same addresses.
class BufferPool {
 public:
  explicit BufferPool(Backend& backend) : backend_(&backend) {}

  Backend& backend() const { return *backend_; }
  /// The smallest piece that will do for `bytes` and is not among `taken`.
  Region take(std::uint64_t bytes, const std::vector<Region>& taken);

 private:
  Backend* backend_;
  std::multimap<std::uint64_t, std::unique_ptr<Memory>> pieces_;
};

/// An array on the host, and a copy of it on the device.
struct MirroredArray {
  Array host;
  Region device;
};

/// A Plan, compiled and given its memory. Each buffer has poison on both sides. Its bound range
/// includes the poison after it, or a driver that checks bounds would hide an overrun.
class BoundPlan {
 public:
  BoundPlan(Plan plan, BufferPool& pool);

  Backend& backend() const { return *backend_; }
  const Plan& plan() const { return plan_; }
  const Program& program() const { return *program_; }

  // Each of these takes a buffer's place in the Plan.
  Region front_guard(std::size_t buffer) const { return guarded_.at(buffer).first(guard_bytes); }
  /// The buffer with the guard after it.
  Region from_start(std::size_t buffer) const { return guarded_.at(buffer).after(guard_bytes); }
  Region region(std::size_t buffer) const;
  /// What a constant buffer holds, in memory that no kernel is told of.
  const MirroredArray& constant(std::size_t buffer) const { return constants_.at(buffer); }

 private:
  Region allocate_own(std::uint64_t bytes);
  Array upload_words(const Buffer& buffer, Region target) const;

  Backend* backend_;
  Plan plan_;
  std::vector<std::unique_ptr<Memory>> own_memory_;
  std::vector<Region> guarded_;
  std::map<std::size_t, MirroredArray> constants_;
  std::unique_ptr<Program> program_;
};

}  // namespace gpuprim
