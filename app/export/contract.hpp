#pragma once

#include "export/requirements.hpp"

namespace gpuprim {

/// The comment at the top of the header, which is all that its user needs to know.
std::string contract_of(const Package& package, const Requirements& requirements);

/// What each exported file says of where it came from.
std::string origin_of(const Package& package);

}  // namespace gpuprim
