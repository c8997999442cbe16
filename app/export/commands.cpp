#include "export/commands.hpp"

#include <fmt/format.h>

#include "export/c_text.hpp"
#include "measure/adapted_plan.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t most_updated_bytes = 65536;

/// The letters of `prefix_impl_command`'s barrier.
enum class Wait : char { none = '-', dispatches = 'd', grids = 'g', all = 'a' };

/// One table's rows.
class CommandTable {
 public:
  void add(char kind, const std::string& numbers, const Names& operands,
           const std::string& name = "") {
    most_operands_ = std::max(most_operands_, operands.size());
    rows_.push_back(fmt::format("{}{{'{}','{}',{{{}}},{{{}}}}}",
                                name.empty() ? "" : "/* " + identifier_for(name) + " */ ",
                                static_cast<char>(std::exchange(wait_, Wait::none)), kind, numbers,
                                operands.empty() ? "{0,0}" : join(operands, ",")));
  }

  /// Before the next command.
  void wait(Wait wait) {
    if (wait_ != Wait::all) wait_ = wait;
  }

  std::string code(const std::string& prefix, const std::string& name) {
    add('.', "0", {});
    return fmt::format("static const {0}_impl_command {0}_impl_{1}[] = {{{2}}};\n", prefix, name,
                       c_list(rows_, 1));
  }

  std::size_t most_operands() const { return most_operands_; }

 private:
  Names rows_;
  Wait wait_ = Wait::none;
  std::size_t most_operands_ = 0;
};

class CommandWriter {
 public:
  explicit CommandWriter(const Package& package) : package_(&package) {
    for (const Port& port : package.ports()) members_.push_back(port.name);
    for (const Variant& variant : package.variants) add_variant(variant);
  }

  Params values() const {
    Names ranges;
    for (const std::string& member : members_)
      ranges.push_back(fmt::format("  run.ranges[{}] = buffers->{};", range_of(member), member));
    Params values{{"COMMAND_TABLES", text_},
                  {"MOST_OPERANDS", std::to_string(most_operands_)},
                  {"RANGE_COUNT", std::to_string(members_.size() + 1)},
                  {"RANGES", join(ranges, "\n")},
                  {"WORDS", c_list(words_, 8)}};
    if (package_->has_capacity()) values["COUNT_RANGE"] = std::to_string(range_of("count"));
    if (!package_->has_in_place()) return values;
    Names pairs;
    for (const Port& output : in_place_outputs(package_->subject)) {
      pairs.push_back(fmt::format("{{{}, {}, {}}}", range_of(output.in_place_of),
                                  range_of(output.name), bytes_of(output.type)));
    }
    values.insert({{"IN_PLACE", join(pairs)}, {"PAIR_COUNT", std::to_string(pairs.size())}});
    return values;
  }

 private:
  /// Range 0 is the part of the scratch that is kept.
  std::size_t range_of(const std::string& member) const {
    return 1 + (std::ranges::find(members_, member) - members_.begin());
  }

  static std::string number(std::uint64_t value) { return fmt::format("{{'n',{}}}", value); }

  std::string place(Slice slice) const {
    const Placement& placement = tier_->placements[slice.buffer];
    const bool is_in_kept =
        placement.member == "scratch" && placement.offset < package_->kept_bytes;
    return fmt::format("{{{},{}}}", is_in_kept ? 0 : range_of(placement.member),
                       placement.offset + slice.offset);
  }

  void finish(CommandTable& table, const std::string& name) {
    text_ += table.code(package_->name, name);
    most_operands_ = std::max(most_operands_, table.most_operands());
  }

  void add_variant(const Variant& variant) {
    variant_ = &variant;
    const std::size_t index = &variant - package_->variants.data();
    CommandTable setup;
    Names tiers;
    if (package_->kept_bytes != 0) setup.wait(Wait::all);
    for (const Tier& tier : variant.tiers) {
      tier_ = &tier;
      for (std::size_t buffer = 0; buffer < tier.plan.buffers.size(); ++buffer) {
        if (is_kept(tier.plan.buffers[buffer])) start_kept_buffer(setup, buffer);
      }
      const std::string name = fmt::format("run{}_{}", index, tier.capacity);
      text_ += fmt::format("/* {}, up to {} items */\n", variant.label(), tier.capacity);
      add_run(name, setup);
      tiers.push_back(fmt::format("{{{}, {}, {}, {}_impl_{}}}", tier.capacity, tier.scratch_bytes,
                                  tier.clamping ? tier.placements.back().offset : 0, package_->name,
                                  name));
    }
    if (package_->kept_bytes != 0) setup.wait(Wait::all);
    finish(setup, fmt::format("setup{}", index));
    text_ += fmt::format("static const {0}_impl_tier {0}_impl_tiers{1}[] = {{{2}}};\n",
                         package_->name, index, c_list(tiers, 1));
  }

  void add_run(const std::string& name, CommandTable& setup) {
    const Plan& plan = tier_->plan;
    CommandTable run;
    if (tier_->clamping) dispatch(run, *tier_->clamping, true);
    for (const Step& step : tier_->stagings) dispatch(run, step);
    for (const Transfer& step : plan.before) {
      transfer(run, step);
      run.wait(Wait::all);
    }
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
      const Step& step = plan.steps[index];
      if (index != 0 && !step.overlaps_previous)
        run.wait(plan.reads_grids_from(index) ? Wait::grids : Wait::dispatches);
      describe(setup, step);
      dispatch(run, step);
    }
    for (const Transfer& step : plan.after) {
      run.wait(Wait::all);
      transfer(run, step);
    }
    finish(run, name);
  }

  void transfer(CommandTable& table, const Transfer& step) const {
    if (step.bytes == 0) return;
    table.add(
        step.from ? 'c' : 'f', "0",
        {place(step.to), number(step.bytes), step.from ? place(*step.from) : number(step.word)});
  }

  void start_kept_buffer(CommandTable& table, std::size_t index) {
    const Buffer& buffer = tier_->plan.buffers[index];
    if (buffer.words.empty()) {
      transfer(table, {.to = {index}, .bytes = buffer.bytes});
      return;
    }
    const std::size_t first = words_.size();
    for (const std::uint32_t word : buffer.words) words_.push_back(fmt::format("{}u", word));
    words_.resize(first + buffer.bytes / 4, "0u");
    for (std::uint64_t at = 0; at < buffer.bytes; at += most_updated_bytes) {
      table.add('u', "0",
                {place({index, at}), number(std::min(most_updated_bytes, buffer.bytes - at)),
                 number(first + at / 4)});
    }
  }

  void describe(CommandTable& table, const Step& step) const {
    for (const Binding& binding : step.bindings) {
      const ShaderInterface::Descriptor& descriptor =
          package_->module_of(*variant_, step).descriptors.at(binding.place);
      const auto [start, bytes] = bound_range(
          binding, descriptor, tier_->plan.buffers[binding.slice.buffer].bytes + package_->guard,
          variant_->device.limits);
      table.add('w',
                fmt::format("{},{},{}", first_set_ + binding.place.set, binding.place.binding,
                            descriptor_type_name(descriptor)),
                {place({binding.slice.buffer, start}), number(bytes)});
    }
  }

  /// The only number that a clamping step pushes is the capacity.
  void dispatch(CommandTable& table, const Step& step, bool is_clamping = false) {
    Names operands;
    for (const Argument& argument : step.pushed()) {
      const auto* slice = std::get_if<Slice>(&argument);
      if (slice != nullptr) {
        operands.push_back(place(*slice));
      } else {
        operands.push_back(is_clamping ? "{'c',0}" : number(std::get<std::uint32_t>(argument)));
      }
    }
    std::string numbers =
        fmt::format("{},{},{}", variant_->places.at(step.kernel), first_set_, operands.size());
    first_set_ += package_->module_of(*variant_, step).set_count();
    const auto* grid = std::get_if<Grid>(&step.groups);
    if (grid != nullptr) {
      numbers += fmt::format(",{}", fmt::join(*grid, ","));
    } else {
      operands.push_back(place(std::get<Slice>(step.groups)));
    }
    table.add(grid != nullptr ? 'd' : 'i', numbers, operands, step.name);
  }

  const Package* package_;
  const Variant* variant_ = nullptr;
  const Tier* tier_ = nullptr;
  /// Of `NAME_buffers`.
  Names members_{"scratch"};
  std::string text_;
  /// The content of the constant buffers. C has no empty arrays.
  Names words_{"0u"};
  std::size_t most_operands_ = 3;
  /// Each step has descriptor sets of its own, which follow those of the step before.
  std::uint32_t first_set_ = 0;
};

}  // namespace

std::string descriptor_type_name(const ShaderInterface::Descriptor& descriptor) {
  return fmt::format("VK_DESCRIPTOR_TYPE_{}_BUFFER", descriptor.is_uniform ? "UNIFORM" : "STORAGE");
}

Params command_values(const Package& package) { return CommandWriter(package).values(); }

}  // namespace gpuprim
