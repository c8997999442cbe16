#pragma once

// Lists of axes' values as users write them, and the names that cases get from their values.

#include <string>

#include "primitives/primitive.hpp"

namespace gpuprim {

/// Throws InputError past `most_cases`.
void require_few_cases(std::size_t cases);

/// The canonical values that a comma-separated list stands for.
Names parse_axis_list(const Axis& axis, const std::string& list);
Names parse_parameter_list(const std::string& list);

/// Such as `scan/n=1024/subgroup=8/type=f32`.
std::string case_id(const Case& subject);

/// Cases with one key share their input, their reference and their cache state.
std::string group_key(const std::string& primitive, const Params& values);

/// Cases with the same key have the same input, and can share its reference.
std::string input_key(const Case& subject);

}  // namespace gpuprim
