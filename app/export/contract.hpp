#pragma once

#include "export/requirements.hpp"

namespace gpuprim {

/// The comment at the top of the header, which is all that its user needs to know. It takes the
/// requirements of each variant.
std::string contract_of(const Package& package, const std::vector<Requirements>& requirements);

/// A line for each variant, which says where it was verified.
Names variant_lines(const Package& package);

/// What each exported file says of where it came from.
std::string origin_of(const Package& package);

}  // namespace gpuprim
