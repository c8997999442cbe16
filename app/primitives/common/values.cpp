#include "primitives/common/values.hpp"

namespace gpuprim {
namespace {

bool sorts_values(const Primitive& primitive) {
  return std::ranges::any_of(primitive.parts(), [](const Primitive* stage) {
    return stage->has_axis("values") && stage->yield == Yield::all_items;
  });
}

Variables value_variables(const Case& subject) {
  // Argsort and top-k carry the keys' indices.
  const bool has_indices = subject.has("order") && !sorts_values(*subject.primitive);
  const auto type = has_indices ? ElementType::u32 : carried_type(subject);
  return {{"value_bytes", type ? bytes_of(*type) : 0}};
}

}  // namespace

const Axis& values_axis() {
  static const Axis axis{
      .name = "values",
      .default_value = "none",
      .help =
          "what a sort or compact carries with each item; item i has the value i; bucket-sort "
          "defaults to u32",
      .choices = {"none", "u32", "u64"},
      .in_profiles = Axis::InProfiles::always,
      .hardest_value = "u32",
      .variables = value_variables,
      .implied_by_bindings = [](const std::function<bool(const std::string&)>& binds) {
        return std::string(binds("values") ? "u32" : "none");
      }};
  return axis;
}

std::optional<ElementType> carried_type(const Case& subject) {
  if (!subject.has("values") || subject.is("values", "none")) return std::nullopt;
  return enum_named<ElementType>("type", subject.values.at("values"), element_type_names);
}

ExtraInput values_input(ElementType type, std::uint64_t capacity) {
  return {.port = {"input_values", type, capacity},
          .make = [](const Port& port,
                     const Array& /*items*/) { return counting_numbers(port.type, port.capacity); },
          .is_scrambled = true};
}

Port values_output(ElementType type, std::uint64_t capacity) {
  return {values_port, type, capacity, "input_values"};
}

bool is_opt_in(const Primitive& primitive, const Axis& axis) {
  return &axis == &values_axis() && !sorts_values(primitive);
}

NextValues values_after(const Case& stage) {
  if (carried_type(stage)) return NextValues::own;
  const bool keeps_places = stage.primitive->is_identity || stage.primitive->yield == Yield::totals;
  return keeps_places ? NextValues::same : NextValues::fresh;
}

void hand_values_on(const Case& stage, const PlanBuilder::Ports& first, PlanBuilder::Ports& ports) {
  const NextValues next = values_after(stage);
  if (next == NextValues::own) ports["input_values"] = ports.at(values_port);
  if (next == NextValues::fresh && first.contains("input_values"))
    ports["input_values"] = first.at("input_values");
}

}  // namespace gpuprim
