// Moves a tile of keys, and then their values, through the same stage. Part of scatter.glsl.

uint packed_slots[(ITEMS + 1) / 2];
uint slot_of(uint item, uint zero) {
  return (packed_slots[item / 2] ^ zero) >> item % 2 * 16 & 0xFFFF;
}

const bool BY_RUN = true, BY_SLOT = false;

void store_staged(bool what, bool way) {
#if ALIGNED_RUNS
  if (way == BY_RUN) store_by_run(what);
#endif
  if (way == BY_SLOT) store_by_slot(what);
}

void store_pairs(uint tile, bool way) {
  // The cargo is on its way while the keys are stored, where the registers allow.
  bool loads_early = ALIGNED_RUNS == 0 || way == BY_RUN;
  if (!loads_early) store_staged(KEYS, way);
  Cargo cargo[ITEMS];
  cargo_route = value_route(moving_passes, pass);
  LOAD_ITEMS(cargo, Cargoes, cargo_route.source, CARGO_WORDS, Cargo(0))
  if (loads_early) store_staged(KEYS, way);
  barrier();
  uint zero = opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item, zero), cargo[item]);
  barrier();
  store_staged(CARGO, way);
}

void move_tile(uint tile) {
  load_keys(tile);
  scan_totals();
  count_keys(tile);
  uint zero = opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint slot = take_slot_in_order(digit_of(keys[item], pass + zero));
    // A shuffle cannot be put off, so the pair really is packed here.
    if (item % 2 == 1) {
      slot = subgroup_shuffle(packed_slots[item / 2] | slot << 16, lane_index() + zero);
    }
    packed_slots[item / 2] = slot;
  }
  find_places(tile);
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item, 0), keys[item]);
  barrier();
#if ALIGNED_RUNS
  // By slot is faster where a few digits have most of the keys. Each way has a copy of its own, as
  // choosing twice would take the registers of both.
  if (long_run_count <= 1) {
    store_pairs(tile, BY_RUN);
    return;
  }
#endif
  store_pairs(tile, BY_SLOT);
}
