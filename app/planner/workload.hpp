#pragma once

#include <vector>

#include "primitives/chain.hpp"

namespace gpuprim {

/// Every case runs on two inputs, so that an answer that is kept or computed from the indices
/// alone is wrong on one of them.
enum class Turn : std::uint8_t {
  first,
  second,
  /// The second with no item at either end of its range, so that its minimum and maximum differ
  /// from those of the first.
  second_trimmed,
};

/// The items of `input`: generated, or from the case's file, which the second turn resamples.
Array make_items(const Case& subject, Turn turn);

/// The ports that a case's inputs need, `input` first. Stages that name the same one share it.
std::vector<Port> input_ports(const Case& subject);

/// Those of them that `--save` writes.
Names saved_inputs(const Case& subject);

/// Whether the axis's value reaches the kernels in an input of that name, so that they take any.
bool is_read_from_buffer(const Case& subject, const std::string& axis);

/// A case's inputs on the host, and what each of its stages should make of them.
class Workload {
 public:
  Workload(const Case& subject, const Array& items, Turn turn = Turn::first);

  /// By port. An array may be shorter than its port, and `input` goes on past the count.
  const Arrays& inputs() const { return inputs_; }
  /// The inputs of the last stage, with only the valid items as `input`.
  const Arrays& last_stage_inputs() const { return stage_inputs_.back(); }
  /// The axes whose value depends on the items, with the value that they got.
  const Params& resolved_axes() const { return resolved_axes_; }
  /// How the extra inputs of this turn differ from what the case names, in words.
  const Names& changes() const { return changes_; }

  /// The outputs of every stage. Only the last stage has any leeway.
  Reference reference(const Leeway& leeway) const;
  /// Throws InputError if a stage would take items that have no meaning for it.
  void check_inputs() const;

 private:
  void add_input(const ExtraInput& input, const Port& port, const Array& items, Turn turn);

  std::vector<Stage> stages_;
  Arrays inputs_;
  std::vector<Arrays> stage_inputs_;
  Reference earlier_outputs_;
  Params resolved_axes_;
  Names changes_;
};

}  // namespace gpuprim
