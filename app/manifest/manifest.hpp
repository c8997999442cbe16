#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/document.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

/// A user's own shaders, and how to run them.
struct Manifest {
  Node root;
  std::string primitive;
  /// The first candidate of each is its default.
  std::vector<Parameter> parameters;
  /// The axes that it takes only some values of.
  std::map<std::string, Names> supports;
  /// The subgroup sizes that the shaders are written for; empty for any.
  std::vector<std::uint32_t> subgroups;
  /// The variant axes that it shows it knows of, and those without which it cannot run.
  Names known_axes;
  Names needed_axes;
  /// The axes whose name one of its parameters has.
  Names shadowed_axes;
  bool takes_any_tie = false;
  FloatRules floats = FloatRules::total;
  /// Whether it binds the `count` buffer.
  bool reads_count = false;
};

Manifest read_manifest(const std::string& path);

inline bool uses_manifest(const Case& subject) { return subject.paths.contains("kernel"); }
inline Manifest manifest_of(const Case& subject) {
  return read_manifest(subject.paths.at("kernel"));
}

/// Adds the manifest's steps to a builder that holds the case's ports. Throws Unsupported for a
/// case that it or the device cannot run, and InputError for a mistake in it. `tuned` replaces the
/// defaults of its parameters.
void plan_manifest(PlanBuilder& builder, const Case& subject, const Tuning& tuned);

}  // namespace gpuprim
