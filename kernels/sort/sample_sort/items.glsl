// A kernel's source and target. Each access takes an index in two terms, of which `step` should be a
// constant, so that it folds into the instruction.
//
// Reads:  args.keys_in; with values other than indices, args.values_in
// Writes: args.keys_out, args.values_out
// Needs:  SORT_VALUE_WORDS; INDEX_VALUES, if the source has no values and each key's index stands for its own
#ifndef SORT_SAMPLE_SORT_ITEMS_GLSL
#define SORT_SAMPLE_SORT_ITEMS_GLSL

#include "lib/element.glsl"
#include "sort/common/sort_value.glsl"

#define key_in(index, step) Elements(advance(args.keys_in, (index) * ELEMENT_BYTES)).at[step]
#define key_out(index, step) Elements(advance(args.keys_out, (index) * ELEMENT_BYTES)).at[step]
#define value_out(index, step) SortValues(advance(args.values_out, (index) * 4 * SORT_VALUE_WORDS)).at[step]

#if INDEX_VALUES || !SORT_VALUE_WORDS
#define value_in(index, step) ((index) + (step))
#else
#define value_in(index, step) SortValues(advance(args.values_in, (index) * 4 * SORT_VALUE_WORDS)).at[step]
#endif

#endif
