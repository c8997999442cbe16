#include "planner/workload.hpp"

#include <ranges>

#include "base/errors.hpp"
#include "data/input_file.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/common/values.hpp"

namespace gpuprim {
namespace {

/// Far from the seeds that users give, so that scrambled values do not equal their keys.
constexpr std::uint64_t scrambling_seed = 0x5CA3'B1ED'0000'0000;

std::vector<ExtraInput> extra_inputs_of(const Stage& stage) {
  const auto& declared = stage.primitive->extra_inputs;
  return declared ? declared(stage.subject) : std::vector<ExtraInput>();
}

Recipe recipe_of(const Case& subject, Turn turn) {
  const Names parts = split(subject.values.at("distribution"), ':');
  const std::size_t last = std::max<std::size_t>(subject.valid_count(), 1) - 1;
  Recipe recipe{
      .type = subject.type(),
      .size = subject.n(),
      .distribution = enum_named<Distribution>("distribution", parts[0], distribution_names),
      .seed = subject.number("seed"),
      .has_stray_keys = true,
      .lone_index = parts.size() > 1 ? std::min(std::stoul(parts[1]), last) : last,
      .lone_end = subject.valid_count(),
      .is_finite = subject.source->domain.needs_finite_input && !item_range_of(subject),
      .has_wide_items = turn != Turn::first && is_float(subject.type()) && rounds(subject)};
  // The first stage meets the items first, so it has the last word.
  const std::vector<Stage> stages = stages_of(subject);
  for (const Stage& stage : std::views::reverse(stages)) {
    if (stage.primitive->adapt_recipe) stage.primitive->adapt_recipe(stage.subject, recipe);
  }
  return recipe;
}

void require_plain_numbers(const Array& items) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (is_plain_number(items.type(), items.bits(i))) continue;
    throw Unsupported("the manifest takes finite floats only, and the item at index {} is {}", i,
                      item_text(items.type(), items.bits(i)));
  }
}

Array generated_items(const Case& subject, Turn turn) {
  const Recipe recipe = recipe_of(subject, turn);
  Array items = generate(recipe);
  const Stage first = stages_of(subject).front();
  if (first.primitive->adapt_items) first.primitive->adapt_items(first.subject, items);
  if (const std::optional<ItemRange> range = item_range_of(subject)) {
    const bool seeks_ends = recipe.distribution == Distribution::extremes ||
                            recipe.distribution == Distribution::strays;
    (seeks_ends ? clamp_items : recipe.summed_with ? shrink_items : squeeze_items)(items, *range);
  }
  return items;
}

Array items_from_file(const Case& subject, Turn turn) {
  const Array items = converted(
      read_input_file(subject.paths.at("input"), subject.type(), subject.input_copy).items,
      subject.type());
  if (content_hash(items) != subject.input_hash)
    throw CaseError("{} changed during the run", subject.paths.at("input"));
  const Array valid = items.prefix(subject.valid_count());
  const std::optional<ItemRange> range = item_range_of(subject);
  for (std::size_t i = 0; range && i < valid.size(); ++i) {
    if (range->holds(valid.type(), valid.bits(i))) continue;
    throw Unsupported("the item at index {} is {}, which is outside the manifest's 'domain'", i,
                      item_text(valid.type(), valid.bits(i)));
  }
  return turn == Turn::first ? items.prefix(subject.n()) : resampled(valid, valid.size());
}

}  // namespace

Array make_items(const Case& subject, Turn turn) {
  Array items = (subject.has("input") ? items_from_file : generated_items)(subject, turn);
  if (turn == Turn::second_trimmed) drop_extremes(items);
  return items;
}

std::vector<Port> input_ports(const Case& subject) {
  std::vector<Port> ports{{"input", subject.type(), subject.n()}};
  for (const Stage& stage : stages_of(subject)) {
    for (const ExtraInput& input : extra_inputs_of(stage)) {
      const auto known = std::ranges::find(ports, input.port.name, &Port::name);
      if (known == ports.end()) {
        ports.push_back(input.port);
      } else {
        known->capacity = std::max(known->capacity, input.port.capacity);
      }
    }
  }
  if (subject.has("count"))
    ports.push_back(
        {.name = "count", .type = ElementType::u32, .capacity = 1, .is_payload = false});
  return ports;
}

Names saved_inputs(const Case& subject) {
  Names names{"input"};
  for (const Port& port : input_ports(subject)) {
    if (port.is_saved) names.push_back(port.name);
  }
  return names;
}

bool is_read_from_buffer(const Case& subject, const std::string& axis) {
  return std::ranges::any_of(stages_of(subject), [&](const Stage& stage) {
    return std::ranges::any_of(extra_inputs_of(stage), [&](const ExtraInput& input) {
      return input.is_reported && input.port.name == axis;
    });
  });
}

Workload::Workload(const Case& subject, const Array& items, Turn turn)
    : stages_(stages_of(subject)), inputs_{{"input", items}} {
  if (subject.has("count"))
    inputs_["count"] = Array::of(ElementType::u32, {subject.number("count")});
  const std::vector<Port> ports = input_ports(subject);
  Array reaching = items.prefix(subject.valid_count());
  std::optional<Array> carried;
  for (const Stage& stage : stages_) {
    for (const ExtraInput& input : extra_inputs_of(stage)) {
      if (!inputs_.contains(input.port.name))
        add_input(input, *std::ranges::find(ports, input.port.name, &Port::name), reaching, turn);
    }
    stage_inputs_.emplace_back(inputs_)["input"] = reaching;
    if (carried) stage_inputs_.back()["input_values"] = *carried;
    if (stage.is_last) break;
    const Reference own = stage.primitive->reference(stage.subject, stage_inputs_.back(), {});
    for (const auto& [port, expected] : own) earlier_outputs_[stage.output_name(port)] = expected;
    reaching = own.at("output").low;
    const NextValues next = values_after(stage.subject);
    if (next == NextValues::own) carried = own.at(values_port).low;
    if (next == NextValues::fresh) carried.reset();
  }
}

void Workload::add_input(const ExtraInput& input, const Port& port, const Array& items, Turn turn) {
  Array& made = inputs_[port.name];
  if (input.is_scrambled && turn != Turn::first) {
    made = generate({.type = port.type, .size = port.capacity, .seed = scrambling_seed});
    changes_.push_back("random bits in " + port.name);
  } else if (input.rearranged != nullptr && turn != Turn::first) {
    made = input.rearranged(input.make(port, items));
    changes_.push_back(port.name + " rearranged");
  } else {
    made = input.make(port, items);
  }
  if (input.is_reported) resolved_axes_[port.name] = json_number_text(port.type, made.bits(0));
}

Reference Workload::reference(const Leeway& leeway) const {
  if (leeway.floats == FloatRules::finite) require_plain_numbers(stage_inputs_.front().at("input"));
  const Stage& last = stages_.back();
  Reference all = last.primitive->reference(last.subject, last_stage_inputs(), leeway);
  all.insert(earlier_outputs_.begin(), earlier_outputs_.end());
  return all;
}

void Workload::check_inputs() const {
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    if (!stage.primitive->check_input) continue;
    const auto check = [&] {
      stage.primitive->check_input(stage.subject, stage_inputs_[index].at("input"));
    };
    index == 0 ? check() : at_place("among the items that reach " + stage.label, check);
  }
}

}  // namespace gpuprim
