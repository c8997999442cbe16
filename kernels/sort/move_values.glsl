// Moves a tile's values alone, where the sorted keys can be filled in. Part of scatter.glsl.
#include "sort/fill.glsl"

// The histogram has packed the keys four to a word, so each of these holds its key in some byte.
void load_packed_keys(uint tile) {
  Words source = Words(advance(args.packed_keys, (tile * TILE + place_in_tile(0)) & ~3u));
  int left = int(valid - place_in_tile(0));
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    keys[item] = LAST_KEY;
    if (int(item * SUBGROUP) < left) keys[item] = source.at[item * SUBGROUP / 4];
  }
}

void move_tile(uint tile) {
  load_packed_keys(tile);
  Cargo cargo[ITEMS];
  cargo_route = value_route(moving_passes, pass);
  LOAD_ITEMS(cargo, Cargoes, cargo_route.source, CARGO_WORDS, Cargo(0))
  scan_totals();
  share_starts();
  barrier();
  fill_keys(tile);
  UNROLL for (uint item = 0; item < ITEMS; ++item) keys[item] >>= lane_index() % 4 * 8;
  count_keys(tile);
  if (is_one_run) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) stage(place_in_tile(item), cargo[item]);
  } else {
    uint late_pass = pass + opaque_zero;
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      stage(take_slot_in_order(digit_of(keys[item], late_pass)), cargo[item]);
    }
  }
  find_places(tile);
  store_by_run(CARGO);
}
