#pragma once

#include <type_traits>

#include "backends/cub/calls.hpp"

namespace gpuprim::cub_calls {

template <class T>
using SameSizeUnsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// The type to add in: signed overflow is undefined, and unsigned sums have the same bits.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, SameSizeUnsigned<T>, T>;

}  // namespace gpuprim::cub_calls
