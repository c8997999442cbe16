#include "backends/vulkan/vulkan.hpp"

#include <cstring>

#include "backends/vulkan/recording.hpp"

namespace gpuprim {
namespace {

using namespace vulkan;

constexpr std::uint64_t staging_bytes = 16 << 20;

class VulkanBackend : public Backend {
 public:
  VulkanBackend(std::shared_ptr<VulkanInstance> instance, Device device, VulkanOptions options)
      : context_(std::move(instance), std::move(device), std::move(options)),
        staging_(context_.allocate(staging_bytes, true)),
        evidence_(context_) {}

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return translating_errors([&] { return context_.allocate(bytes, false); });
  }

  void upload(Region target, std::span<const std::byte> bytes) override {
    for (std::uint64_t done = 0; done < bytes.size(); done += staging_bytes) {
      const std::uint64_t size = std::min(staging_bytes, bytes.size() - done);
      std::memcpy(staging_->mapped, &bytes[done], size);
      transfer({staging_.get(), 0, size}, target.after(done));
    }
  }

  void download(Region source, const Consumer& consume) override {
    for (std::uint64_t done = 0; done < source.bytes; done += staging_bytes) {
      const std::uint64_t size = std::min(staging_bytes, source.bytes - done);
      poison_ = next_poison(poison_);
      std::fill_n(static_cast<std::uint32_t*>(staging_->mapped), ceil_div(size, 4), poison_);
      transfer(source.after(done).first(size), {staging_.get(), 0, size});
      consume({static_cast<const std::byte*>(staging_->mapped), size});
    }
  }

  void prepare(const std::vector<Kernel>& kernels) override { context_.build_in_parallel(kernels); }

  std::unique_ptr<Program> compile(const Plan& plan, const std::vector<Region>& buffers) override {
    return translating_errors([&] { return bind_program(context_, plan, buffers); });
  }

  std::unique_ptr<Recording> record(const Sample& sample) override {
    return translating_errors([&] { return record_sample(context_, sample, evidence_); });
  }

  std::string driver_notes(const Kernel& kernel) override {
    return translating_errors([&] { return context_.driver_notes(kernel); });
  }

 private:
  void transfer(Region from, Region to) {
    translating_errors([&] {
      const vk::raii::CommandBuffer commands = context_.begin_commands();
      full_barrier(commands);
      copy_region(commands, from, to);
      full_barrier(commands);
      context_.end_commands(commands);
      context_.submit_and_wait({&commands, 1});
    });
  }

  Context context_;
  std::unique_ptr<Allocation> staging_;
  Evidence evidence_;
  std::uint32_t poison_ = 0;
};

}  // namespace

Vulkan::Vulkan(const VulkanOptions& options)
    : options_(options), instance_(std::make_shared<VulkanInstance>(options)) {
  for (const vk::raii::PhysicalDevice& gpu : instance_->gpus) {
    Device device = describe(gpu, options.queue);
    device.key = std::to_string(devices_.size());
    devices_.push_back(std::move(device));
  }
}

std::unique_ptr<Backend> Vulkan::open(const Device& device) const {
  if (!device.unusable.empty()) throw NoDevice("cannot use {}: {}", device.name, device.unusable);
  try {
    return std::make_unique<VulkanBackend>(instance_, device, options_);
  } catch (const std::exception& error) {
    throw NoDevice("cannot open {}: {}", device.name, error.what());
  }
}

}  // namespace gpuprim
