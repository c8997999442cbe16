// The sum of counts, as an operator for workgroup.glsl. It touches no memory and needs no macros.
#ifndef LIB_COUNTING_GLSL
#define LIB_COUNTING_GLSL

#define COUNTING
#define Value uint
#define VALUE_WORDS 1
#define IDENTITY 0u
#define COMMUTES 1

Value combine(Value left, Value right) { return left + right; }

#endif
