// Where each digit's keys start in a pass's target. Every workgroup works that out for itself,
// while its keys are on their way, which saves a dispatch. Needs digits.glsl.

uint total_of(uint pass, uint digit);

uint my_starts[DIGITS_PER_THREAD];

void load_totals(uint pass) {
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    uint digit = turn * WORKGROUP + thread_index();
    my_starts[turn] = is_digit(digit) ? total_of(pass, digit) : 0;
  }
}

// A barrier must come between this and the next scan.
void scan_totals() {
  uint earlier = 0;
  for (uint turn = 0; turn < DIGITS_PER_THREAD; ++turn) {
    if (turn != 0) barrier();
    Scanned scanned = workgroup_scan(my_starts[turn]);
    my_starts[turn] = earlier + scanned.before;
    earlier += scanned.total;
#if WRITES_OFFSETS
    uint digit = turn * WORKGROUP + thread_index();
    if (tile_index() == 0 && digit < args.buckets) Words(args.offsets).at[digit] = my_starts[turn];
#endif
  }
#if WRITES_OFFSETS
  if (tile_index() == 0 && is_first_thread()) Words(args.offsets).at[args.buckets] = earlier;
#endif
}
