#pragma once

#include <string>

#include "base/text.hpp"

namespace gpuprim {

/// The manifest, and every file that its shaders may be compiled from in any case. It compiles
/// nothing, so it also lists the files that an `#if` leaves out. `compilers` are the commands of
/// `--compiler`, whose scripts and include folders count too.
Names source_files_of(const std::string& manifest, const Params& compilers);

}  // namespace gpuprim
