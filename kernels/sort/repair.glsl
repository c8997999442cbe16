// Makes atomic ranks safe. Part of scatter.glsl.
//
// Lanes with one digit get their slots from atomicAdd in whatever order the device serves them.
// That is much cheaper than ballots, and in lane order on the GPUs that we know, but Vulkan does
// not promise it. When whole keys are sorted with no values, equal keys cannot be told apart, so a
// tile is right if its staged keys ascend on all bits sorted so far. If not, it is scattered again.

shared bool ranks_were_unstable;
bool saw_disorder = false;

void check_order(Key earlier, Key later) {
  uint first_bit = findLSB(moving_passes) * DIGIT_BITS;
  Key sorted_bits = key_bits_below((pass + 1) * DIGIT_BITS) & ~key_bits_below(first_bit);
  if (is_below(later & sorted_bits, earlier & sorted_bits)) saw_disorder = true;
}

Key reload_key(uint tile, uint item) {
  if (place_in_tile(item) >= valid) return LAST_KEY;
  return to_key(Elements(keys_route.source).at[tile * TILE + place_in_tile(item)]);
}

// Each digit's keys go to the same places as before, so this overwrites them all. It is rolled and
// reads the source again, so that it costs the usual path no registers.
void scatter_in_order(uint tile) {
  clear_my_counters();
  [[dont_unroll]] for (uint item = 0; item < ITEMS; ++item) {
    atomicAdd(my_counter(digit_of(reload_key(tile, item))), 1);
  }
  memoryBarrierBuffer();  // the first attempt's writes come before these
  barrier();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    assign_slots(first, count_in_tile(first + thread_index()), earlier);
  }
  [[dont_unroll]] for (uint item = 0; item < ITEMS; ++item) {
    Key key = reload_key(tile, item);
    uint place = slot_to_place[digit_of(key)] + take_slot_in_order(digit_of(key));
    if (place_in_tile(item) < valid) Elements(keys_route.target).at[place] = from_key(key);
  }
}

void repair_if_unstable(uint tile) {
  // Padding ties with keys whose bits so far are all ones, and may have taken their slots.
  for (uint slot = valid + thread_index(); slot < TILE; slot += WORKGROUP) {
    if (Key(staged(KEYS, slot)) != LAST_KEY) saw_disorder = true;
  }
  if (saw_disorder) ranks_were_unstable = true;
  barrier();
  if (ranks_were_unstable) scatter_in_order(tile);
}
