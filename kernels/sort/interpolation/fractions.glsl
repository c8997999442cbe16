// A tile's items as Fractions: numbers of several words between 0 and 1, in the order of their keys and
// indices, and spread over as much of that range as their words' bounds allow.
//
// It touches shared memory only.
// Needs: ELEMENT_WORDS, and the macros of stage.glsl
#ifndef SORT_INTERPOLATION_FRACTIONS_GLSL
#define SORT_INTERPOLATION_FRACTIONS_GLSL

#include "sort/interpolation/stage.glsl"

// The last word is the most significant. At first, the words are the index and then the key.
#if ELEMENT_WORDS == 1
#define Fraction uvec2
#else
#define Fraction uvec3
#endif
const uint FRACTION_WORDS = ELEMENT_WORDS + 1, TOP_WORD = ELEMENT_WORDS;
#define EACH_WORD [[unroll]] for (uint word = 0; word < FRACTION_WORDS; ++word)

shared uint lowest_words[FRACTION_WORDS], highest_words[FRACTION_WORDS];

// A barrier must come between this and find_bounds(), and between that and choose_cells().
void reset_bounds() {
  if (!is_first_thread()) return;
  EACH_WORD {
    lowest_words[word] = ~0u;
    highest_words[word] = 0;
  }
}

void find_bounds(Fraction items[ITEMS]) {
  if (!has_items) return;
  Fraction least = items[0], most = items[0];
  EACH_ITEM {
    least = min(least, items[item]);
    most = max(most, items[item]);
  }
  EACH_WORD {
    atomicMin(lowest_words[word], least[word]);
    atomicMax(highest_words[word], most[word]);
  }
}

// Returns the whole part of the product, and leaves the rest.
uint multiply(inout Fraction fraction, uint factor) {
  uint carry = 0;
  EACH_WORD {
#if HAS_INT64
    uvec2 product = unpackUint2x32(uint64_t(fraction[word]) * factor + carry);
#else
    uvec2 product;
    umulExtended(fraction[word], factor, product.y, product.x);
    product.x = uaddCarry(product.x, carry, carry);
    product.y += carry;
#endif
    fraction[word] = product.x;
    carry = product.y;
  }
  return carry;
}

// Joins the words' offsets from their lowest values, each in as few bits as its span needs.
Fraction joined(Fraction offsets, Fraction spans) {
  Fraction fraction = Fraction(0);
  EACH_WORD {
    // This shifts the fraction down by the span's bits, and puts the offset above it.
    uint factor = 0x80000000u >> findMSB(spans[word] | 1);
    uint top = multiply(fraction, factor) + offsets[word] * factor;
    [[unroll]] for (uint lower = 0; lower < TOP_WORD; ++lower) fraction[lower] = fraction[lower + 1];
    fraction[TOP_WORD] = top;
  }
  return fraction;
}

// Spreads the items over the first `size` cells, and leaves each its fraction of the way through its cell.
// The padding after them gets a cell each.
void choose_cells(inout Fraction items[ITEMS], uint size, out uint cells[ITEMS]) {
  Fraction lowest, spans;
  EACH_WORD {
    lowest[word] = lowest_words[word];
    spans[word] = highest_words[word] - lowest[word];
  }
  // The highest fraction may be well below 1, which a larger factor makes up for.
  uint factor = size * 4096 / ((joined(spans, spans)[TOP_WORD] >> 20) + 1);
  EACH_ITEM {
    items[item] = joined(items[item] - lowest, spans);
    uint cell = multiply(items[item], factor);
    cells[item] = striped_index(item) < size ? cell : striped_index(item);
  }
}

#endif
