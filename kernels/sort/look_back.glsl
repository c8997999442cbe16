// A tile learns what the earlier tiles hold by walking back over their states until one is
// inclusive. The wait is bounded, with a fall-back as in lib/lookback.glsl. Part of onesweep.comp.

// A state is a count under two flags, with neither set until the tile has published. Every second
// scatter flips INCLUSIVE, so that the states of the one before read as unpublished, uncleared.
const uint OF_TILE = 1u << 30, INCLUSIVE = 1u << 31, COUNT = OF_TILE - 1;
uint flipped(uint state) { return state ^ earlier_scatters << 31; }

Words states_from(int tile, uint digit) {
  return Words(advance(args.tables, 4 * (STATES + tile * RADIX + digit)));
}

void publish(uint tile, uint digit, uint flagged_count) {
  if (is_digit(digit)) STORE_RELAXED(states_from(int(tile), digit).at[0], flipped(flagged_count));
}

// The first tile's state is inclusive from the start, so nothing before it is ever used.
void announce_count(uint tile, uint digit, uint count) {
  publish(tile, digit, (tile == 0 ? INCLUSIVE : OF_TILE) | count);
}

// Adds the states of up to WINDOW tiles from `next` back, as far as they are published, and moves
// `next` past them. Their flags pile up above COUNT. Returns whether there was any.
bool add_window(uint digit, inout int next, inout uint earlier) {
  // The walk starts from the last load. Else NVIDIA's compiler waits for each before the next.
  Words oldest = states_from(next - (WINDOW - 1), digit);
  uint window[WINDOW];
  [[unroll]] for (int index = 0; index < WINDOW; ++index) {
    window[index] = LOAD_RELAXED(oldest.at[index * RADIX]);
#if STALL
    // A test of the fall-back: these tiles seem never to run.
    if (uint(next - (WINDOW - 1) + index) % STALL == 0) window[index] = flipped(0);
#endif
  }
  // It ends at the first state that is not just a tile's own.
  uint last = flipped(window[WINDOW - 1]);
  bool is_published = last >= OF_TILE;
  [[unroll]] for (int back = 1; back <= WINDOW; ++back) {
    bool goes_on = int(last) >= int(OF_TILE);
    earlier += mix(0u, last, goes_on);
    next -= int(goes_on);
    last = mix(last, back < WINDOW ? flipped(window[max(WINDOW - 1 - back, 0)]) : 0, goes_on);
  }
  if (last >= INCLUSIVE) {
    earlier += last;
    next = -1;
  }
  return is_published;
}

uint count_in_earlier_tiles(uint tile, uint digit, uint count) {
  uint earlier = 0;
  int next = is_digit(digit) ? int(tile) - 1 : -1;  // the newest tile not yet in `earlier`
  for (;;) {
    for (uint polls = 0; next >= 0 && polls <= PATIENCE;) {
      polls = add_window(digit, next, earlier) ? 0 : polls + 1;
    }
    uint impatient = first_lane(subgroup_ballot(next >= 0));
    if (impatient == SUBGROUP) break;
    int missing = int(subgroup_shuffle(next, impatient));
    recount_tile(missing);
    if (next == missing) {
      earlier += my_counter(digit);
      next -= 1;
    }
  }
  publish(tile, digit, INCLUSIVE | ((earlier & COUNT) + count));
  return earlier & COUNT;
}
