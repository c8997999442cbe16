#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuprim {

enum class ElementType : std::uint8_t { u32, i32, f32, u64, i64, f64 };

inline constexpr std::array<std::string_view, 6> element_type_names{"u32", "i32", "f32",
                                                                    "u64", "i64", "f64"};

constexpr std::string_view name_of(ElementType type) {
  return element_type_names.at(static_cast<std::size_t>(type));
}
constexpr std::uint32_t bytes_of(ElementType type) { return type < ElementType::u64 ? 4 : 8; }
constexpr std::uint32_t bits_of(ElementType type) { return 8 * bytes_of(type); }
constexpr bool is_float(ElementType type) {
  return type == ElementType::f32 || type == ElementType::f64;
}
constexpr bool is_unsigned(ElementType type) {
  return type == ElementType::u32 || type == ElementType::u64;
}

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
auto with_type(ElementType type, const Function& function) {
  if (type == ElementType::u32) return function(std::uint32_t{});
  if (type == ElementType::i32) return function(std::int32_t{});
  if (type == ElementType::f32) return function(float{});
  if (type == ElementType::u64) return function(std::uint64_t{});
  if (type == ElementType::i64) return function(std::int64_t{});
  return function(double{});
}

}  // namespace gpuprim
