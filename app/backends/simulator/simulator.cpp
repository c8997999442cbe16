#include "backends/simulator/simulator.hpp"

#include <cstring>

#include "backends/simulator/dispatch.hpp"
#include "base/recent.hpp"
#include "data/order.hpp"
#include "shaders/module_facts.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim::simulator {
namespace {

struct HostMemory : Memory {
  explicit HostMemory(std::uint64_t size) : bytes(size) {}

  /// Regions name their memory as const, whatever is done to it.
  mutable std::vector<std::byte> bytes;
};

std::span<std::byte> bytes_in(const Region& region) {
  if (region.bytes == 0) return {};
  return std::span(static_cast<const HostMemory*>(region.memory)->bytes)
      .subspan(region.offset, region.bytes);
}

std::uint64_t hash_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::uint64_t item_at(std::span<const std::byte> bytes, std::size_t offset, std::size_t size) {
  std::uint64_t item = 0;
  std::memcpy(&item, &bytes[offset], size);
  return item;
}

void transfer(const Fill& fill) {
  const std::span<std::byte> bytes = bytes_in(fill.region);
  for (std::size_t offset = 0; offset + 4 <= bytes.size(); offset += 4)
    std::memcpy(&bytes[offset], &fill.word, 4);
}

void transfer(const Copy& copy) {
  std::ranges::copy(bytes_in(copy.from), bytes_in(copy.to).begin());
}

bool holds(const Fill& fill) {
  const std::span<const std::byte> bytes = bytes_in(fill.region);
  const std::size_t size = fill.region.has_whole_words() ? 4 : 1;
  for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
    if (item_at(bytes, offset, size) != fill.word >> (32 - 8 * size)) return false;
  }
  return true;
}

bool holds(const Comparison& comparison) {
  const std::span<const std::byte> actual = bytes_in(comparison.actual);
  const std::span<const std::byte> low = bytes_in(comparison.low);
  const std::span<const std::byte> high = bytes_in(comparison.high);
  const std::size_t size = bytes_of(comparison.unit());
  for (std::size_t at = 0; at < actual.size(); at += size) {
    if (!is_between(comparison.unit(), item_at(actual, at, size), item_at(low, at, size),
                    item_at(high, at, size)))
      return false;
  }
  return true;
}

/// By step: a grid that counts as visible, as the last barrier for indirect dispatches found it.
using EarlyGrids = std::map<std::size_t, std::vector<std::byte>>;

struct SimulatedProgram : Program {
  /// Call this before each step. A device may read such a grid at any time after that barrier.
  void follow_early_grids(std::size_t step, EarlyGrids& early) const {
    const auto grid_of = [&](const Step& each) {
      const Slice slice = std::get<Slice>(each.groups);
      const auto bytes = bytes_in(regions[slice.buffer]).subspan(slice.offset, sizeof(Grid));
      return std::vector<std::byte>(bytes.begin(), bytes.end());
    };
    const Step& own = plan.steps[step];
    if (!own.overlaps_previous && plan.reads_grids_from(step)) {
      for (std::size_t later = step; later < plan.steps.size(); ++later) {
        if (plan.steps[later].is_grid_visible) early[later] = grid_of(plan.steps[later]);
      }
    }
    if (!own.is_grid_visible || !early.contains(step) || early.at(step) == grid_of(own)) return;
    throw FaultFound(
        {.message = fmt::format("pass '{}' takes its grid as ready, but that has changed since the "
                                "last barrier for indirect dispatches",
                                own.name)});
  }

  /// Its buffers, with what the Plan has put in each before the first step counted as defined. The
  /// rest of an input is its owner's, and so is defined too.
  std::vector<Storage> storages() const {
    std::vector<Storage> all;
    for (const Buffer& buffer : plan.buffers) {
      const bool is_blank = buffer.role != BufferRole::input &&
                            buffer.role != BufferRole::persistent && buffer.starts_as.empty() &&
                            !buffer.starts_as_words();
      std::uint64_t defined = is_blank ? 0 : buffer.bytes;
      for (const Transfer& step : plan.before)
        defined = std::max(defined, step.to.buffer == all.size() ? step.bytes : 0);
      all.emplace_back(fmt::format("'{}'", buffer.name), Space::buffer,
                       bytes_in(regions.at(all.size()).first(buffer.bytes)), defined);
    }
    return all;
  }

  /// The inputs choose the schedule, so that a case's seed does.
  std::uint64_t next_seed() const {
    std::uint64_t seed = ++runs;
    for (std::size_t index = 0; index < plan.buffers.size(); ++index)
      seed += plan.buffers[index].role == BufferRole::input ? hash_of(bytes_in(regions[index])) : 0;
    return seed;
  }

  Plan plan;
  std::vector<Region> regions;
  std::vector<Launch> launches;
  mutable std::uint64_t runs = 0;
};

class SimulatedSample : public Recording {
 public:
  explicit SimulatedSample(Sample sample) : sample_(std::move(sample)) {}

  Reading run() override {
    for (const Fill& fill : sample_.fills) transfer(fill);
    for (const Copy& copy : sample_.copies) transfer(copy);
    for (const auto& step : sample_.before)
      std::visit([](const auto& each) { transfer(each); }, step);
    const auto& program = static_cast<const SimulatedProgram&>(*sample_.program);
    Run run(program.launches, program.storages(), program.next_seed());
    EarlyGrids early;
    for (std::size_t step = 0; step < program.launches.size(); ++step) {
      program.follow_early_grids(step, early);
      dispatch(run, step);
    }
    require_defined_outputs(run, program);
    for (const Copy& copy : sample_.after) transfer(copy);

    const auto is_right = [](const auto& expectation) { return holds(expectation); };
    Reading reading{.times_us = {std::nullopt},
                    .mismatch = !std::ranges::all_of(sample_.expected_fills, is_right) ||
                                !std::ranges::all_of(sample_.comparisons, is_right),
                    .warnings = run.warnings()};
    for (const Comparison& each : sample_.comparisons)
      reading.checksum += is_float(each.type) ? hash_of(bytes_in(each.actual)) : 0;
    return reading;
  }

 private:
  void require_defined_outputs(Run& run, const SimulatedProgram& program) const {
    for (std::size_t index = 0; index < program.regions.size(); ++index) {
      const BufferRole role = program.plan.buffers[index].role;
      const Storage& buffer = run.buffers()[index];
      std::uint64_t end =
          role == BufferRole::output || role == BufferRole::intermediate ? buffer.size() : 0;
      for (const Copy& copy : sample_.after)
        end =
            std::max(end, copy.from.memory == program.regions[index].memory ? copy.from.bytes : 0);
      if (const auto found = buffer.first_undefined_store(end))
        run.fail_on_doubt(found->doubt, found->site,
                          fmt::format("reaches byte {} of {}", found->offset, buffer.name()));
    }
  }

  Sample sample_;
};

struct Shader {
  std::shared_ptr<const Code> code;
  ShaderInterface interface;
};

class Simulator : public Backend {
 public:
  Simulator(Device device, CompileSettings settings)
      : device_(std::move(device)), settings_(std::move(settings)) {}

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return std::make_unique<HostMemory>(bytes);
  }
  void upload(Region target, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, bytes_in(target).begin());
  }
  void download(Region source, const Consumer& consume) override {
    if (source.bytes != 0) consume(bytes_in(source));
  }

  std::unique_ptr<Program> compile(const Plan& plan, const std::vector<Region>& buffers) override {
    if (plan.steps.size() > most_steps)
      throw Unsupported("the simulator takes at most {} passes", most_steps);
    auto program = std::make_unique<SimulatedProgram>();
    program->plan = plan;
    program->regions = buffers;
    for (const Step& step : plan.steps) {
      const std::shared_ptr<const Shader> shader = shader_for(step.kernel);
      program->launches.push_back(launch_of(step, *shader, plan));
      program->note_writers(step, shader->interface);
    }
    return program;
  }

  std::unique_ptr<Recording> record(const Sample& sample) override {
    return std::make_unique<SimulatedSample>(sample);
  }

 private:
  std::shared_ptr<const Shader> shader_for(const Kernel& kernel) {
    if (auto kept = shaders_.use(kernel)) return kept;
    const Spirv spirv = compile_kernel(kernel, settings_);
    const ShaderInterface interface = kernel.user ? reflect(spirv, kernel) : ShaderInterface();
    const ModuleFacts facts = facts_of(spirv, kernel);
    require_features(facts, kernel);
    require_room(facts, kernel, device_.limits);
    Code code = translate(specialized(spirv, kernel), kernel);
    code.workgroup = facts.workgroup;
    if (code.sites.size() >> site_bits != 0)
      throw Unsupported("{} is too long for the simulator", kernel.path);
    return shaders_.keep(kernel, {std::make_shared<const Code>(std::move(code)), interface});
  }

  void require_features(const ModuleFacts& facts, const Kernel& kernel) const {
    const DeviceLimits& limits = device_.limits;
    const auto [width, height, depth] = facts.workgroup;
    if (std::uint64_t{width} * height * depth > limits.max_workgroup)
      throw Unsupported("{} has a workgroup of {} x {} x {}, over the device's limit of {} threads",
                        kernel.path, width, height, depth, limits.max_workgroup);
    for (const auto& [capability, is_there, name] :
         {std::tuple(spv::CapabilityInt64, limits.int64, "shaderInt64"),
          {spv::CapabilityFloat64, limits.float64, "shaderFloat64"},
          {spv::CapabilityStorageBuffer8BitAccess, limits.storage8, "storageBuffer8BitAccess"},
          {spv::CapabilityStorageBuffer16BitAccess, limits.storage16, "storageBuffer16BitAccess"},
          {spv::CapabilityInt64Atomics, limits.atomics64, "64-bit atomics"}}) {
      if (!is_there && has(facts.capabilities, capability))
        throw Unsupported("{} needs {}, which the device lacks", kernel.path, name);
    }
  }

  Launch launch_of(const Step& step, const Shader& shader, const Plan& plan) const {
    require_fit(shader.interface, step);
    const std::uint32_t pinned = step.kernel.pinned_subgroup;
    Launch launch{.step = step,
                  .code = shader.code,
                  .lanes = pinned != 0 ? pinned : device_.subgroup.measured};
    for (const Binding& binding : step.bindings) {
      const auto descriptor = shader.interface.descriptors.find(binding.place);
      if (descriptor == shader.interface.descriptors.end()) continue;
      const std::uint64_t room = plan.buffers.at(binding.slice.buffer).bytes;
      const auto [offset, bytes] = bound_range(binding, descriptor->second, room, device_.limits);
      launch.descriptors[binding.place] = {binding.slice.buffer, offset,
                                           std::min(bytes, room - std::min(offset, room))};
    }
    launch.push_words = step.push_words([](Slice slice) {
      return pointer::to_region(pointer::first_buffer + slice.buffer) + slice.offset;
    });
    return launch;
  }

  Device device_;
  CompileSettings settings_;
  Recent<Kernel, Shader> shaders_{64};
};

}  // namespace
}  // namespace gpuprim::simulator

namespace gpuprim {

std::unique_ptr<Backend> open_simulator(const Device& device, const std::string& kernel_dir,
                                        const Params& compilers) {
  return std::make_unique<simulator::Simulator>(device,
                                                settings_for(device, kernel_dir, compilers));
}

}  // namespace gpuprim
