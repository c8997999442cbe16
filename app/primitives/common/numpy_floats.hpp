#pragma once

// NumPy's rules for floats, in terms of the totalOrder that the references use.

#include "primitives/expected.hpp"

namespace gpuprim {

/// The items with +0 for each −0, and for every NaN the one that totalOrder puts first or last.
enum class NanPlace : std::uint8_t { first, last };
Array with_one_zero_and_nan(const Array& floats, NanPlace place);

/// Takes a zero of either sign for a zero, and any NaN for a NaN.
Expected same_numbers_as(const Array& floats);

}  // namespace gpuprim
