// The values that travel with the keys. `Value` is taken: it is the operand of lib/workgroup.glsl.
//
// It touches no memory.
// Needs: SORT_VALUE_WORDS
#ifndef SORT_COMMON_SORT_VALUE_GLSL
#define SORT_COMMON_SORT_VALUE_GLSL

#if SORT_VALUE_WORDS == 2
#define SortValue uvec2
#define SortValues Pairs
#else
#define SortValue uint
#define SortValues Words
#endif

#endif
