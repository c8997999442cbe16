#pragma once

#include <vector>

#include "primitives/algorithm.hpp"
#include "primitives/top_k/top_k.hpp"

namespace gpuprim {

/// The three below, and then the argsort's, each followed by a copy of the first k.
std::vector<Algorithm> top_k_algorithms();
Algorithm top_k_by_tree();
Algorithm top_k_by_threshold();
Algorithm top_k_by_networks();

/// Settings that reach each path of `threshold`.
std::vector<Params> top_k_rare_paths();

/// The macros of kernels/top_k/entries.glsl.
Constants entry_constants(const TopK& top);

}  // namespace gpuprim
