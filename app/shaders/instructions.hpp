#pragma once

#include <algorithm>
#include <span>
#include <string>
// For spv::HasResultAndType.
#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// The string that starts at the first of these words.
inline std::string text_of(std::span<const std::uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

/// Calls `take(opcode, operands)` for each instruction of a module.
template <class Take>
void for_each_instruction(const Spirv& code, const Take& take) {
  constexpr std::size_t header_words = 5;
  for (auto rest = std::span(code).subspan(header_words); !rest.empty();) {
    const std::size_t length =
        std::clamp<std::size_t>(rest[0] >> spv::WordCountShift, 1, rest.size());
    take(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
}

}  // namespace gpuprim
