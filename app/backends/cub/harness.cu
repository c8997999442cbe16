#include "backends/cub/harness.hpp"

namespace gpuprim::cub_calls {
namespace {

constexpr unsigned threads = 256;

template <class Body>
__global__ void for_each_kernel(std::size_t count, Body body) {
  const std::size_t index = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (index < count) body(index);
}

template <class Body>
void for_each(std::size_t count, cudaStream_t stream, Body body) {
  if (count == 0) return;
  const auto blocks = static_cast<unsigned>((count + threads - 1) / threads);
  for_each_kernel<<<blocks, threads, 0, stream>>>(count, body);
}

struct Fill {
  std::uint32_t* target;
  std::uint32_t word;
  __device__ void operator()(std::size_t index) const { target[index] = word; }
};

struct Read {
  const uint4* source;
  std::uint32_t* sink;
  __device__ void operator()(std::size_t index) const {
    // The store keeps the load alive; nothing reads the sink.
    const uint4 quad = source[index];
    if (quad.x == 1 && quad.y == 22 && quad.z == 333 && quad.w == 4444) *sink = 1;
  }
};

struct ExpectWord {
  const std::uint32_t* actual;
  std::uint32_t word;
  std::uint32_t* mismatch;
  __device__ void operator()(std::size_t index) const {
    if (actual[index] != word) *mismatch = 1;
  }
};

template <class Bits>
struct ExpectBetween {
  const Bits *actual, *low, *high;
  std::uint32_t* mismatch;

  __device__ static Bits ordered(Bits bits) {
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
  __device__ void operator()(std::size_t index) const {
    const Bits from = ordered(low[index]);
    if (ordered(actual[index]) - from > ordered(high[index]) - from) *mismatch = 1;
  }
};

template <class Bits>
void expect_bits_between(const void* actual, const void* low, const void* high, std::size_t bytes,
                         std::uint32_t* mismatch, cudaStream_t stream) {
  for_each(bytes / sizeof(Bits), stream,
           ExpectBetween<Bits>{static_cast<const Bits*>(actual), static_cast<const Bits*>(low),
                               static_cast<const Bits*>(high), mismatch});
}

}  // namespace

bool compiled_for(int major, int minor) {
  constexpr int architectures[] = {__CUDA_ARCH_LIST__};
  for (const int architecture : architectures) {
    if (architecture == major * 100 + minor * 10) return true;
  }
  return false;
}

void fill(void* target, std::size_t bytes, std::uint32_t word, cudaStream_t stream) {
  for_each(bytes / 4, stream, Fill{static_cast<std::uint32_t*>(target), word});
}

void read(const void* source, std::size_t bytes, std::uint32_t* sink, cudaStream_t stream) {
  for_each(bytes / 16, stream, Read{static_cast<const uint4*>(source), sink});
}

void expect_word(const void* actual, std::size_t bytes, std::uint32_t word, std::uint32_t* mismatch,
                 cudaStream_t stream) {
  for_each(bytes / 4, stream,
           ExpectWord{static_cast<const std::uint32_t*>(actual), word, mismatch});
}

void expect_between(const void* actual, const void* low, const void* high, std::size_t bytes,
                    std::uint32_t float_bytes, std::uint32_t* mismatch, cudaStream_t stream) {
  if (float_bytes == 8) {
    expect_bits_between<std::uint64_t>(actual, low, high, bytes, mismatch, stream);
  } else {
    expect_bits_between<std::uint32_t>(actual, low, high, bytes, mismatch, stream);
  }
}

}  // namespace gpuprim::cub_calls
