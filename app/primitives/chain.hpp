#pragma once

// A chain such as `compact+radix-sort+reduce`. A lone primitive is a chain of one stage.

#include <string>
#include <vector>

#include "primitives/primitive.hpp"

namespace gpuprim {

struct Stage {
  const Primitive* primitive;
  /// Empty for a lone primitive.
  std::string label;
  /// What it would be on its own, with the capacity of the stage before's output as `n`.
  Case subject;
  bool is_last = true;

  bool rounds() const { return primitive->rounds && primitive->rounds(subject); }
  /// Only the last stage's outputs keep their plain names.
  std::string output_name(const std::string& port) const {
    return is_last ? port : label + "." + port;
  }
};

inline bool is_chain(const std::string& name) { return name.find('+') != std::string::npos; }

/// Each stage's primitive, and its position too if the chain has that one twice.
Names stage_labels(const std::string& name);
/// What a chain's case calls one stage's tuning parameter.
std::string stage_parameter(const std::string& label, const std::string& name);

std::vector<Stage> stages_of(const Case& subject);
/// Whether the case's answer is a rounded sum. Only its last stage's can be.
inline bool rounds(const Case& subject) { return stages_of(subject).back().rounds(); }

/// For a chain: the axes, defaults, algorithm names and checks of all its stages, and the last
/// one's outputs. Throws InputError for an unknown name, or if the stages do not fit together.
std::shared_ptr<const Primitive> primitive_or_chain(const std::string& name);

/// Whether the case's axes fit together. If so, it spells them in the one way.
bool settles(Case& subject);

}  // namespace gpuprim
