// Moves one tile's keys and values (its "cargo") to their places for this pass. The tile is sorted
// in shared memory first, so that neighbouring lanes write neighbouring items. The larger the tile,
// the longer those runs, and on a GPU that decides the speed.
#include "sort/digits.glsl"
#include "sort/route.glsl"

// `pool` holds the ranking's counters, and the stage: items by slot, in a plane for each word.
// Keys alone are staged as they are ranked, so the stage lies after the counters. With cargo the
// slots are kept anyway, so it overlays them, and holds the keys and then the cargo.
const uint COUNTERS = SUBGROUPS * RADIX;
const uint STAGE = CARGO_WORDS == 0 ? COUNTERS : 0;
shared uint pool[max(COUNTERS, STAGE + TILE * max(ELEMENT_WORDS, CARGO_WORDS))];
// For each digit: first its run, then what to add to a slot to get the place in the target.
shared uint slot_to_place[RADIX];

// Holds 0, but the compiler cannot know. What is computed from it is computed where it is written,
// not early and kept in a register for each item, which would halve the workgroups running at once.
shared uint opaque_zero;

Route keys_route, cargo_route;
uint valid;  // the tile's items that lie within the count
Key keys[ITEMS];

#include "sort/ranking.glsl"
#include "sort/stage.glsl"
#if ATOMIC_RANKS
#include "sort/repair.glsl"
#endif
#include "sort/store.glsl"

// The includer says how a tile tells the later ones its count of a digit, and learns the earlier
// ones'. Whole subgroups call these, so `digit` may be RADIX or more.
void announce_count(uint tile, uint digit, uint count);
uint count_in_earlier_tiles(uint tile, uint digit, uint count);

// Loads this thread's items of a tile, or `padding` past the count.
#define LOAD_ITEMS(items, Buffer, array, words, padding)                                  \
  Buffer source = Buffer(advance(array, (tile * TILE + place_in_tile(0)) * 4 * words));   \
  if (valid == TILE) {                                                                    \
    UNROLL for (uint i = 0; i < ITEMS; ++i) items[i] = source.at[i * SUBGROUP];           \
  } else {                                                                                \
    UNROLL for (uint i = 0; i < ITEMS; ++i) {                                             \
      items[i] = padding;                                                                 \
      if (place_in_tile(i) < valid) items[i] = source.at[i * SUBGROUP];                   \
    }                                                                                     \
  }

// Padding is LAST_KEY, and being last in the tile it takes the last slots.
void load_keys(uint tile) {
  LOAD_ITEMS(keys, Elements, keys_route.source, ELEMENT_WORDS, from_key(LAST_KEY))
  UNROLL for (uint item = 0; item < ITEMS; ++item) keys[item] = to_key(keys[item]);
}

// Counting comes before ranking, so that later tiles need not wait for that.
void count_keys(uint tile) {
  clear_my_counters();
  UNROLL for (uint item = 0; item < ITEMS; ++item) atomicAdd(my_counter(digit_of(keys[item])), 1);
  barrier();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint count = count_in_tile(digit);
    announce_count(tile, digit, count);
    uint run = assign_slots(first, count, earlier);
    if (digit < RADIX) slot_to_place[digit] = run;
  }
}

void find_places(uint tile) {
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint run = digit < RADIX ? slot_to_place[digit] : 0;
    uint start = digit < RADIX ? table(BINS + args.pass * RADIX + digit) : 0;
    start += count_in_earlier_tiles(tile, digit, count_of_run(run));
    if (digit < RADIX) slot_to_place[digit] = start - first_slot_of_run(run);
    note_run(run);
  }
  barrier();
}

#if CARGO_WORDS == 0

void rank_and_store(uint tile, uint moving_passes) {
  uint pass = args.pass + opaque_zero;
  UNROLL for (uint step = 0; step < ITEMS; ++step) {
    Key key = keys[MISRANK == 1 ? ITEMS - 1 - step : step];  // a test of the repair
#if ATOMIC_RANKS
    stage(atomicAdd(my_counter(digit_of(key, pass)), 1), key);
#else
    stage(take_slot_in_order(digit_of(key, pass)), key);
#endif
  }
  find_places(tile);
  store_staged(KEYS);
#if ATOMIC_RANKS
  repair_if_unstable(tile);
#endif
}

#else

uint packed_slots[(ITEMS + 1) / 2];
uint slot_of(uint item, uint zero) {
  return (packed_slots[item / 2] ^ zero) >> item % 2 * 16 & 0xFFFF;
}

void rank_and_store(uint tile, uint moving_passes) {
  uint zero = opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint slot = take_slot_in_order(digit_of(keys[item], args.pass + zero));
    // A shuffle cannot be put off, so the pair really is packed here.
    if (item % 2 == 1) {
      slot = subgroup_shuffle(packed_slots[item / 2] | slot << 16, lane_index() + zero);
    }
    packed_slots[item / 2] = slot;
  }
  find_places(tile);
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item, 0), keys[item]);
  barrier();

  // The cargo is on its way while the keys are stored.
  Cargo cargo[ITEMS];
  cargo_route = route_of(moving_passes, args.values_in, args.values_out, args.values_spare);
  LOAD_ITEMS(cargo, Cargoes, cargo_route.source, CARGO_WORDS, Cargo(0))
  store_staged(KEYS);
  barrier();
  zero = opaque_zero;
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item, zero), cargo[item]);
  barrier();
  store_staged(CARGO);
}

#endif

void scatter_tile(uint tile, uint moving_passes) {
  keys_route = key_route(moving_passes);
  valid = min(item_count() - tile * TILE, TILE);
  if (is_first_thread()) {
    opaque_zero = 0;
    has_long_run = false;
#if ATOMIC_RANKS
    ranks_were_unstable = false;
#endif
  }
  load_keys(tile);
  count_keys(tile);
  rank_and_store(tile, moving_passes);
}
