// Moves a tile of keys with no values. Part of scatter.glsl.

void move_tile(uint tile) {
  load_keys(tile);
  scan_totals();
  count_keys(tile);
  uint late_pass = pass + opaque_zero;
  UNROLL for (uint step = 0; step < ITEMS; ++step) {
    Key key = keys[MISRANK == 1 ? ITEMS - 1 - step : step];  // a test of the repair
#if ATOMIC_RANKS
    stage(atomicAdd(my_counter(digit_of(key, late_pass)), 1), key);
#else
    stage(take_slot_in_order(digit_of(key, late_pass)), key);
#endif
  }
  find_places(tile);
  store_by_slot(KEYS);
#if ATOMIC_RANKS
  repair_if_unstable(tile);
#endif
}
