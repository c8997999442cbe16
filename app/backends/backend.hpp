#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/errors.hpp"
#include "plan/plan.hpp"

namespace gpuprim {

/// Nothing more can be trusted in this process.
using DeviceLost = Error<struct DeviceLostTag>;

/// Something on a device, which its backend alone can look into.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

class Memory : public Resource {};

struct Region {
  const Memory* memory = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  Region first(std::uint64_t size) const { return {memory, offset, size}; }
  Region after(std::uint64_t size) const { return {memory, offset + size, bytes - size}; }
};

/// A Plan, compiled and bound to memory.
class Program : public Resource {
 public:
  /// The registers for each thread of a step, if the driver says.
  virtual std::optional<std::uint32_t> registers(std::size_t /*step*/) const { return {}; }
};

struct Fill {
  Region region;
  std::uint32_t word = 0;
};

struct Copy {
  Region from;
  Region to;
};

struct Comparison {
  Region actual;
  Region low;
  Region high;
  /// u32 if `low` and `high` are the same; otherwise the float type of the bounds.
  ElementType type = ElementType::u32;
};

/// One submission, in the order of these members. Only the program is timed.
struct Sample {
  /// Fills and copies must not overlap.
  std::vector<Fill> fills;
  std::vector<Copy> copies;
  /// Read one after the other, to set the state of the caches.
  std::vector<Region> reads;
  const Program* program = nullptr;
  bool time_each_step = false;
  std::vector<Fill> expected_fills;
  std::vector<Comparison> comparisons;
};

struct Reading {
  /// The whole program, or each step. A time is missing where the timer gave no usable reading.
  std::vector<std::optional<double>> times_us;
  bool mismatch = false;
};

class Recording : public Resource {
 public:
  /// Waits for the device to finish.
  virtual Reading run() = 0;
};

/// Failures are Unsupported (no room), CaseError or DeviceLost.
class Backend : public Resource {
 public:
  using Consumer = std::function<void(std::span<const std::byte>)>;

  virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;
  virtual void upload(Region target, std::span<const std::byte> bytes) = 0;
  /// Hands over consecutive pieces, each a multiple of 8 bytes but the last.
  virtual void download(Region source, const Consumer& consume) = 0;
  /// May compile these in parallel, ahead of use. Failures are left for `compile` to report.
  virtual void prepare(const std::vector<Kernel>& /*kernels*/) {}
  /// `buffers` follows the Plan's.
  virtual std::unique_ptr<Program> compile(const Plan& plan,
                                           const std::vector<Region>& buffers) = 0;
  virtual std::unique_ptr<Recording> record(const Sample& sample) = 0;
};

}  // namespace gpuprim
