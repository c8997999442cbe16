#pragma once

#include <string>

#include "measure/dataset.hpp"
#include "measure/settings.hpp"

namespace gpuprim {

/// The case whose data is run in turn with that of `subject`, on the same buffers and untimed.
Case second_case_of(const Case& subject, const Method& method);

/// Such as "its second input (scan/n=9/seed=2)".
std::string second_input_text(const Dataset& second);

}  // namespace gpuprim
