#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace gpuprim {

using Variables = std::map<std::string, double>;

/// `evaluate` for any result, in doubles.
double evaluate_real(std::string_view expression, const Variables& variables = {});

/// Arithmetic such as `2^20+1`, `64Ki`, `1_000` or `4 * ceil(n / workgroup)`, in any letter case.
/// The result must be a whole number from `least` to `most`.
std::uint64_t evaluate(std::string_view expression, std::uint64_t least, std::uint64_t most,
                       const Variables& variables = {});

}  // namespace gpuprim
