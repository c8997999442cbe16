#pragma once

#include <Random123/philox.h>

#include <array>
#include <cstdint>

namespace gpuprim {

/// SplitMix64's finaliser.
constexpr std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58'476D'1CE4'E5B9;
  word = (word ^ word >> 27) * 0x94D0'49BB'1331'11EB;
  return word ^ word >> 31;
}

/// 128 random bits for each seed, index and stream. Inlined, its keys for each round are computed
/// once for all indices.
[[gnu::always_inline]] inline std::array<std::uint64_t, 2> random_words(std::uint64_t seed,
                                                                        std::uint64_t index,
                                                                        std::uint32_t stream) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const auto block = r123::Philox4x32()({{low(index), low(index >> 32), stream, 0}},
                                        {{low(seed), low(seed >> 32)}});
  return {std::uint64_t{block[0]} << 32 | block[1], std::uint64_t{block[2]} << 32 | block[3]};
}

}  // namespace gpuprim
