#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "backends/finding.hpp"
#include "base/errors.hpp"
#include "data/element_type.hpp"
#include "plan/plan.hpp"

namespace gpuprim {

struct ShaderInterface;

/// Nothing more can be trusted in this process.
using DeviceLost = Error<struct DeviceLostTag>;
/// The device claimed to have finished work that it did not do.
using NothingRan = Error<struct NothingRanTag>;

/// Poison on each side of every buffer, which must survive each run.
inline constexpr std::uint64_t guard_bytes = 4096;

/// A word that no recent poison has had.
constexpr std::uint32_t next_poison(std::uint32_t poison) { return poison + 0x9E3779B9; }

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
  bool has_whole_words() const { return (offset | bytes) % 4 == 0; }
};

/// What limits how many threads of a kernel run at once, as far as the driver says.
struct Occupancy {
  /// For each thread.
  std::optional<std::uint32_t> registers;
  /// The registers, or on some drivers the instructions, that were spilled to memory.
  std::optional<std::uint32_t> spills;
};

/// A Plan, compiled and bound to memory.
class Program : public Resource {
 public:
  virtual Occupancy occupancy(std::size_t /*step*/) const { return {}; }
  void note_writers(const Step& step, const ShaderInterface& shader);

  /// By a buffer's place in the Plan: the users' shaders that may write it through a descriptor.
  std::map<std::size_t, std::set<std::string>> writers;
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

  /// What to compare at a time, since narrow items may start or end within a word.
  ElementType unit() const {
    return is_float(type) || actual.has_whole_words() ? type : ElementType::u8;
  }
};

/// What the device does for one run, in the order of these members. Only the program is timed.
struct Sample {
  /// Fills have whole words. They must not overlap the copies, but in a word where a copy ends.
  std::vector<Fill> fills;
  std::vector<Copy> copies;
  /// These and `after` run one by one. The CUB backend takes none.
  std::vector<std::variant<Fill, Copy>> before;
  /// Read one after the other, to set the state of the caches.
  std::vector<Region> reads;
  const Program* program = nullptr;
  bool time_each_step = false;
  std::vector<Copy> after;
  /// One that starts within a word expects four equal bytes.
  std::vector<Fill> expected_fills;
  std::vector<Comparison> comparisons;
};

struct Reading {
  /// The whole program, or each step. A time is missing where the timer gave no usable reading.
  std::vector<std::optional<double>> times_us;
  bool mismatch = false;
  /// Of the floats that were compared with bounds.
  std::uint64_t checksum = 0;
  std::vector<Finding> warnings;
};

class Recording : public Resource {
 public:
  /// Waits for the device to finish. Throws NothingRan unless this run's comparisons all ran.
  virtual Reading run() = 0;
};

/// Failures are Unsupported (no room), CaseError or DeviceLost.
class Backend : public Resource {
 public:
  using Consumer = std::function<void(std::span<const std::byte>)>;

  virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;
  virtual void upload(Region target, std::span<const std::byte> bytes) = 0;
  /// Hands over consecutive pieces, each a multiple of 8 bytes but the last. They pass through host
  /// memory that is poisoned first, so a transfer that was dropped cannot show an earlier one's
  /// data.
  virtual void download(Region source, const Consumer& consume) = 0;
  /// May compile these in parallel, ahead of use. Failures are left for `compile` to report.
  virtual void prepare(const std::vector<Kernel>& /*kernels*/) {}
  /// `buffers` follows the Plan's. A descriptor reaches to the end of its buffer's Region.
  virtual std::unique_ptr<Program> compile(const Plan& plan,
                                           const std::vector<Region>& buffers) = 0;
  virtual std::unique_ptr<Recording> record(const Sample& sample) = 0;
  /// The driver's statistics and assembly for the kernel, as far as it gives them.
  virtual std::string driver_notes(const Kernel& /*kernel*/) { return ""; }
  /// For a backend that runs library calls. It runs nothing on the device.
  virtual LibraryNeeds dry_run(const LibraryFunction& /*function*/, bool /*may_end_in_input*/) {
    return {};
  }
};

}  // namespace gpuprim
