#pragma once

#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "backends/backend.hpp"

namespace gpuprim::test {

/// A device in host memory, whose times a test decides. It can run a copy and the clock's probe.
class FakeBackend : public Backend {
 public:
  struct Script {
    /// The time of a run, given the name of its first step, or "" if it has none.
    std::function<std::optional<double>(const std::string& step, const Sample&)> time_us;
  };

  explicit FakeBackend(Script script) : script_(std::move(script)) {}

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    auto memory = std::make_unique<HostMemory>();
    memory->bytes.resize(bytes);
    return memory;
  }
  void upload(Region target, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, bytes_in(target).begin());
  }
  void download(Region source, const Consumer& consume) override { consume(bytes_in(source)); }

  std::unique_ptr<Program> compile(const Plan& plan, const std::vector<Region>& buffers) override {
    auto program = std::make_unique<HostProgram>();
    program->steps = plan.steps.size();
    if (!plan.steps.empty()) program->first_step = plan.steps.front().name;
    if (const auto input = plan.find("input")) {
      program->copy = {buffers[*input].first(plan.buffers[*input].bytes),
                       buffers[*plan.find("output")]};
    }
    return program;
  }

  std::unique_ptr<Recording> record(const Sample& sample) override {
    return std::make_unique<HostRecording>(sample, script_);
  }

 private:
  struct HostMemory : Memory {
    mutable std::vector<std::byte> bytes;
  };
  struct HostProgram : Program {
    std::size_t steps = 0;
    std::string first_step;
    Copy copy;
  };

  class HostRecording : public Recording {
   public:
    HostRecording(Sample sample, const Script& script)
        : sample_(std::move(sample)), script_(&script) {}

    Reading run() override {
      const auto& program = static_cast<const HostProgram&>(*sample_.program);
      for (const auto& [region, word] : sample_.fills) std::ranges::fill(words_in(region), word);
      for (const Copy& each : sample_.copies) copy(each);
      copy(program.copy);
      Reading reading;
      for (const Fill& fill : sample_.expected_fills) {
        const auto words = words_in(fill.region);
        reading.mismatch |= std::cmp_not_equal(std::ranges::count(words, fill.word), words.size());
      }
      for (const Comparison& each : sample_.comparisons)
        reading.mismatch |= !std::ranges::equal(bytes_in(each.actual), bytes_in(each.low));
      reading.times_us.assign(sample_.time_each_step ? program.steps : 1,
                              script_->time_us(program.first_step, sample_));
      return reading;
    }

   private:
    Sample sample_;
    const Script* script_;
  };

  static std::span<std::byte> bytes_in(Region region) {
    if (region.bytes == 0) return {};
    return std::span(static_cast<const HostMemory&>(*region.memory).bytes)
        .subspan(region.offset, region.bytes);
  }
  static std::span<std::uint32_t> words_in(Region region) {
    return {reinterpret_cast<std::uint32_t*>(bytes_in(region).data()), region.bytes / 4};
  }
  static void copy(const Copy& each) {
    std::ranges::copy(bytes_in(each.from), bytes_in(each.to).begin());
  }

  Script script_;
};

}  // namespace gpuprim::test
