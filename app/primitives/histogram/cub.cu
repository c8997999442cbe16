#include <cub/device/device_histogram.cuh>

#include "primitives/common/cub_operands.cuh"
#include "primitives/histogram/histogram.hpp"

namespace gpuprim {
namespace {

template <class Level>
cudaError_t count_between_levels(LibraryCall& call, std::uint32_t buckets) {
  return cub::DeviceHistogram::HistogramEven(
      call.scratch, call.scratch_bytes, call.buffer<const std::uint32_t>("input"),
      call.buffer<std::uint32_t>("output"), static_cast<int>(buckets) + 1, Level{0},
      static_cast<Level>(buckets), call.count, stream_of(call));
}

}  // namespace

int cub_histogram(LibraryCall& call, const Histogram& histogram, bool float_levels) {
  return float_levels ? count_between_levels<float>(call, histogram.buckets)
                      : count_between_levels<std::uint32_t>(call, histogram.buckets);
}

int cub_float_histogram(LibraryCall& call, const Histogram& histogram, float low, float high) {
  return cub::DeviceHistogram::HistogramEven(
      call.scratch, call.scratch_bytes, call.buffer<const float>("input"),
      call.buffer<std::uint32_t>("output"), static_cast<int>(histogram.buckets) + 1, low, high,
      call.count, stream_of(call));
}

}  // namespace gpuprim
