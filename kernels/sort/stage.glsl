// Reads and writes the stage, and writes what was on it to the target. Part of scatter.glsl
// and finish.comp.

#if CARGO_WORDS == 2
#define Cargo uvec2
#define Cargoes Pairs
#else
#define Cargo uint
#define Cargoes Words
#endif

// What is on the stage. It is always a constant, so each use compiles to one of the two.
const bool KEYS = true, CARGO = false;

void stage(uint slot, uint word) { pool[STAGE + slot] = word; }
void stage(uint slot, uvec2 words) {
  pool[STAGE + slot] = words.x;
  pool[STAGE + TILE + slot] = words.y;
}

uvec2 staged(bool what, uint slot) {
  uvec2 words = uvec2(pool[STAGE + slot], 0);
#if ELEMENT_WORDS == 2 || CARGO_WORDS == 2
  if ((what == KEYS ? ELEMENT_WORDS : CARGO_WORDS) == 2) words.y = pool[STAGE + TILE + slot];
#endif
  return words;
}

// `further` is a constant, which folds into the instruction.
void write_item(bool what, uint place, uint further, uvec2 words) {
  if (what == KEYS) {
    Elements(advance(keys_route.target, place * ELEMENT_BYTES)).at[further] = from_key(Key(words));
  } else {
    Cargoes(advance(cargo_route.target, place * 4 * CARGO_WORDS)).at[further] = Cargo(words);
  }
}
