// Moves one tile's keys and values (its "cargo") to their places for this pass. The tile is sorted
// in shared memory first, so that neighbouring lanes write neighbouring items. The larger the tile,
// the longer those runs, which on a GPU decides the speed.
#include "sort/digits.glsl"
#include "sort/route.glsl"

// `pool` holds the ranking's counters, then by slot the keys, then the cargo, a plane for each word.
// Atomic ranks stage each key as soon as it has its slot, so there the keys lie after the counters.
const uint COUNTERS = SUBGROUPS * RADIX;
const uint STAGE = EARLY == 1 ? COUNTERS : 0;
shared uint pool[max(COUNTERS, STAGE + TILE * max(ELEMENT_WORDS, CARGO_WORDS))];
// For each digit: first its run, then what to add to a slot to get the place in the target.
shared uint slot_to_place[RADIX];

#include "sort/ranking.glsl"

// The includer says how a tile tells the later ones its count of a digit, and learns the earlier
// ones'. Whole subgroups call these, so `digit` may be RADIX or more.
void announce_count(uint tile, uint digit, uint count);
uint count_in_earlier_tiles(uint tile, uint digit, uint count);

void stage(uint slot, uint word) { pool[STAGE + slot] = word; }
void stage(uint slot, uvec2 words) {
  pool[STAGE + slot] = words.x;
  pool[STAGE + TILE + slot] = words.y;
}
uint staged_1(uint slot) { return pool[STAGE + slot]; }
uvec2 staged_2(uint slot) { return uvec2(pool[STAGE + slot], pool[STAGE + TILE + slot]); }
#if ELEMENT_WORDS == 1
#define staged_key staged_1
#else
#define staged_key staged_2
#endif

// Loops over the staged tile take four slots at a time, and are not unrolled further: compilers
// would move every load to the front, and take twice the registers.
const uint BATCHES = (ITEMS + 3) / 4;
uint slot_in_batch(uint batch, uint index) { return (4 * batch + index) * WORKGROUP + thread_index(); }
uint within_tile(uint slot) { return ITEMS % 4 == 0 ? slot : min(slot, TILE - 1); }

#if X & 4
#define BATCH_LOOP UNROLL
#else
#define BATCH_LOOP [[dont_unroll]]
#endif
Route keys_route;
uint valid;  // the tile's items that lie within the count
Key keys[ITEMS];
uint packed_slots[(ITEMS + 1) / 2];
uint slot_of(uint item) { return packed_slots[item / 2] >> item % 2 * 16 & 0xFFFF; }
// The digit in each of this thread's slots, a batch to a word. It is a queue, because registers
// cannot be indexed in a rolled loop.
uint digit_queue[BATCHES];

uint cycle_digits(uint newest) {
  uint oldest = digit_queue[0];
  UNROLL for (uint batch = 1; batch < BATCHES; ++batch) digit_queue[batch - 1] = digit_queue[batch];
  digit_queue[BATCHES - 1] = newest;
  return oldest;
}

// Read after a barrier, so that the compiler computes digits again rather than hold one register
// for each: that would halve the workgroups that run at once.
shared uint pass_again;

#if ATOMIC_RANKS
#include "sort/repair.glsl"
#endif
#if CARGO_WORDS
#include "sort/cargo.glsl"
#endif

// Keys past the count become LAST_KEY, and being last in the tile they take the last slots.
void load_keys(uint tile) {
  Elements source =
      Elements(advance(keys_route.source, (tile * TILE + place_in_tile(0)) * ELEMENT_BYTES));
  if (valid == TILE) {
    UNROLL for (uint item = 0; item < ITEMS; ++item) keys[item] = to_key(source.at[item * SUBGROUP]);
  } else {
    UNROLL for (uint item = 0; item < ITEMS; ++item) {
      keys[item] = LAST_KEY;
      if (place_in_tile(item) < valid) keys[item] = to_key(source.at[item * SUBGROUP]);
    }
  }
}

// Counting comes before ranking, so that later tiles need not wait for that.
void count_keys(uint tile) {
  if (is_first_thread()) pass_again = args.pass;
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

void rank_keys() {
  uint pass = pass_again;
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
#if ATOMIC_RANKS
    uint slot = atomicAdd(my_counter(digit_of(keys[item], pass)), 1);
#else
    uint slot = take_slot_in_order(digit_of(keys[item], pass));
#endif
#if EARLY
    stage(slot, keys[item]);
#endif
    packed_slots[item / 2] = item % 2 == 0 ? slot : packed_slots[item / 2] | slot << 16;
    if ((X & 8) != 0 && item % 2 == 1) packed_slots[item / 2] = subgroup_shuffle(packed_slots[item / 2], lane_index() + pass - args.pass);
  }
}

void find_places(uint tile) {
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint run = digit < RADIX ? slot_to_place[digit] : 0;
    uint start = digit < RADIX ? table(BINS + args.pass * RADIX + digit) : 0;
    start += count_in_earlier_tiles(tile, digit, count_of_run(run));
    if (digit < RADIX) slot_to_place[digit] = start - first_slot_of_run(run);
  }
}

void store_keys() {
  UNROLL for (uint batch = 0; batch < BATCHES; ++batch) digit_queue[batch] = 0;
  BATCH_LOOP for (uint batch = 0; batch < BATCHES; ++batch) {
    Key sorted[4];
    uint places[4], digits = 0;
    UNROLL for (uint i = 0; i < 4; ++i) {
      uint slot = within_tile(slot_in_batch(batch, i));
      sorted[i] = staged_key(slot);
      digits |= digit_of(sorted[i]) << 8 * i;
      places[i] = slot_to_place[digit_of(sorted[i])] + slot;
#if ATOMIC_RANKS
      check_order(staged_key(max(slot, 1) - 1), sorted[i]);
#endif
    }
    UNROLL for (uint i = 0; i < 4; ++i) {
      if (slot_in_batch(batch, i) < valid) {
        Elements(keys_route.target).at[places[i]] = from_key(sorted[i]);
      }
    }
    if (CARGO_WORDS != 0) cycle_digits(digits);
  }
}

void scatter_tile(uint tile, uint moving_passes) {
  keys_route = key_route(moving_passes);
  valid = min(item_count() - tile * TILE, TILE);
#if ATOMIC_RANKS
  if (is_first_thread()) ranks_were_unstable = false;
#endif
  load_keys(tile);
  count_keys(tile);
  rank_keys();
  find_places(tile);
  barrier();
#if !EARLY
  UNROLL for (uint item = 0; item < ITEMS; ++item) stage(slot_of(item), keys[item]);
  barrier();
#endif
#if CARGO_WORDS && PREFETCH
  load_cargo(tile, moving_passes);
#endif
  store_keys();
#if CARGO_WORDS
#if !PREFETCH
  load_cargo(tile, moving_passes);
#endif
  store_cargo();
#endif
#if ATOMIC_RANKS
  repair_if_unstable(tile);
#endif
}
