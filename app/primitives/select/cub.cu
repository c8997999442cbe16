#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <cstring>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "primitives/common/cub_operands.cuh"
#include "primitives/select/cub.hpp"

namespace gpuprim {
namespace {

template <class T>
struct IsBelow {
  T threshold;
  __device__ bool operator()(T item) const { return item < threshold; }
};

template <class T, class Value>
struct HasItemBelow {
  T threshold;
  __device__ bool operator()(const thrust::tuple<T, Value>& pair) const {
    return thrust::get<0>(pair) < threshold;
  }
};

template <class Value, class T>
int compact_pairs(LibraryCall& call, T threshold) {
  const auto zipped = [&](const char* items, const char* values) {
    return thrust::make_zip_iterator(
        thrust::make_tuple(call.buffer<T>(items), call.buffer<Value>(values)));
  };
  return cub::DeviceSelect::If(call.scratch, call.scratch_bytes, zipped("input", "input_values"),
                               zipped("output", "values"),
                               call.buffer<std::uint32_t>("output_count"), call.count,
                               HasItemBelow<T, Value>{threshold}, stream_of(call));
}

}  // namespace

int cub_compact(LibraryCall& call, ElementType type, std::uint64_t threshold_bits) {
  return with_type(type, [&](auto threshold) {
    using T = decltype(threshold);
    std::memcpy(&threshold, &threshold_bits, sizeof(T));
    return cub::DeviceSelect::If(call.scratch, call.scratch_bytes, call.buffer<const T>("input"),
                                 call.buffer<T>("output"),
                                 call.buffer<std::uint32_t>("output_count"), call.count,
                                 IsBelow<T>{threshold}, stream_of(call));
  });
}

int cub_compact_pairs(LibraryCall& call, ElementType type, ElementType value_type,
                      std::uint64_t threshold_bits) {
  return with_type(type, [&](auto threshold) {
    std::memcpy(&threshold, &threshold_bits, sizeof(threshold));
    return value_type == ElementType::u32 ? compact_pairs<std::uint32_t>(call, threshold)
                                          : compact_pairs<std::uint64_t>(call, threshold);
  });
}

int cub_run_length(LibraryCall& call, ElementType type) {
  return with_type(type, [&](auto zero) {
    using Bits = SameSizeUnsigned<decltype(zero)>;
    return cub::DeviceRunLengthEncode::Encode(
        call.scratch, call.scratch_bytes, call.buffer<const Bits>("input"),
        call.buffer<Bits>("output"), call.buffer<int>("counts"),
        call.buffer<std::uint32_t>("output_count"), call.count, stream_of(call));
  });
}

}  // namespace gpuprim
