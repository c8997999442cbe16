#include <cub/device/device_scan.cuh>
#include <cuda/functional>

#include "primitives/common/cub_narrow.cuh"
#include "primitives/common/cub_operands.cuh"
#include "primitives/scan/scan.hpp"

namespace gpuprim {
namespace {

template <class T>
cudaError_t sum(LibraryCall& call, const Scan& scan) {
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<T>("output");
  return scan.inclusive ? cub::DeviceScan::InclusiveSum(call.scratch, call.scratch_bytes, input,
                                                        output, call.count, stream_of(call))
                        : cub::DeviceScan::ExclusiveSum(call.scratch, call.scratch_bytes, input,
                                                        output, call.count, stream_of(call));
}

template <class T, class Sum>
cudaError_t wide_sum(LibraryCall& call, const Scan& scan, Sum zero) {
  using Device = cub::DeviceScan;
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<Sum>("output");
  const cuda::std::plus<Sum> plus;
  return scan.inclusive ? Device::InclusiveScanInit(call.scratch, call.scratch_bytes, input, output,
                                                    plus, zero, call.count, stream_of(call))
                        : Device::ExclusiveScan(call.scratch, call.scratch_bytes, input, output,
                                                plus, zero, call.count, stream_of(call));
}

template <class T, class Pick>
cudaError_t extreme(LibraryCall& call, const Scan& scan, Pick pick) {
  const auto* input = call.buffer<const T>("input");
  auto* output = call.buffer<T>("output");
  return scan.inclusive ? cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, input,
                                                         output, pick, call.count, stream_of(call))
                        : cub::DeviceScan::ExclusiveScan(call.scratch, call.scratch_bytes, input,
                                                         output, pick, initial_value<T>(scan.op),
                                                         call.count, stream_of(call));
}

}  // namespace

int cub_scan(LibraryCall& call, const Scan& scan) {
  if (is_narrow(scan.type)) {
    return with_narrow_summand(scan.type, [&](auto item, auto zero) {
      return wide_sum<decltype(item)>(call, scan, zero);
    });
  }
  return with_type(scan.type, [&](auto zero) {
    using T = decltype(zero);
    if (scan.op == Operator::sum) return sum<Wrapping<T>>(call, scan);
    return scan.op == Operator::min ? extreme<T>(call, scan, cuda::minimum<>{})
                                    : extreme<T>(call, scan, cuda::maximum<>{});
  });
}

}  // namespace gpuprim
