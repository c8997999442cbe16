#include "export/commands.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "export/c_text.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t most_updated_bytes = 65536;

std::string plus(std::uint64_t bytes) { return bytes == 0 ? "" : fmt::format(" + {}u", bytes); }

class Recorder {
 public:
  explicit Recorder(const Package& package) : package_(&package) {}

  /// With the addresses that the commands use declared before them.
  std::string code() const {
    std::string text;
    for (const std::string& member : addressed_) {
      text +=
          fmt::format("  const VkDeviceAddress {0} = {1}_impl_address(kernels, buffers->{0});\n",
                      member, package_->name);
    }
    return text +
           (lines_.find("buffers->") == std::string::npos && addressed_.empty()
                ? "  (void)buffers;\n"
                : "") +
           lines_;
  }

  void wait_for_all() { line("{}_impl_wait_for_all(kernels, commands);", package_->name); }

  void transfer(const Transfer& step) {
    if (step.bytes == 0) return;
    if (!step.from) {
      line("kernels->CmdFillBuffer(commands, {}, {}, {}u, {}u);", handle(step.to), offset(step.to),
           step.bytes, step.word);
      return;
    }
    line("{{");
    line("  const VkBufferCopy copy = {{{}, {}, {}u}};", offset(*step.from), offset(step.to),
         step.bytes);
    line("  kernels->CmdCopyBuffer(commands, {}, {}, 1, &copy);", handle(*step.from),
         handle(step.to));
    line("}}");
  }

  void start_kept_buffer(std::size_t index) {
    const Buffer& buffer = package_->plan.buffers[index];
    if (buffer.words.empty()) {
      transfer({.to = {index}, .bytes = buffer.bytes});
      return;
    }
    Names words;
    for (const std::uint32_t word : buffer.words) words.push_back(fmt::format("{}u", word));
    line("{{");
    line("  static const uint32_t words[{}] = {{{}    }};", buffer.bytes / 4,
         replaced(c_list(words, 8), "\n  ", "\n      "));
    for (std::uint64_t at = 0; at < buffer.bytes; at += most_updated_bytes) {
      line("  kernels->CmdUpdateBuffer(commands, {}, {}, {}u, words + {});", handle({index}),
           offset({index, at}), std::min(most_updated_bytes, buffer.bytes - at), at / 4);
    }
    line("}}");
  }

  void describe(const Step& step) {
    const Module& module = package_->modules[package_->module_of(step)];
    for (const Binding& binding : step.bindings) {
      const ShaderInterface::Descriptor& descriptor = module.descriptors.at(binding.place);
      const auto [start, bytes] = bound_range(
          binding, descriptor, package_->plan.buffers[binding.slice.buffer].bytes + package_->guard,
          package_->device.limits);
      line("{}_impl_describe(kernels, {}, {}, {},\n      {}, {}, {}u);", package_->name,
           first_set_ + binding.place.set, binding.place.binding, descriptor_type_name(descriptor),
           handle(binding.slice), offset({binding.slice.buffer, start}), bytes);
    }
    first_set_ += module.set_count();
  }

  void dispatch(std::size_t place) {
    const Step& step = package_->plan.steps.at(place);
    const std::size_t index = package_->module_of(step);
    const auto* grid = std::get_if<Grid>(&step.groups);
    line("{{ /* {} */", identifier_for(step.name));
    line("  const uint32_t push[32] = {{{}    }};",
         replaced(c_list(push_words(step), 2), "\n  ", "\n      "));
    if (place != 0 && !step.overlaps_previous) {
      line("  {}_impl_wait(kernels, commands, {:d});", package_->name,
           package_->plan.reads_grids_from(place));
    }
    line("  {}_impl_bind(kernels, commands, {}, push);", package_->name, index);
    if (const std::uint32_t sets = package_->modules[index].set_count(); sets != 0) {
      line(
          "  kernels->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,\n"
          "        kernels->layouts[{}], 0, {}, &kernels->sets[{}], 0, NULL);",
          index, sets, first_set_);
      first_set_ += sets;
    }
    if (grid != nullptr) {
      line("  kernels->CmdDispatch(commands, {}u);", fmt::join(*grid, "u, "));
    } else {
      const Slice slice = std::get<Slice>(step.groups);
      line("  kernels->CmdDispatchIndirect(commands, {}, {});", handle(slice), offset(slice));
    }
    line("}}");
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    lines_ += "  " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  std::string handle(Slice slice) const {
    return fmt::format("buffers->{}.buffer", package_->placements[slice.buffer].member);
  }

  std::string offset(Slice slice) const {
    const Placement& placement = package_->placements[slice.buffer];
    return fmt::format("buffers->{}.offset{}", placement.member,
                       plus(placement.offset + slice.offset));
  }

  Names push_words(const Step& step) {
    Names items;
    for (const Argument& argument : step.pushed()) {
      const auto* slice = std::get_if<Slice>(&argument);
      if (slice == nullptr) {
        items.push_back(fmt::format("{}u", std::get<std::uint32_t>(argument)));
        continue;
      }
      const Placement& placement = package_->placements[slice->buffer];
      add_distinct(addressed_, placement.member);
      items.push_back(fmt::format("{}({}{})", package_->macro("impl_words"), placement.member,
                                  plus(placement.offset + slice->offset)));
    }
    return items.empty() ? Names{"0u"} : items;
  }

  const Package* package_;
  std::string lines_;
  Names addressed_;
  /// Each step has descriptor sets of its own, which follow those of the step before.
  std::uint32_t first_set_ = 0;
};

}  // namespace

std::string descriptor_type_name(const ShaderInterface::Descriptor& descriptor) {
  return fmt::format("VK_DESCRIPTOR_TYPE_{}_BUFFER", descriptor.is_uniform ? "UNIFORM" : "STORAGE");
}

std::string setup_code(const Package& package) {
  Recorder recorder(package);
  for (const Step& step : package.plan.steps) recorder.describe(step);
  if (package.kept_bytes == 0) return "  (void)kernels;\n  (void)commands;\n" + recorder.code();
  recorder.wait_for_all();
  for (std::size_t index = 0; index < package.plan.buffers.size(); ++index) {
    if (is_kept(package.plan.buffers[index])) recorder.start_kept_buffer(index);
  }
  recorder.wait_for_all();
  return recorder.code();
}

std::string record_code(const Package& package) {
  const Plan& plan = package.plan;
  Recorder recorder(package);
  for (const Transfer& step : plan.before) {
    recorder.transfer(step);
    recorder.wait_for_all();
  }
  for (std::size_t place = 0; place < plan.steps.size(); ++place) recorder.dispatch(place);
  for (const Transfer& step : plan.after) {
    recorder.wait_for_all();
    recorder.transfer(step);
  }
  return recorder.code();
}

}  // namespace gpuprim
