#pragma once

#include <vector>

#include "primitives/algorithm.hpp"

namespace gpuprim {

std::vector<Algorithm> radix_sort_algorithms();
/// The radix sort has this one too.
Algorithm narrow_counting_algorithm();
std::vector<Algorithm> argsort_algorithms();
/// These also write `offsets`.
std::vector<Algorithm> bucket_sort_algorithms();

std::vector<Params> radix_sort_rare_paths();
std::vector<Params> argsort_rare_paths();
std::vector<Params> bucket_sort_rare_paths();

}  // namespace gpuprim
