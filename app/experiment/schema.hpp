#pragma once

#include <string>

namespace gpuprim {

/// A JSON Schema for experiment files whose names have their usual spelling.
std::string experiment_schema();

}  // namespace gpuprim
