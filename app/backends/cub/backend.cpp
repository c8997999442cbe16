#include <fmt/format.h>

#include <map>

#include "backends/cub/cub.hpp"
#include "backends/cub/handles.hpp"
#include "backends/cub/harness.hpp"
#include "backends/tally.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

using namespace cuda;

constexpr std::uint64_t staging_bytes = 16 << 20;

HostMemory host_memory(std::size_t bytes) {
  return make<HostMemory>(
      [&](void** made) { return cudaHostAlloc(made, bytes, cudaHostAllocMapped); });
}

DeviceMemory device_memory(std::size_t bytes) {
  return make<DeviceMemory>([&](void** made) { return cudaMalloc(made, bytes); });
}

void invoke(const LibraryFunction& function, LibraryCall& call) {
  require_success(static_cast<cudaError_t>(function(call)));
}

struct Allocation : Memory {
  DeviceMemory memory;
};

void* pointer_to(Region region) {
  return static_cast<std::byte*>(static_cast<const Allocation&>(*region.memory).memory.get()) +
         region.offset;
}

struct BoundCall : Program {
  std::vector<LibraryFunction> before;
  LibraryFunction timed;
  LibraryFunction after;
  bool waits_for_device = false;
  std::map<std::string, void*> buffers;

  void enqueue(const LibraryFunction& function, cudaStream_t stream) const {
    if (!function) return;
    LibraryCall call{
        .find =
            [&](const char* name) { return buffers.contains(name) ? buffers.at(name) : nullptr; },
        .stream = stream};
    invoke(function, call);
  }
};

/// The whole sample is one graph with its events inside, so no launch latency is charged to CUB.
/// A call that waits for the device cannot be in a graph, and its sample is enqueued for each run.
class RecordedSample : public Recording {
 public:
  RecordedSample(const Sample& sample, cudaStream_t stream, Mailbox& mailbox, std::uint32_t* tally)
      : sample_(sample), stream_(stream), mailbox_(&mailbox), tally_(tally) {
    if (call().waits_for_device) return;
    const Graph graph = capture(stream, [&] { enqueue(cudaEventRecordExternal); });
    graph_ =
        make<RunnableGraph>([&](auto* made) { return cudaGraphInstantiate(made, graph.get()); });
  }

  Reading run() override {
    mailbox_->renew();
    if (graph_) {
      require_success(cudaGraphLaunch(graph_.get(), stream_));
    } else {
      enqueue(cudaEventRecordDefault);
    }
    require_success(cudaStreamSynchronize(stream_));
    float milliseconds = 0;
    require_success(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()));
    Reading reading = mailbox_->read(blocks_);
    reading.times_us = {milliseconds > 0 ? std::optional(milliseconds * 1e3) : std::nullopt};
    return reading;
  }

 private:
  const BoundCall& call() const { return static_cast<const BoundCall&>(*sample_.program); }

  void copy_tally(void* to, const void* from) const {
    require_success(cudaMemcpyAsync(to, from, sizeof(Tally), cudaMemcpyDefault, stream_));
  }

  void enqueue(unsigned event_flags) {
    const Sample& sample = sample_;
    blocks_ = 0;
    copy_tally(tally_, &mailbox_->start);
    for (const auto& [region, word] : sample.fills) {
      cuda::fill(pointer_to(region), region.bytes, word, stream_);
    }
    for (const auto& [from, to] : sample.copies) {
      if (from.bytes == 0) continue;
      require_success(cudaMemcpyAsync(pointer_to(to), pointer_to(from), from.bytes,
                                      cudaMemcpyDeviceToDevice, stream_));
    }
    for (const LibraryFunction& step : call().before) call().enqueue(step, stream_);
    for (const Region& region : sample.reads) {
      cuda::read(pointer_to(region), region.bytes, tally_ + sizeof(Tally) / 4, stream_);
    }
    require_success(cudaEventRecordWithFlags(start_.get(), stream_, event_flags));
    call().enqueue(call().timed, stream_);
    require_success(cudaEventRecordWithFlags(end_.get(), stream_, event_flags));
    call().enqueue(call().after, stream_);
    for (const auto& [region, word] : sample.expected_fills) {
      blocks_ += expect_word(pointer_to(region), region.bytes, word, tally_, stream_);
    }
    for (const auto& [actual, low, high, type] : sample.comparisons) {
      blocks_ +=
          is_float(type)
              ? expect_between(pointer_to(actual), pointer_to(low), pointer_to(high), actual.bytes,
                               bytes_of(type), tally_, stream_)
              : expect_equal(pointer_to(actual), pointer_to(low), actual.bytes, tally_, stream_);
    }
    copy_tally(&mailbox_->end, tally_);
    require_success(cudaGetLastError());
  }

  Sample sample_;
  cudaStream_t stream_;
  Mailbox* mailbox_;
  /// On the device: a Tally, and then a word that nothing reads.
  std::uint32_t* tally_;
  /// Of all the comparisons.
  std::uint32_t blocks_ = 0;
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
      poison_ = next_poison(poison_);
      std::fill_n(static_cast<std::uint32_t*>(staging_.get()), ceil_div(size, 4), poison_);
      require_success(
          cudaMemcpy(staging_.get(), pointer_to(source.after(done)), size, cudaMemcpyDeviceToHost));
      consume({static_cast<const std::byte*>(staging_.get()), size});
    }
  }

  std::unique_ptr<Program> compile(const Plan& plan, const std::vector<Region>& buffers) override {
    auto call = std::make_unique<BoundCall>();
    call->before = plan.before_library_call;
    call->timed = plan.library_call;
    call->after = plan.after_library_call;
    call->waits_for_device = plan.library_waits_for_device;
    for (std::size_t index = 0; index < plan.buffers.size(); ++index)
      call->buffers[plan.buffers[index].name] = pointer_to(buffers.at(index));
    return call;
  }

  std::unique_ptr<Recording> record(const Sample& sample) override {
    return std::make_unique<RecordedSample>(sample, stream_.get(), *mailbox_,
                                            static_cast<std::uint32_t*>(tally_.get()));
  }

  /// Only the call itself says where its result ends up, so it is captured into a graph, not run.
  LibraryNeeds dry_run(const LibraryFunction& function, bool may_end_in_input) override {
    LibraryCall call;
    invoke(function, call);
    if (!may_end_in_input || call.obstacle != nullptr)
      return {call.scratch_bytes, false, call.waits_for_device, call.obstacle};
    const DeviceMemory scratch = device_memory(std::max<std::size_t>(call.scratch_bytes, 1));
    call.find = [&](const char* /*name*/) { return scratch.get(); };
    call.scratch = scratch.get();
    call.stream = stream_.get();
    capture(stream_.get(), [&] { invoke(function, call); });
    return {call.scratch_bytes, call.ended_in_input};
  }

 private:
  Stream stream_ = make<Stream>(cudaStreamCreate);
  HostMemory staging_ = host_memory(staging_bytes);
  HostMemory mailbox_memory_ = host_memory(sizeof(Mailbox));
  Mailbox* mailbox_ = new (mailbox_memory_.get()) Mailbox{};
  DeviceMemory tally_ = device_memory(sizeof(Tally) + 4);
  std::uint32_t poison_ = 0;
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
    if (!cuda::compiled_for(gpu.major, gpu.minor)) {
      throw Unsupported(
          "CUB was built for another GPU; configure with -DCMAKE_CUDA_ARCHITECTURES={}{}",
          gpu.major, gpu.minor);
    }
    require_success(cudaSetDevice(index));
    return std::make_unique<CubBackend>();
  }
  throw Unsupported("CUDA does not see the GPU with UUID {}", device.uuid);
}

std::string cub_version() {
  const int number = cuda::cub_version_number();
  return fmt::format("{}.{}.{}", number / 100000, number / 100 % 1000, number % 100);
}

}  // namespace gpuprim
