// The operator of a scan or a reduction: sum, min, max, argmin or argmax. Items become Values
// through to_value(), Values are combined, and to_element() turns the result back. INITIAL is the
// item that pads a tile. workgroup.glsl says what else an operator must define.
//
// It touches no memory.
// Needs: OP_SUM, OP_LEAST, OP_INDEXED. With OP_UNBOUNDED, a minimum or maximum of floats starts from
//        the last NaN, not from an infinity. That and EXACT_SPECIALS are 0 if they are not defined.
#ifndef LIB_OPERATOR_GLSL
#define LIB_OPERATOR_GLSL

#include "lib/storage.glsl"

#define COMMUTES 1

#if OP_SUM

#if EXACT_SPECIALS
// This is SPIR-V's SignedZeroInfNanPreserve. Without it a driver may assume that floats are finite.
#extension GL_EXT_spirv_intrinsics : require
#if ELEMENT_WORDS == 1
spirv_execution_mode(capabilities = [4466], 4461, 32);
#else
spirv_execution_mode(capabilities = [4466], 4461, 64);
#endif
#endif

#define Value Element
#define VALUE_WORDS ELEMENT_WORDS
const Element INITIAL = Element(0);
#define IDENTITY INITIAL

Value to_value(Element element, uint index) { return element; }
Element to_element(Value value) { return value; }

Value combine(Value left, Value right) {
#if ELEMENT_WORDS == 1 && !ELEMENT_FLOAT
  return left + right;
#elif ELEMENT_WORDS == 1
  return floatBitsToUint(uintBitsToFloat(left) + uintBitsToFloat(right));
#elif ELEMENT_FLOAT
  return unpackDouble2x32(packDouble2x32(left) + packDouble2x32(right));
#elif HAS_INT64
  return unpackUint2x32(packUint2x32(left) + packUint2x32(right));
#else
  uvec2 sum = left + right;
  return uvec2(sum.x, sum.y + uint(sum.x < left.x));
#endif
}

#else

#define IDEMPOTENT 1

// A key is smaller the better its item is, so min and max are one operation.
const Element KEY_FLIP = Element(OP_LEAST == 1 ? 0u : ~0u);
Element to_key(Element element) { return to_ordered(element) ^ KEY_FLIP; }
Element from_key(Element key) { return from_ordered(key ^ KEY_FLIP); }

#if ELEMENT_FLOAT && OP_UNBOUNDED
const Element INITIAL = OP_LEAST == 1 ? ~SIGN_BIT : Element(~0u);
#elif ELEMENT_FLOAT
const Element INITIAL = OP_LEAST == 1 ? INFINITY : INFINITY | SIGN_BIT;
#else
const Element INITIAL = ~KEY_FLIP ^ (ELEMENT_UNSIGNED == 1 ? Element(0) : SIGN_BIT);
#endif

// For floats this is no true identity: it beats the NaNs that lie beyond it in totalOrder.
// But every result is defined to include INITIAL, and including it again changes nothing.
#define IDENTITY to_value(INITIAL, ~0u)

#if OP_INDEXED
// A Value is the key followed by the item's index, which breaks ties.
#if ELEMENT_WORDS == 1
#define Value uvec2
#define VALUE_WORDS 2
#else
#define Value uvec3
#define VALUE_WORDS 3
#endif
uint index_of(Value value) { return value[ELEMENT_WORDS]; }
Value to_value(Element element, uint index) { return Value(to_key(element), index); }
Element to_element(Value value) { return from_key(Element(value)); }
Value combine(Value left, Value right) {
  bool tied = Element(left) == Element(right);
  // mix avoids a branch, which would be slow for SwiftShader to compile.
  bool left_wins =
      mix(is_below(Element(left), Element(right)), index_of(left) < index_of(right), tied);
  return left_wins ? left : right;
}
#else
#define Value Element
#define VALUE_WORDS ELEMENT_WORDS
Value to_value(Element element, uint index) { return to_key(element); }
Element to_element(Value value) { return from_key(value); }
Value combine(Value left, Value right) { return is_below(left, right) ? left : right; }
#endif

#endif

#endif
