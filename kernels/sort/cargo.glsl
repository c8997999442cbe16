// Moves a tile's values along the paths that their keys took. Part of scatter.glsl.

#if CARGO_WORDS == 1
#define Cargo uint
#define Cargoes Words
#define staged_cargo staged_1
#else
#define Cargo uvec2
#define Cargoes Pairs
#define staged_cargo staged_2
#endif

Route cargo_route;
Cargo cargo[ITEMS];

void load_cargo(uint tile, uint moving_passes) {
  cargo_route = route_of(moving_passes, args.values_in, args.values_out, args.values_spare);
  Cargoes source =
      Cargoes(advance(cargo_route.source, (tile * TILE + place_in_tile(0)) * 4 * CARGO_WORDS));
  if (valid == TILE) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) cargo[item] = source.at[item * SUBGROUP];
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      cargo[item] = Cargo(0);
      if (place_in_tile(item) < valid) cargo[item] = source.at[item * SUBGROUP];
    }
  }
}

void store_cargo() {
  barrier();
  if ((X & 2) != 0) {
    uint zero = pass_again - args.pass;
    UNROLL for (uint word = 0; word < (ITEMS + 1) / 2; ++word) packed_slots[word] ^= zero;
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item), cargo[item]);
  barrier();
  BATCH_LOOP for (uint batch = 0; batch < BATCHES; ++batch) {
    uint digits = cycle_digits(0);
    Cargo sorted[4];
    uint places[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      uint slot = within_tile(slot_in_batch(batch, i));
      sorted[i] = staged_cargo(slot);
      places[i] = slot_to_place[digits >> 8 * i & 0xFF] + slot;
    }
    UNROLL for (uint i = 0; i < 4; ++i) {
      if (slot_in_batch(batch, i) < valid) Cargoes(cargo_route.target).at[places[i]] = sorted[i];
    }
  }
}
