#include "backends/vulkan/recording.hpp"

#include "backends/vulkan/submissions.hpp"
#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim::vulkan {
namespace {

using Commands = vk::raii::CommandBuffer;
using Stage = vk::PipelineStageFlagBits;
using Access = vk::AccessFlagBits;

constexpr std::uint32_t harness_items = 8;
constexpr std::uint32_t cpu_line_bytes = 64;

/// A Step with its pipeline and its memory.
struct BoundStep {
  std::shared_ptr<const Pipeline> pipeline;
  std::variant<Grid, Region> groups;
  std::vector<std::uint32_t> push;
  bool overlaps_previous;
  bool waits_for_grids = false;
  /// These are set if the kernel has descriptors.
  std::shared_ptr<vk::raii::DescriptorPool> pool;
  std::shared_ptr<vk::raii::DescriptorSets> sets;
};

void bind_descriptors(const Context& context, const Step& step, const std::vector<Region>& buffers,
                      BoundStep& bound) {
  const vk::raii::Device& device = context.device();
  const auto& wanted = bound.pipeline->shader.descriptors;
  const auto count = static_cast<std::uint32_t>(wanted.size());
  const std::array sizes{vk::DescriptorPoolSize(vk::DescriptorType::eStorageBuffer, count),
                         vk::DescriptorPoolSize(vk::DescriptorType::eUniformBuffer, count)};
  const std::vector<vk::DescriptorSetLayout> layouts = bound.pipeline->set_layout_handles();
  bound.pool = std::make_shared<vk::raii::DescriptorPool>(
      device, vk::DescriptorPoolCreateInfo(vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                           layouts.size(), sizes));
  bound.sets = std::make_shared<vk::raii::DescriptorSets>(
      device, vk::DescriptorSetAllocateInfo(**bound.pool, layouts));
  for (const Binding& binding : step.bindings) {
    const auto descriptor = wanted.find(binding.place);
    if (descriptor == wanted.end()) continue;
    const Region buffer = buffers.at(binding.slice.buffer);
    const auto [offset, bytes] =
        bound_range(binding, descriptor->second, buffer.bytes, context.description().limits);
    const vk::DescriptorBufferInfo range(*Allocation::of(buffer).buffer, buffer.offset + offset,
                                         bytes);
    device.updateDescriptorSets(
        vk::WriteDescriptorSet(*bound.sets->at(binding.place.set), binding.place.binding, 0,
                               descriptor_type(descriptor->second), {}, range),
        {});
  }
}

BoundStep bind_step(Context& context, const Step& step, const std::vector<Region>& buffers) {
  const auto region_of = [&](Slice slice) { return buffers.at(slice.buffer).after(slice.offset); };
  BoundStep bound{.pipeline = context.pipeline(step.kernel),
                  .overlaps_previous = step.overlaps_previous};
  require_fit(bound.pipeline->shader, step);
  if (!bound.pipeline->shader.descriptors.empty()) bind_descriptors(context, step, buffers, bound);
  if (const auto* slice = std::get_if<Slice>(&step.groups)) {
    bound.groups = region_of(*slice);
  } else {
    bound.groups = std::get<Grid>(step.groups);
  }
  bound.push = step.push_words([&](Slice slice) {
    const Region region = region_of(slice);
    return Allocation::of(region).address + region.offset;
  });
  return bound;
}

void dispatch(const Commands& commands, const BoundStep& step) {
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *step.pipeline->pipeline);
  for (std::uint32_t set = 0; step.sets && set < step.sets->size(); ++set) {
    commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *step.pipeline->layout, set,
                                *step.sets->at(set), {});
  }
  commands.pushConstants<std::uint32_t>(*step.pipeline->layout, vk::ShaderStageFlagBits::eCompute,
                                        0, step.push);
  if (const auto* region = std::get_if<Region>(&step.groups)) {
    commands.dispatchIndirect(*Allocation::of(*region).buffer, region->offset);
  } else {
    const auto [x, y, z] = std::get<Grid>(step.groups);
    commands.dispatch(x, y, z);
  }
}

/// The narrowest barrier that is right before `step`, as a caller would write it.
void barrier_before(const Commands& commands, const BoundStep& step) {
  vk::PipelineStageFlags stages = Stage::eComputeShader;
  vk::AccessFlags reads = Access::eShaderRead | Access::eShaderWrite | Access::eUniformRead;
  if (step.waits_for_grids) {
    stages |= Stage::eDrawIndirect;
    reads |= Access::eIndirectCommandRead;
  }
  commands.pipelineBarrier(Stage::eComputeShader, stages, {},
                           vk::MemoryBarrier(Access::eShaderWrite, reads), {}, {});
}

struct BoundProgram : Program {
  std::vector<BoundStep> steps;

  Occupancy occupancy(std::size_t step) const override {
    return steps.at(step).pipeline->occupancy;
  }
};

class RecordedSample : public Recording {
 public:
  RecordedSample(Context& context, const Sample& sample, const Evidence& evidence)
      : context_(&context),
        evidence_(&evidence),
        steps_(&static_cast<const BoundProgram&>(*sample.program).steps),
        stamps_(sample.time_each_step ? steps_->size() + 1 : 2),
        scale_(context.timestamp_scale()),
        queries_(context.device(), {{}, vk::QueryType::eTimestamp, stamps_}),
        submissions_(context) {
    prepare(sample);
    // The timed steps share a submission with the last read, so the device is not idle before them.
    run_timed(submissions_.current(), sample.time_each_step);
    verify(sample);
    submissions_.finish();
  }

  Reading run() override {
    return translating_errors([&] {
      auto& mailbox = *static_cast<Mailbox*>(evidence_->mailbox->mapped);
      mailbox.renew();
      submissions_.submit_and_wait();
      const auto [status, ticks] =
          queries_.getResults<std::uint64_t>(0, stamps_, stamps_ * sizeof(std::uint64_t),
                                             sizeof(std::uint64_t), vk::QueryResultFlagBits::e64);
      // A wait can succeed on a lost device, which then never wrote the timestamps.
      if (status != vk::Result::eSuccess) throw DeviceLost("the device did not finish its work");
      Reading reading = mailbox.read(comparing_groups_);
      for (std::uint32_t stamp = 1; stamp < stamps_; ++stamp) {
        reading.times_us.push_back(scale_.elapsed_us(ticks[stamp - 1], ticks[stamp]));
      }
      return reading;
    });
  }

 private:
  Region tally() const { return {evidence_->tally.get(), 0, sizeof(Tally)}; }
  Region sink() const { return {evidence_->tally.get(), sizeof(Tally), 4}; }
  Region in_mailbox(std::size_t offset) const {
    return {evidence_->mailbox.get(), offset, sizeof(Tally)};
  }

  /// Runs a kernel of kernels/harness on `items` items, and returns its number of workgroups.
  /// `regions` become its address arguments.
  std::uint32_t run_harness(const Commands& commands, const std::string& name, Constants constants,
                            std::uint64_t items, const std::map<std::string, Region>& regions,
                            std::uint32_t word = 0) {
    if (items == 0) return 0;
    constants["ITEMS"] = harness_items;
    NamedArguments arguments{{"capacity", static_cast<std::uint32_t>(items)}, {"word", word}};
    std::vector<Region> buffers;
    for (const auto& [member, region] : regions) {
      arguments.emplace_back(member, Slice{buffers.size()});
      buffers.push_back(region);
    }
    const Grid grid = fold_grid(ceil_div(items, std::uint64_t{plain_workgroup} * harness_items),
                                context_->description().limits);
    const Step step = make_step(name, plain_kernel("harness/" + name, constants), grid, arguments);
    dispatch(commands, harness_steps_.emplace_back(bind_step(*context_, step, buffers)));
    return grid[0] * grid[1];
  }

  void barrier() const { full_barrier(submissions_.current()); }

  void transfer(const Fill& fill) {
    submissions_.in_pieces(fill.region.bytes, 1,
                           [&](const Commands& commands, auto at, auto bytes) {
                             commands.fillBuffer(*Allocation::of(fill.region).buffer,
                                                 fill.region.offset + at, bytes, fill.word);
                           });
  }

  void transfer(const Copy& copy) {
    submissions_.in_pieces(copy.from.bytes, 2, [&](const Commands& commands, auto at, auto bytes) {
      copy_region(commands, copy.from.after(at).first(bytes), copy.to.after(at));
    });
  }

  void prepare(const Sample& sample) {
    submissions_.current().resetQueryPool(*queries_, 0, stamps_);
    barrier();
    copy_region(submissions_.current(), in_mailbox(offsetof(Mailbox, start)), tally());
    for (const Fill& fill : sample.fills) transfer(fill);
    if (!std::ranges::all_of(sample.copies, &Region::has_whole_words, &Copy::to)) barrier();
    for (const Copy& copy : sample.copies) transfer(copy);
    for (const auto& step : sample.before) {
      barrier();
      std::visit([&](const auto& each) { transfer(each); }, step);
    }
    const std::uint32_t piece = context_->description().is_cpu_driver() ? cpu_line_bytes : 16;
    for (const Region& region : sample.reads) {
      barrier();
      submissions_.in_pieces(region.bytes, 1, [&](const Commands& commands, auto at, auto bytes) {
        run_harness(commands, "read.comp", {{"PIECE_BYTES", piece}}, bytes / piece,
                    {{"source", region.after(at)}, {"sink", sink()}});
      });
    }
    barrier();
  }

  void run_timed(const Commands& commands, bool time_each_step) const {
    std::uint32_t stamp = 0;
    // The bottom of the pipe waits for all earlier work; the top would wait for none.
    const auto write_timestamp = [&] {
      commands.writeTimestamp(Stage::eBottomOfPipe, *queries_, stamp++);
    };
    write_timestamp();
    for (const BoundStep& step : *steps_) {
      if (&step != steps_->data() && !step.overlaps_previous) barrier_before(commands, step);
      dispatch(commands, step);
      if (time_each_step) write_timestamp();
    }
    if (!time_each_step) write_timestamp();
  }

  void verify(const Sample& sample) {
    barrier();
    for (const Copy& copy : sample.after) {
      transfer(copy);
      barrier();
    }
    for (const Fill& fill : sample.expected_fills) {
      const ElementType unit = fill.region.has_whole_words() ? ElementType::u32 : ElementType::u8;
      Constants expect_word = element_constants(unit);
      expect_word["EXPECT_WORD"] = 1;
      submissions_.in_pieces(
          fill.region.bytes, 1, [&](const Commands& commands, auto at, auto bytes) {
            comparing_groups_ +=
                run_harness(commands, "compare.comp", expect_word, bytes / bytes_of(unit),
                            {{"actual", fill.region.after(at)}, {"tally", tally()}},
                            fill.word << pad_bits(unit));
          });
    }
    for (const Comparison& each : sample.comparisons) {
      submissions_.in_pieces(
          each.actual.bytes, 3, [&](const Commands& commands, auto at, auto bytes) {
            comparing_groups_ +=
                run_harness(commands, "compare.comp", element_constants(each.unit()),
                            bytes / bytes_of(each.unit()),
                            {{"actual", each.actual.after(at)},
                             {"low", each.low.after(at)},
                             {"high", each.high.after(at)},
                             {"tally", tally()}});
          });
    }
    barrier();
    copy_region(submissions_.current(), tally(), in_mailbox(offsetof(Mailbox, end)));
    barrier();
  }

  Context* context_;
  const Evidence* evidence_;
  const std::vector<BoundStep>* steps_;
  std::uint32_t stamps_;
  TimestampScale scale_;
  vk::raii::QueryPool queries_;
  /// These keep alive the pipelines that `submissions_` bind.
  std::vector<BoundStep> harness_steps_;
  std::uint32_t comparing_groups_ = 0;
  Submissions submissions_;
};

}  // namespace

std::unique_ptr<Program> bind_program(Context& context, const Plan& plan,
                                      const std::vector<Region>& buffers) {
  auto program = std::make_unique<BoundProgram>();
  for (const Step& step : plan.steps) {
    BoundStep& bound = program->steps.emplace_back(bind_step(context, step, buffers));
    bound.waits_for_grids = plan.reads_grids_from(program->steps.size() - 1);
    program->note_writers(step, bound.pipeline->shader);
  }
  return program;
}

Evidence::Evidence(const Context& context)
    : mailbox(context.allocate(sizeof(Mailbox), true)),
      tally(context.allocate(sizeof(Tally) + 4, false)) {
  new (mailbox->mapped) Mailbox{};
}

std::unique_ptr<Recording> record_sample(Context& context, const Sample& sample,
                                         const Evidence& evidence) {
  return std::make_unique<RecordedSample>(context, sample, evidence);
}

void full_barrier(const Commands& commands) {
  const vk::MemoryBarrier barrier(Access::eMemoryWrite,
                                  Access::eMemoryRead | Access::eMemoryWrite | Access::eHostRead);
  commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {}, barrier, {},
                           {});
}

void copy_region(const Commands& commands, Region from, Region to) {
  if (from.bytes == 0) return;
  commands.copyBuffer(*Allocation::of(from).buffer, *Allocation::of(to).buffer,
                      vk::BufferCopy(from.offset, to.offset, from.bytes));
}

}  // namespace gpuprim::vulkan
