#include <fmt/format.h>

#include "backends/cub/cub.hpp"
#include "backends/cub/handles.hpp"
#include "backends/cub/harness.hpp"
#include "backends/cub/plans.hpp"
#include "data/text.hpp"

namespace gpuprim {
namespace {

using namespace cub_calls;

constexpr std::uint64_t staging_bytes = 16 << 20;

HostMemory host_memory(std::size_t bytes) {
  return make<HostMemory>(
      [&](void** made) { return cudaHostAlloc(made, bytes, cudaHostAllocMapped); });
}

struct Allocation : Memory {
  DeviceMemory memory;
};

void* pointer_to(Region region) {
  return static_cast<std::byte*>(static_cast<const Allocation&>(*region.memory).memory.get()) +
         region.offset;
}

struct BoundCall : Program {
  Plan plan;
  std::vector<void*> buffers;
};

/// The whole sample is one graph with its events inside, so no launch latency is charged to CUB.
class RecordedSample : public Recording {
 public:
  RecordedSample(const Sample& sample, cudaStream_t stream, std::uint32_t* flags)
      : stream_(stream), flags_(flags) {
    const Graph graph = capture(stream, [&] { enqueue(sample); });
    graph_ =
        make<RunnableGraph>([&](auto* made) { return cudaGraphInstantiate(made, graph.get()); });
  }

  Reading run() override {
    *flags_ = 0;
    require_success(cudaGraphLaunch(graph_.get(), stream_));
    require_success(cudaStreamSynchronize(stream_));
    float milliseconds = 0;
    require_success(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()));
    return {.times_us = {milliseconds > 0 ? std::optional(milliseconds * 1e3) : std::nullopt},
            .mismatch = *flags_ != 0};
  }

 private:
  void enqueue(const Sample& sample) {
    for (const auto& [region, word] : sample.fills) {
      cub_calls::fill(pointer_to(region), region.bytes, word, stream_);
    }
    for (const auto& [from, to] : sample.copies) {
      if (from.bytes == 0) continue;
      require_success(cudaMemcpyAsync(pointer_to(to), pointer_to(from), from.bytes,
                                      cudaMemcpyDeviceToDevice, stream_));
    }
    for (const Region& region : sample.reads) {
      cub_calls::read(pointer_to(region), region.bytes, flags_ + 1, stream_);
    }
    const auto& call = static_cast<const BoundCall&>(*sample.program);
    require_success(cudaEventRecordWithFlags(start_.get(), stream_, cudaEventRecordExternal));
    cub_calls::enqueue(call.plan, call.buffers, stream_);
    require_success(cudaEventRecordWithFlags(end_.get(), stream_, cudaEventRecordExternal));
    for (const auto& [region, word] : sample.expected_fills) {
      cub_calls::expect_word(pointer_to(region), region.bytes, word, flags_, stream_);
    }
    for (const auto& [actual, low, high, type] : sample.comparisons) {
      cub_calls::expect_between(pointer_to(actual), pointer_to(low), pointer_to(high), actual.bytes,
                                bytes_of(type), flags_, stream_);
    }
    require_success(cudaGetLastError());
  }

  cudaStream_t stream_;
  /// The mismatch flag, then a word that nothing reads.
  std::uint32_t* flags_;
  Event start_ = make<Event>(cudaEventCreate);
  Event end_ = make<Event>(cudaEventCreate);
  RunnableGraph graph_;
};

class CubBackend : public Backend {
 public:
  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    void* memory = nullptr;
    const cudaError_t error = cudaMalloc(&memory, bytes);
    if (error == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // clears it
      throw Unsupported("out of device memory: needed {} more", byte_size_text(bytes));
    }
    require_success(error);
    auto made = std::make_unique<Allocation>();
    made->memory.reset(memory);
    return made;
  }

  void upload(Region target, std::span<const std::byte> bytes) override {
    require_success(
        cudaMemcpy(pointer_to(target), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  }

  void download(Region source, const Consumer& consume) override {
    for (std::uint64_t done = 0; done < source.bytes; done += staging_bytes) {
      const std::uint64_t size = std::min(staging_bytes, source.bytes - done);
      require_success(
          cudaMemcpy(staging_.get(), pointer_to(source.after(done)), size, cudaMemcpyDeviceToHost));
      consume({static_cast<const std::byte*>(staging_.get()), size});
    }
  }

  std::unique_ptr<Program> compile(const Plan& plan, const std::vector<Region>& buffers) override {
    auto call = std::make_unique<BoundCall>();
    call->plan = plan;
    for (const Region& region : buffers) call->buffers.push_back(pointer_to(region));
    return call;
  }

  std::unique_ptr<Recording> record(const Sample& sample) override {
    return std::make_unique<RecordedSample>(sample, stream_.get(),
                                            static_cast<std::uint32_t*>(flags_.get()));
  }

 private:
  Stream stream_ = make<Stream>(cudaStreamCreate);
  HostMemory staging_ = host_memory(staging_bytes);
  HostMemory flags_ = host_memory(8);
};

}  // namespace

std::unique_ptr<Backend> open_cub(const Device& device) {
  constexpr std::uint32_t nvidia = 0x10DE;
  if (device.vendor_id != nvidia) {
    throw Unsupported("CUB needs an NVIDIA GPU, and the device is {}", device.name);
  }
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
    throw Unsupported("CUDA is not available: {}", cudaGetErrorString(error));
  }
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp gpu{};
    require_success(cudaGetDeviceProperties(&gpu, index));
    std::string uuid;
    for (const char byte : gpu.uuid.bytes)
      uuid += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
    if (uuid != replaced(device.uuid, "-", "")) continue;
    if (!cub_calls::compiled_for(gpu.major, gpu.minor)) {
      throw Unsupported(
          "CUB was built for another GPU; configure with -DCMAKE_CUDA_ARCHITECTURES={}{}",
          gpu.major, gpu.minor);
    }
    require_success(cudaSetDevice(index));
    return std::make_unique<CubBackend>();
  }
  throw Unsupported("CUDA does not see the GPU with UUID {}", device.uuid);
}

}  // namespace gpuprim
