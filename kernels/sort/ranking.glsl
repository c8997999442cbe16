// Finds each key's slot in its tile, once the tile is sorted by this pass's digit.
// Part of scatter.glsl.
//
// A subgroup owns a stretch of the tile, in rows of one key for each lane. It has a counter for
// each digit: first of its keys with that digit, then of the slot for the next such key.

#define my_counter(digit) pool[subgroup_index() * RADIX + (digit)]

uint place_in_tile(uint item) {
  return subgroup_index() * ITEMS * SUBGROUP + lane_index() + item * SUBGROUP;
}
uint digit_of(Key key) { return digit_of(key, pass); }

void zero_my_counters() {
  for (uint first = 0; first < RADIX; first += SUBGROUP) {
    if (RADIX >= SUBGROUP || lane_index() < RADIX) my_counter(first + lane_index()) = 0;
  }
}

void clear_my_counters() {
  subgroup_sync();
  zero_my_counters();
  subgroup_sync();
}

// For one digit: its keys in the tile, and the slot of the first. A tile holds under 65,536.
uint pack_run(uint count, uint first_slot) { return count << 16 | first_slot; }
uint count_of_run(uint run) { return run >> 16; }
uint first_slot_of_run(uint run) { return run & 0xFFFF; }

// Turns counts into slots for the WORKGROUP digits from `first_digit`, and returns the run of this
// thread's digit. `earlier` carries the keys with lower digits from call to call.
uint assign_slots(uint first_digit, uint count, inout uint earlier) {
  uint digit = first_digit + thread_index();
  Scanned scanned = workgroup_scan(count);
  uint first_slot = earlier + scanned.before;
  earlier += scanned.total;
  if (is_digit(digit)) {
    uint slot = first_slot;
    for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      uint keys = pool[subgroup * RADIX + digit];
      pool[subgroup * RADIX + digit] = slot;
      slot += keys;
    }
  }
  barrier();
  return pack_run(count, first_slot);
}

uint count_in_tile(uint digit) {
  uint count = 0;
  if (!is_digit(digit)) return 0;
  for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
    count += pool[subgroup * RADIX + digit];
  }
  return count;
}

// Takes the next slots for one row of keys, lower lanes first.
uint take_slot_in_order(uint digit) {
  LaneMask peers = subgroup_match(digit, DIGIT_BITS);
  uint rank = count_lanes(peers & lanes_below(lane_index()));
  uint first = my_counter(digit);
  subgroup_sync();
  if (rank == 0) my_counter(digit) = first + count_lanes(peers);
  subgroup_sync();
  return first + rank;
}
