// Where each key is its own digit, the sorted keys follow from where the digits start, and can be
// written in order rather than moved. Needs starts.glsl and route.glsl.

shared uint starts[RADIX + 1];

// A barrier must come between this and fill_keys.
void share_starts() {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    if (is_digit(digit)) starts[digit] = my_starts[turn];
  }
  if (is_first_thread()) starts[RADIX] = item_count();
}

// Of the digits from `low` to `high`, the one whose keys cover a place.
uint digit_at(uint place, uint low, uint high) {
  while (low < high) {
    uint middle = (low + high + 1) / 2;
    bool has_started = starts[middle] <= place;
    low = mix(low, middle, has_started);
    high = mix(middle - 1, high, has_started);
  }
  return low;
}

// Each subgroup writes its stretch of the tile's places.
void fill_keys(uint tile) {
  const uint STRETCH = SUBGROUP * ITEMS;
  uint first = tile * TILE + subgroup_index() * STRETCH;
  uint low = digit_at(first, 0, RADIX - 1);
  uint place = first + lane_index();
  if (starts[low + 1] >= first + STRETCH) {
    Words target = Words(advance(args.keys_out, 4 * place));
    UNROLL for (uint item = 0; item < ITEMS; ++item) target.at[item * SUBGROUP] = low;
    return;
  }
  for (uint end = min(first + STRETCH, item_count()); place < end; place += SUBGROUP) {
    if (starts[low + 1] <= place) low += 1;
    if (starts[low + 1] <= place) low = digit_at(place, low + 1, RADIX - 1);
    Words(args.keys_out).at[place] = low;
  }
}
