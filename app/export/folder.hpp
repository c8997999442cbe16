#pragma once

#include <string>

#include "export/c_text.hpp"
#include "export/writers.hpp"

namespace gpuprim {

/// Throws InputError if an export there would replace a file that no export wrote, or the manifest
/// that it is made from. It creates nothing.
void check_export_folder(const std::string& folder, const std::string& name, const Case& subject);

/// The header, each variant's manifest with its SPIR-V, and an example. The manifests, the SPIR-V
/// and the data of an earlier export there are removed.
void write_export(const std::string& folder, const Package& package);
/// The same, with this program and its data as the example.
void write_with_replay(const std::string& folder, const Package& package, const Replay& replay);

}  // namespace gpuprim
