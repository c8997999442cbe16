#include <cub/device/device_histogram.cuh>

#include "backends/cub/calls.hpp"

namespace gpuprim::cub_calls {
namespace {

template <class Level>
cudaError_t count_between_levels(Call& call) {
  return cub::DeviceHistogram::HistogramEven(
      call.scratch, call.scratch_bytes, static_cast<const std::uint32_t*>(call.input),
      static_cast<std::uint32_t*>(call.output), static_cast<int>(call.buckets) + 1, Level{0},
      static_cast<Level>(call.buckets), call.count, call.stream);
}

}  // namespace

cudaError_t histogram(Call& call) {
  return call.float_levels ? count_between_levels<float>(call)
                           : count_between_levels<std::uint32_t>(call);
}

}  // namespace gpuprim::cub_calls
