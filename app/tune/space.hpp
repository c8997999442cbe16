#pragma once

#include <vector>

#include "check/edge_cases.hpp"
#include "experiment/experiment.hpp"

namespace gpuprim {

/// What gets one winner: a primitive, type and size, on one input or several.
struct TuningClass {
  /// They differ only in their data, and leave every tuning parameter at `auto`.
  std::vector<Case> inputs;

  /// The first input, without what tells it from the others.
  Case common() const;
};

/// The classes of the set's cases. Lists of tuning parameters bound the search, and make no
/// classes.
std::vector<TuningClass> classes_of(ExperimentSet set);

/// `subject` with a candidate's parameters.
Case with(Case subject, const Params& candidate);
/// What a profile needs to run as this pinned case does.
Params candidate_of(const Case& pinned, const Case& subject);

/// Every distinct setting of the algorithm and its parameters that the device can run.
std::vector<Params> candidates_for(const Case& subject, const Target& target, const Sweeps& bounds);

/// How unlike two candidates are, in doublings.
double distance(const Params& one, const Params& other);

}  // namespace gpuprim
