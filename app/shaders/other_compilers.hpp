#pragma once

// The languages that another program compiles: WGSL, HLSL and Slang.

#include <optional>
#include <string>

#include "plan/plan.hpp"

namespace gpuprim {

/// Spaces separate words, but not between double quotes.
Names words_of_command(const std::string& command);

bool is_compiled_by_program(const Kernel& kernel, const Params& commands);

/// The SPIR-V file that the program wrote, or nothing if none is named for the ending of the
/// kernel's path. `commands` adds to the usual ones, by ending. Throws CaseError with all that the
/// program printed.
std::optional<std::string> compiled_by_program(const Kernel& kernel, const std::string& source,
                                               const Params& commands);

/// Reads the value of `--compiler`, such as `.wgsl=tint {source} -o {output}`, into an ending and
/// its command. Throws InputError.
Params::value_type parse_compiler(const std::string& text);

}  // namespace gpuprim
