#pragma once

#include <string>

#include "plan/plan.hpp"

namespace gpuprim {

inline bool is_wgsl(const std::string& path) { return lower_case(path).ends_with(".wgsl"); }

/// WGSL has no preprocessor, so a kernel's macros are written into its source. A macro replaces
/// `{{NAME}}`, and the value of a `const` or an `override` of its name. One that the source uses
/// and does not declare is declared at the end. Lines keep their numbers.
///
/// Throws CaseError for a `{{NAME}}` that has no macro.
std::string with_macros_in_wgsl(std::string source, const Kernel& kernel);

}  // namespace gpuprim
