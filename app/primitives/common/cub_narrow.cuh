#pragma once

// CUDA's types for narrow items.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>

#include "data/element_type.hpp"

namespace gpuprim {

/// Calls `function` with an item of the type, which is u16, f16 or bf16.
template <class Function>
auto with_16_bit_key(ElementType type, const Function& function) {
  if (type == ElementType::f16) return function(__half{});
  if (type == ElementType::bf16) return function(__nv_bfloat16{});
  return function(std::uint16_t{});
}

/// Calls `function` with an item of a narrow type, and a zero of the type in which it is added.
template <class Function>
auto with_narrow_summand(ElementType type, const Function& function) {
  if (type == ElementType::f16) return function(__half{}, 0.0F);
  if (type == ElementType::bf16) return function(__nv_bfloat16{}, 0.0F);
  if (type == ElementType::u16) return function(std::uint16_t{}, 0U);
  if (type == ElementType::i16) return function(std::int16_t{}, 0U);
  if (type == ElementType::u8) return function(std::uint8_t{}, 0U);
  return function(std::int8_t{}, 0U);
}

}  // namespace gpuprim
