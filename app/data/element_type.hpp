#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuprim {

enum class ElementType : std::uint8_t { u32, i32, f32, u64, i64, f64, u16, i16, f16, bf16, u8, i8 };

inline constexpr std::array<std::string_view, 12> element_type_names{
    "u32", "i32", "f32", "u64", "i64", "f64", "u16", "i16", "f16", "bf16", "u8", "i8"};

constexpr std::string_view name_of(ElementType type) {
  return element_type_names.at(static_cast<std::size_t>(type));
}
constexpr std::uint32_t bytes_of(ElementType type) {
  if (type < ElementType::u16) return type < ElementType::u64 ? 4 : 8;
  return type < ElementType::u8 ? 2 : 1;
}
constexpr std::uint32_t bits_of(ElementType type) { return 8 * bytes_of(type); }
constexpr bool is_float(ElementType type) {
  return type == ElementType::f32 || type == ElementType::f64 || type == ElementType::f16 ||
         type == ElementType::bf16;
}
constexpr bool is_unsigned(ElementType type) {
  return type == ElementType::u32 || type == ElementType::u64 || type == ElementType::u16 ||
         type == ElementType::u8;
}

/// Whether several items share a 32-bit word.
constexpr bool is_narrow(ElementType type) { return bytes_of(type) < 4; }
/// For a narrow type, the 32-bit one of its kind. Any other stays as it is.
constexpr ElementType widened(ElementType type) {
  if (!is_narrow(type)) return type;
  if (is_float(type)) return ElementType::f32;
  return is_unsigned(type) ? ElementType::u32 : ElementType::i32;
}
/// How many zeros lie below an item that is held in the top bits of a word, as kernels hold it.
constexpr std::uint32_t pad_bits(ElementType type) {
  return bits_of(widened(type)) - bits_of(type);
}

/// Calls `function` with a zero of the C++ type that `widened(type)` stands for.
template <class Function>
auto with_type(ElementType type, const Function& function) {
  type = widened(type);
  if (type == ElementType::u32) return function(std::uint32_t{});
  if (type == ElementType::i32) return function(std::int32_t{});
  if (type == ElementType::f32) return function(float{});
  if (type == ElementType::u64) return function(std::uint64_t{});
  if (type == ElementType::i64) return function(std::int64_t{});
  return function(double{});
}

}  // namespace gpuprim
