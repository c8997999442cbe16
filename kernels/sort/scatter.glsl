// Moves one tile's keys and values (its "cargo") to their places for this pass. The tile is sorted
// in shared memory first, so that neighbouring lanes write neighbouring items. The larger the tile,
// the longer those runs, and on a GPU that decides the speed.
#include "sort/digits.glsl"
#include "sort/route.glsl"
#include "sort/starts.glsl"

// `pool` holds the ranking's counters, and the stage: items by slot, in a plane for each word.
// Keys or cargo alone are staged as they are ranked, so the stage lies after the counters. With
// both, the slots are kept anyway, so it overlays them, and holds the keys and then the cargo.
const uint COUNTERS = SUBGROUPS * RADIX;
const uint STAGE = CARGO_WORDS == 0 || FILLS_KEYS == 1 ? COUNTERS : 0;
shared uint pool[max(COUNTERS, STAGE + TILE * max(ELEMENT_WORDS, CARGO_WORDS))];
// For each digit: first its run, then what to add to a slot to get the place in the target.
shared uint slot_to_place[RADIX];
shared bool is_one_run;  // only move_values.glsl asks

uint moving_passes, pass;  // a bit for each pass that runs, and the number of this one
Route keys_route, cargo_route;
uint valid;  // the tile's items that lie within the count
Key keys[ITEMS];

#include "sort/ranking.glsl"
#include "sort/stage.glsl"
#if ATOMIC_RANKS
#include "sort/repair.glsl"
#endif
#include "sort/store_by_slot.glsl"
#if ALIGNED_RUNS
#include "sort/store_by_run.glsl"
#endif

// The includer says how a tile tells the later ones its count of a digit, and learns the earlier
// ones'. Whole subgroups call these, so `digit` may be RADIX or more.
void announce_count(uint tile, uint digit, uint count);
uint count_in_earlier_tiles(uint tile, uint digit, uint count);

// Loads this thread's items of a tile, or `padding` past the count.
#define LOAD_ITEMS(items, Buffer, array, words, padding)                                  \
  Buffer source = Buffer(advance(array, (tile * TILE + place_in_tile(0)) * 4 * words));   \
  int left = int(valid - place_in_tile(0));                                               \
  if (valid == TILE) {                                                                    \
    UNROLL for (uint i = 0; i < ITEMS; ++i) items[i] = source.at[i * SUBGROUP];           \
  } else {                                                                                \
    UNROLL for (uint i = 0; i < ITEMS; ++i) {                                             \
      items[i] = padding;                                                                 \
      if (int(i * SUBGROUP) < left) items[i] = source.at[i * SUBGROUP];                   \
    }                                                                                     \
  }

// Padding is LAST_KEY, and being last in the tile it takes the last slots.
void load_keys(uint tile) {
  LOAD_ITEMS(keys, Elements, keys_route.source, ELEMENT_WORDS, from_key(LAST_KEY))
}

// Also makes Keys of the items. Counting comes before ranking, so that later tiles need not wait.
void count_keys(uint tile) {
  clear_my_counters();
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    keys[item] = to_key(keys[item]);
    atomicAdd(my_counter(digit_of(keys[item])), 1);
  }
  barrier();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint count = count_in_tile(digit);
    announce_count(tile, digit, count);
    if (FILLS_KEYS == 1 && count == TILE) is_one_run = true;
    uint run = assign_slots(first, count, earlier);
    if (is_digit(digit)) slot_to_place[digit] = run;
  }
#if ALIGNED_RUNS
  deal_runs();
#endif
}

void find_places(uint tile) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    uint run = is_digit(digit) ? slot_to_place[digit] : 0;
    uint place = my_starts[turn] + count_in_earlier_tiles(tile, digit, count_of_run(run));
    if (is_digit(digit)) slot_to_place[digit] = place - first_slot_of_run(run);
  }
  barrier();
}

#if FILLS_KEYS
#include "sort/move_values.glsl"
#elif CARGO_WORDS
#include "sort/move_pairs.glsl"
#else
#include "sort/move_keys.glsl"
#endif

void scatter_tile(uint tile, uint all_passes, uint this_pass) {
  moving_passes = all_passes;
  pass = this_pass;
  keys_route = key_route(moving_passes, pass);
  valid = min(item_count() - tile * TILE, TILE);
  if (is_first_thread()) {
    opaque_zero = 0;
    is_one_run = false;
#if ATOMIC_RANKS
    ranks_were_unstable = false;
#endif
  }
  load_totals(pass);
  move_tile(tile);
}
