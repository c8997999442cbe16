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
