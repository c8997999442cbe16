#pragma once

#include <memory>
#include <optional>

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

/// A backend with what timing on it needs.
class TimedBackend {
 public:
  TimedBackend(std::unique_ptr<Backend> backend, const Device& device);

  Backend& backend() const { return *backend_; }
  /// Memory that no case uses, larger than any cache.
  Region flush();
  /// What the timer reads around no work, in the conditions of a sample.
  double empty_region_us();

 private:
  std::unique_ptr<Backend> backend_;
  std::uint64_t flush_bytes_;
  std::unique_ptr<Memory> flush_;
  std::optional<double> empty_region_us_;
};

}  // namespace gpuprim
