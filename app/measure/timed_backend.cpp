#include "measure/timed_backend.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace gpuprim {
namespace {

/// Vulkan does not give cache sizes. This is twice the largest on any GPU that we know of.
constexpr std::uint64_t gpu_flush_bytes = 256 << 20;
/// A software device reads slowly, and its times are not a GPU's anyway.
constexpr std::uint64_t software_flush_bytes = 4 << 20;
constexpr int empty_region_samples = 21;

}  // namespace

TimedBackend::TimedBackend(std::unique_ptr<Backend> backend, const Device& device)
    : backend_(std::move(backend)),
      flush_bytes_(device.is_software()
                       ? software_flush_bytes
                       : std::min(gpu_flush_bytes, device.limits.memory_bytes / 128 * 16)) {}

Region TimedBackend::flush() {
  if (!flush_) {
    flush_ = backend_->allocate(flush_bytes_);
    // Memory that was never written may all be one page of zeros, which would evict nothing.
    const auto nothing = backend_->compile({}, {});
    backend_->record({.fills = {{{flush_.get(), 0, flush_bytes_}, 1}}, .program = nothing.get()})
        ->run();
  }
  return {flush_.get(), 0, flush_bytes_};
}

double TimedBackend::empty_region_us() {
  if (!empty_region_us_) {
    const auto nothing = backend_->compile({}, {});
    const auto recording = backend_->record({.reads = {flush()}, .program = nothing.get()});
    std::vector<double> times(empty_region_samples);
    for (double& time : times) time = recording->run().times_us.front().value_or(0);
    empty_region_us_ = median(times);
  }
  return *empty_region_us_;
}

}  // namespace gpuprim
