#include "export/contract.hpp"

#include <fmt/core.h>

#include "base/version.hpp"
#include "data/number_text.hpp"
#include "experiment/axes.hpp"
#include "export/c_text.hpp"
#include "measure/adapted_plan.hpp"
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

  void add_variants() {
    // A reproducer's kernels have failed.
    if (package_->main_variant().verification.empty()) return;
    heading("THE KERNELS");
    std::ranges::move(variant_lines(*package_), std::back_inserter(paragraphs_));
    if (package_->variants.size() == 1) return;
    say("");
    say("{n}_create takes the first that the device can run, in this order: those for its own "
        "model or "
        "family, those for `device`, the portable ones, and those for another family.");
  }

  void add_calls() {
    heading("THE CALLS");
    say("  {n}_check_device       before you create the device, if you like: can it run these?");
    say("  {n}_create             once; it builds the pipelines");
    say("  {n}_create_variant     the same, with the kernels that you name, such as \"portable\"");
    say("  {n}_variant            the name of the kernels that were taken, as --for spells it");
    say("  {n}_scratch_size       the size of a scratch range for any run on any device");
    say("  {n}_scratch_size_for   the size for these kernels, and runs of up to this capacity");
    say("  {n}_record_setup       once for each scratch range, before its first run");
    say("  {n}_record             each run");
    say("  {n}_destroy            when the device has finished with its commands");
    say("");
    say("The first three return NULL, or a sentence that says why not. The header allocates no "
        "device memory, submits nothing and has no global state. It gets Vulkan's functions from "
        "your vkGetInstanceProcAddr, so it works with VK_NO_PROTOTYPES. Record outside a render "
        "pass, for a queue that can compute. Recording replaces the bound compute pipeline, and "
        "disturbs the push constants and the compute descriptor sets.");
  }

  void add_device(const std::vector<Requirements>& requirements) {
    heading("THE DEVICE");
    Names always;
    Names where_offered;
    for (const Requirements& each : requirements) {
      for (const std::string& item : each.to_enable) {
        const auto needs_it = [&](const Requirements& other) { return has(other.to_enable, item); };
        add_distinct(std::ranges::all_of(requirements, needs_it) ? always : where_offered, item);
      }
    }
    say("The instance and the device must be for Vulkan 1.2 or later. Enable these:");
    list(always);
    if (!where_offered.empty())
      say("Enable each of these too if the device has it, since kernels are chosen by what it "
          "has:");
    list(where_offered);
    say("If you enable vulkanMemoryModel, enable vulkanMemoryModelDeviceScope too. Atomics and "
        "barriers may have that scope, which Vulkan then forbids without it.");
    if (std::ranges::any_of(requirements, &Requirements::has_subgroups)) {
      say("Where the device has VK_EXT_subgroup_size_control, enable it with subgroupSizeControl "
          "and computeFullSubgroups too.");
    }
    if (package_->subject.paths.contains("kernel"))
      say("Enable any block layout that your shaders use too, such as scalarBlockLayout.");
    for (std::size_t index = 0; index < requirements.size(); ++index) {
      Names needs = requirements[index].to_have;
      std::ranges::copy_if(requirements[index].to_enable, std::back_inserter(needs),
                           [&](const std::string& item) { return !has(always, item); });
      const std::string label = package_->variants[index].label();
      say("");
      say(needs.empty()
              ? "Nothing else is asked of the device for `" + label + "`."
              : "For `" + label + "`, the device must also have: " + join(needs, "; ") + '.');
    }
    say("");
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
    paragraphs_.push_back(fmt::format("  {:14}{:>11} bytes", "scratch", package_->scratch_bytes()));
    say("");
    say("Start {n}_buffers as {0}. Each of these is a range of a VkBuffer, with the size in "
        "{N}_<NAME>_BYTES, whatever the count. The scratch needs {N}_SCRATCH_USAGE, and the others "
        "need {N}_USAGE. Their memory must be allocated with "
        "VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT.");
    say(package_->has_descriptors()
            ? "Each offset must be a multiple of {N}_ALIGNMENT."
            : "Each range's device address must be a multiple of {N}_ALIGNMENT, though one that "
              "holds a single item needs only that item's size. A multiple of 256 is fastest.");
    say(std::string("Ranges may share a VkBuffer, but must not overlap") +
        (package_->has_in_place() ? ", except in a run in place."
                                  : ", so an output is never its own input."));
  }

  void add_capacity() {
    if (!package_->subject.has("count")) return;
    heading("THE CAPACITY");
    if (!package_->has_capacity()) {
      say("It is always {N}_CAPACITY, since the shaders or the layout of a buffer depend on it.");
      return;
    }
    const Case half = with_capacity(package_->subject, package_->subject.n() / 2);
    const std::vector<Port> halved = inputs_and_outputs(half);
    Names scaled;
    for (const Port& port : package_->ports()) {
      if (std::ranges::find(halved, port.name, &Port::name)->capacity != port.capacity)
        scaled.push_back(port.name);
    }
    say("Each run may set `capacity` in its {n}_buffers. Then these need room for only so many "
        "items: " +
        join(scaled) +
        ". The scratch needs only {n}_scratch_size_for(kernels, capacity) bytes, and the count is "
        "clamped to the capacity. 0 means {N}_CAPACITY, as does anything more, and then the run "
        "uses that much scratch whatever the count. So give an empty scene a capacity of 1.");
    say("The capacity also chooses the algorithm and its shapes, so the least that will do is "
        "fastest. It may change from run to run, with the same kernels, scratch and setup.");
  }

  void add_in_place() {
    if (!package_->has_in_place()) return;
    heading("IN PLACE");
    for (const Port& output : in_place_outputs(package_->subject))
      say(fmt::format("  {} may be the very same range as {}", output.name, output.in_place_of));
    say("");
    say("Any run may do so, for any of those pairs. Items past the count stay as they are. Such a "
        "run first copies those inputs to the scratch, which costs that time and that room. The "
        "sizes above include the room. If you never run in place, "
        "{n}_scratch_size_out_of_place(kernels, capacity) is enough.");
  }

  void add_scratch() {
    heading("THE SCRATCH");
    if (package_->kept_bytes == 0) {
      say("Nothing in it must be zeroed or kept, so you may use it for other things between runs. "
          "Call {n}_record_setup all the same, since another export may need it.");
    } else {
      say("Only its first {N}_KEPT_BYTES must survive from run to run. {n}_record_setup starts "
          "that state for every capacity, with barriers of its own. Record it again if anything "
          "else writes there, if the scratch moves, or if a run is cut short. You may use the "
          "rest for other things between runs.");
    }
    say("For scratch from a transient pool, call {n}_record_setup_apart and {n}_record_apart "
        "instead. They keep that state in `kept`, a range of {N}_KEPT_BYTES that is like the "
        "scratch in its usage, alignment and barriers. The scratch stays as large, but nothing in "
        "it must survive, and only `kept` needs the setup. A `kept` of no bytes may be null.");
    say(package_->has_descriptors()
            ? "These shaders take descriptors, which {n}_record_setup writes at once. So give "
              "{n}_record the same buffers, and set up again only when no command buffer that uses "
              "them is pending. For several sets of buffers, create the kernels once for each."
            : "Each run may have other inputs and outputs. Runs that may overlap in time need a "
              "scratch range each, and a `kept` each. Several threads may record with the same "
              "kernels.");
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
    say(package_->plan().after.empty()
            ? "Outputs are not written past the end of the answer."
            : "An output that is copied at the end is overwritten past the end of the answer too.");
  }

  void add_leeway() {
    const Leeway leeway = package_->leeway();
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
  const std::string origin =
      fmt::format("{} {} for {}", export_mark, tool_version(), case_id(package.subject));
  const Device& device = package.main_variant().device;
  if (package.variants.size() > 1) return origin + '.';
  return fmt::format("{}, on {} ({}, {} queue).", origin, device.name, device.driver, device.queue);
}

Names variant_lines(const Package& package) {
  Names lines;
  for (const Variant& variant : package.variants)
    lines.push_back(fmt::format("  {:15}{}", variant.label(), variant.verification));
  return lines;
}

std::string contract_of(const Package& package, const std::vector<Requirements>& requirements) {
  Contract contract(package);
  contract.add_meaning();
  contract.add_variants();
  contract.add_calls();
  contract.add_device(requirements);
  contract.add_buffers();
  contract.add_capacity();
  contract.add_in_place();
  contract.add_scratch();
  contract.add_barriers();
  return contract.text();
}

}  // namespace gpuprim
