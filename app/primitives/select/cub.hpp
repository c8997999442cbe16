#pragma once

#include <cstdint>

#include "data/element_type.hpp"
#include "plan/library_call.hpp"

namespace gpuprim {

int cub_compact(LibraryCall& call, ElementType type, std::uint64_t threshold_bits);
int cub_compact_pairs(LibraryCall& call, ElementType type, ElementType value_type,
                      std::uint64_t threshold_bits);
int cub_run_length(LibraryCall& call, ElementType type);

}  // namespace gpuprim
