#pragma once

// The values that the sorts and compact carry with their items.

#include <optional>

#include "primitives/primitive.hpp"

namespace gpuprim {

const Axis& values_axis();
/// The output that holds them.
inline constexpr const char* values_port = "values";

/// Nothing if the case carries no values.
std::optional<ElementType> carried_type(const Case& subject);

/// `input_values`, in which item i has the value i.
ExtraInput values_input(ElementType type, std::uint64_t capacity);
Port values_output(ElementType type, std::uint64_t capacity);

/// Whether the primitive or chain has the axis only for those who ask for it, as compact has
/// `values`. Its results then leave out the axis's default.
bool is_opt_in(const Primitive& primitive, const Axis& axis);

/// What the next stage of a chain takes as its `input_values`.
enum class NextValues : std::uint8_t {
  /// This stage's `values`.
  own,
  /// Those that reached this stage, which leaves every item in its place.
  same,
  /// The case's `input_values`, since this stage's results belong to no one item.
  fresh,
};

NextValues values_after(const Case& stage);
/// Connects them in a finished stage's ports. `first` has those of the chain's first stage.
void hand_values_on(const Case& stage, const PlanBuilder::Ports& first, PlanBuilder::Ports& ports);

}  // namespace gpuprim
