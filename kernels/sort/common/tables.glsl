// Addresses args.tables, through which the workgroups and the dispatches of one sort communicate.
// It has a header of single words, and then rows that hold one look-back state for each digit.
//
// Needs: TABLE_*, the word offsets that app/primitives/sort/layout.cpp sets
#ifndef SORT_COMMON_TABLES_GLSL
#define SORT_COMMON_TABLES_GLSL

#include "lib/dispatch.glsl"

#define table(index) Words(args.tables).at[uint(index)]

// No function returns a buffer reference, because the GPU-assisted validation of Debian 12's layer,
// which a program may run an exported kernel under, crashes on that.
Address table_from(uint index) { return advance(args.tables, 4 * index); }

#endif
