#include <cub/version.cuh>

#include "backends/cub/harness.hpp"

namespace gpuprim::cuda {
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

/// The words of a Tally.
enum Counter : unsigned { blocks, mismatches, checksums };

constexpr unsigned items_per_thread = 8;

struct Finding {
  bool is_expected;
  /// What the item adds to the checksums.
  std::uint64_t hash = 0;
};

template <class Judge>
__global__ void compare_kernel(std::size_t count, Judge judge, std::uint32_t* tally) {
  __shared__ std::uint32_t sums[2];
  if (threadIdx.x < 2) sums[threadIdx.x] = 0;
  __syncthreads();
  bool all_expected = true;
  std::uint64_t hash = 0;
  for (unsigned item = 0; item < items_per_thread; ++item) {
    const std::size_t index =
        (std::size_t{blockIdx.x} * items_per_thread + item) * threads + threadIdx.x;
    if (index >= count) break;
    const Finding finding = judge(index);
    all_expected = all_expected && finding.is_expected;
    hash += finding.hash;
  }
  if (hash != 0) {
    atomicAdd(&sums[0], static_cast<std::uint32_t>(hash));
    atomicAdd(&sums[1], static_cast<std::uint32_t>(hash >> 32));
  }
  __syncthreads();
  if (threadIdx.x < 2 && sums[threadIdx.x] != 0)
    atomicAdd(&tally[checksums + threadIdx.x], sums[threadIdx.x]);
  if (!all_expected) atomicAdd(&tally[mismatches], 1);
  if (threadIdx.x == 0) atomicAdd(&tally[blocks], 1);
}

template <class Judge>
std::uint32_t compare(std::size_t count, Judge judge, std::uint32_t* tally, cudaStream_t stream) {
  constexpr unsigned tile = threads * items_per_thread;
  const auto block_count = static_cast<unsigned>((count + tile - 1) / tile);
  if (count != 0) compare_kernel<<<block_count, threads, 0, stream>>>(count, judge, tally);
  return block_count;
}

template <class Unit>
struct IsWord {
  const Unit* actual;
  Unit word;
  __device__ Finding operator()(std::size_t index) const { return {actual[index] == word}; }
};

template <class Unit>
struct IsEqual {
  const Unit *actual, *expected;
  __device__ Finding operator()(std::size_t index) const {
    return {actual[index] == expected[index]};
  }
};

template <class Bits>
struct IsBetween {
  const void *actual, *low, *high;

  __device__ static Bits ordered(const void* floats, std::size_t index) {
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const Bits bits = static_cast<const Bits*>(floats)[index];
    return static_cast<Bits>((bits & sign) != 0 ? ~bits : bits | sign);
  }
  __device__ static std::uint64_t mixed(std::uint64_t word) {
    word *= 0x9E3779B97F4A7C15;
    return word ^ word >> 29;
  }
  __device__ Finding operator()(std::size_t index) const {
    const Bits item = ordered(actual, index);
    const Bits from = ordered(low, index);
    return {static_cast<Bits>(item - from) <= static_cast<Bits>(ordered(high, index) - from),
            mixed(mixed(mixed(index) ^ item))};
  }
};

using Byte = std::uint8_t;

bool has_whole_words(const void* start, std::size_t bytes) {
  return (reinterpret_cast<std::uintptr_t>(start) | bytes) % 4 == 0;
}

}  // namespace

int cub_version_number() { return CUB_VERSION; }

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

std::uint32_t expect_word(const void* actual, std::size_t bytes, std::uint32_t word,
                          std::uint32_t* tally, cudaStream_t stream) {
  if (!has_whole_words(actual, bytes))
    return compare(bytes, IsWord<Byte>{static_cast<const Byte*>(actual), static_cast<Byte>(word)},
                   tally, stream);
  return compare(bytes / 4, IsWord<std::uint32_t>{static_cast<const std::uint32_t*>(actual), word},
                 tally, stream);
}

std::uint32_t expect_equal(const void* actual, const void* expected, std::size_t bytes,
                           std::uint32_t* tally, cudaStream_t stream) {
  if (!has_whole_words(actual, bytes))
    return compare(
        bytes, IsEqual<Byte>{static_cast<const Byte*>(actual), static_cast<const Byte*>(expected)},
        tally, stream);
  const IsEqual<std::uint32_t> judge{static_cast<const std::uint32_t*>(actual),
                                     static_cast<const std::uint32_t*>(expected)};
  return compare(bytes / 4, judge, tally, stream);
}

std::uint32_t expect_between(const void* actual, const void* low, const void* high,
                             std::size_t bytes, std::uint32_t float_bytes, std::uint32_t* tally,
                             cudaStream_t stream) {
  if (float_bytes == 2)
    return compare(bytes / 2, IsBetween<std::uint16_t>{actual, low, high}, tally, stream);
  return float_bytes == 8
             ? compare(bytes / 8, IsBetween<std::uint64_t>{actual, low, high}, tally, stream)
             : compare(bytes / 4, IsBetween<std::uint32_t>{actual, low, high}, tally, stream);
}

}  // namespace gpuprim::cuda
