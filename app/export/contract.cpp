#include "export/contract.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/version.hpp"
#include "data/number_text.hpp"
#include "experiment/axes.hpp"
#include "export/c_text.hpp"
#include "planner/workload.hpp"

namespace gpuprim {
namespace {

/// Collects paragraphs, in which `{n}` stands for the export's name and `{N}` for its capitals.
class Contract {
 public:
  explicit Contract(const Package& package) : package_(&package) {}

  std::string text() const { return c_comment(paragraphs_); }

  void add_meaning() {
    const Case& subject = package_->subject;
    paragraphs_.push_back(origin_of(*package_));
    heading("WHAT IT COMPUTES");
    const std::vector<Stage> stages = stages_of(subject);
    if (stages.size() > 1)
      say("These stages run in turn. Each takes the output and the count of the one before, and "
          "only the last one's outputs are yours. Any other input goes straight to its stage, and "
          "is not filtered or moved along with the items.");
    for (const Stage& stage : stages)
      paragraphs_.push_back(stage.primitive->name + ": " + stage.primitive->summary);
    Names settings;
    for (const auto& [name, value] : subject.values) {
      const Axis* axis = find_axis(name);
      if (axis != nullptr && axis->scope == Axis::Scope::meaning &&
          !is_read_from_buffer(subject, name) && axis->port.empty())
        settings.push_back(fmt::format("{} is {}", name, value));
    }
    paragraphs_.push_back("Here " + join(settings) + ".");
    add_leeway();
    add_lengths();
  }

  void add_calls() {
    heading("THE CALLS");
    say("  {n}_check_device   before you create the device, if you like: can it run these "
        "kernels?");
    say("  {n}_create         once; it builds the pipelines");
    say("  {n}_scratch_size   the size of the scratch range that you provide");
    say("  {n}_record_setup   once for each scratch range, before its first run");
    say("  {n}_record         each run");
    say("  {n}_destroy        when the device has finished with its commands");
    say("");
    say("The first two return NULL, or a sentence that says why not. The header allocates no "
        "device memory, submits nothing and has no global state. It gets Vulkan's functions from "
        "your vkGetInstanceProcAddr, so it works with VK_NO_PROTOTYPES. Record outside a render "
        "pass, for a queue that can compute. Recording replaces the bound compute pipeline, and "
        "disturbs the push constants and the compute descriptor sets.");
  }

  void add_device(const Requirements& requirements) {
    heading("THE DEVICE");
    say("The instance and the device must be for Vulkan 1.2 or later. Enable these:");
    list(requirements.to_enable);
    say("If you enable vulkanMemoryModel, enable vulkanMemoryModelDeviceScope too. Atomics and "
        "barriers may have that scope, which Vulkan then forbids without it.");
    std::set<std::uint32_t> sizes;
    for (const Module& module : package_->modules) sizes.insert(module.kernel.full_subgroup);
    sizes.erase(0);
    Names to_have = requirements.to_have;
    if (!sizes.empty()) {
      say("Where the device has VK_EXT_subgroup_size_control, enable it with subgroupSizeControl "
          "and computeFullSubgroups too.");
      to_have.push_back(
          fmt::format("subgroups of {} lanes, as its own size or one that can be pinned",
                      fmt::join(sizes, " and ")));
    }
    if (package_->subject.paths.contains("kernel"))
      say("Enable any block layout that your shaders use too, such as scalarBlockLayout.");
    say(to_have.empty() ? "Nothing else is asked of the device."
                        : "{n}_create fails unless the device also has:");
    list(to_have);
    say("{n}_create cannot see what you enabled. Leave robustBufferAccess off if you can, as it "
        "costs time.");
    say("If you have no chain of features yet, let {n}_check_device fill in a {n}_features, with "
        "all that the device has but robustBufferAccess, and with vulkanMemoryModel only together "
        "with its device scope. In VkDeviceCreateInfo, point pNext at its "
        "`core`, and enable its `extensions`.");
  }

  void add_buffers() {
    heading("THE BUFFERS");
    for (const Port& port : package_->ports()) {
      const Buffer& buffer = package_->buffer_of(port);
      const std::string use = buffer.role == BufferRole::input ? "read"
                              : buffer.starts_as.empty()
                                  ? "written"
                                  : "must start each run as a copy of " + buffer.starts_as;
      paragraphs_.push_back(
          fmt::format("  {:14}{:>11} x {}  {}", port.name, port.capacity, name_of(port.type), use));
    }
    paragraphs_.push_back(fmt::format("  {:14}{:>11} bytes", "scratch", package_->scratch_bytes));
    say("");
    say("Each is a range of a VkBuffer, with the size in {N}_<NAME>_BYTES, whatever the count. The "
        "scratch needs {N}_SCRATCH_USAGE, and the others need {N}_USAGE. Their memory must be "
        "allocated with VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT.");
    say(package_->has_descriptors()
            ? "Each offset must be a multiple of {N}_ALIGNMENT."
            : "Each range's device address must be a multiple of {N}_ALIGNMENT, though one that "
              "holds a single item needs only that item's size. A multiple of 256 is fastest.");
    say("No two ranges may overlap, so an output is never its own input. They may share a "
        "VkBuffer.");
  }

  void add_scratch() {
    heading("THE SCRATCH");
    if (package_->kept_bytes == 0) {
      say("Nothing in it must be zeroed or kept, so you may use it for other things between runs. "
          "Call {n}_record_setup all the same, since another export may need it.");
    } else {
      say("Its first {N}_KEPT_BYTES carry state from run to run. {n}_record_setup zeroes that "
          "state, with barriers of its own. Record it again if anything else writes there, or if a "
          "run is cut short. You may use the rest for other things between runs.");
    }
    say(package_->has_descriptors()
            ? "These shaders take descriptors, which {n}_record_setup writes at once. So give "
              "{n}_record the same buffers, and set up again only when no command buffer that uses "
              "them is pending. For several sets of buffers, create the kernels once for each."
            : "Each run may have other inputs and outputs. Runs that may overlap in time need a "
              "scratch range each. Several threads may record with the same kernels.");
  }

  void add_barriers() {
    heading("THE BARRIERS");
    say("{n}_record has the barriers between its own commands, and none before or after them. "
        "Before it, put a barrier from whatever last used any of the buffers, with {N}_STAGES and "
        "{N}_ACCESS as its destination. An earlier run on the same scratch is such a use. After "
        "it, put a barrier with those two as its source before anything reads an output, or writes "
        "any of the buffers.");
  }

 private:
  void say(const std::string& text) {
    paragraphs_.push_back(
        replaced(replaced(text, "{N}", upper_case(package_->name)), "{n}", package_->name));
  }

  void heading(const std::string& title) { paragraphs_.insert(paragraphs_.end(), {"", title}); }

  void list(const Names& items) {
    for (const std::string& item : items) paragraphs_.push_back("  " + item);
  }

  void add_lengths() {
    const Case& subject = package_->subject;
    if (subject.has("count")) {
      say(std::string("The number of items is the u32 in `count`, which the device reads when the "
                      "commands run. ") +
          (subject.source->domain.limits_count
               ? "It must meet the constraints of the shaders' manifest."
               : "A count over {N}_CAPACITY is clamped to it."));
    } else {
      say("The number of items is always {N}_CAPACITY. For any other, export with --count.");
    }
    if (const std::optional<ItemRange> range = item_range_of(subject)) {
      say(fmt::format("Every item must be from {} to {}.", item_text(subject.type(), range->low),
                      item_text(subject.type(), range->high)));
    }
    if (package_->length_offset())
      say("After a run, the u32 at {N}_OUTPUT_COUNT_OFFSET in the scratch is the number of items "
          "that "
          "reached the last stage, and so the length of `output`.");
    say(package_->plan.after.empty()
            ? "Outputs are not written past the end of the answer."
            : "An output that is copied at the end is overwritten past the end of the answer too.");
  }

  void add_leeway() {
    const Leeway& leeway = package_->plan.leeway;
    const Yield yield = package_->subject.primitive->parts().back()->yield;
    if (leeway.takes_any_order && (yield == Yield::some_items || yield == Yield::best_items)) {
      say("But these shaders give the chosen items in any order.");
    } else if (!leeway.is_stable) {
      say("But these shaders are not stable: they may give equal items in any order.");
    }
    if (leeway.closes_last_bin && yield == Yield::bins)
      say("But the last bin includes the top of the range.");
    if (!is_float(package_->subject.type())) return;
    if (leeway.floats == FloatRules::finite) say("The input must have no NaN, infinity or -0.");
    if (leeway.floats == FloatRules::numpy) say("Floats are compared as NumPy compares them.");
    if (leeway.floats == FloatRules::total)
      say("Floats are compared by IEEE 754 totalOrder: -NaN < -inf < -0 < +0 < +inf < +NaN.");
    if (rounds(package_->subject))
      say("A float sum's rounding depends on the order of its additions, which may vary from run "
          "to run.");
  }

  const Package* package_;
  Names paragraphs_;
};

}  // namespace

std::string origin_of(const Package& package) {
  return fmt::format("{} {} for {}, on {} ({}, {} queue).", export_mark, tool_version(),
                     case_id(package.subject), package.device.name, package.device.driver,
                     package.device.queue);
}

std::string contract_of(const Package& package, const Requirements& requirements) {
  Contract contract(package);
  contract.add_meaning();
  contract.add_calls();
  contract.add_device(requirements);
  contract.add_buffers();
  contract.add_scratch();
  contract.add_barriers();
  return contract.text();
}

}  // namespace gpuprim
