#version 460
// Turns a pass's digit counts into where each digit's keys start. One workgroup for each pass,
// from args.pass on.
#include "sort/digits.glsl"

void main() {
  uint pass = args.pass + tile_index();
  uint earlier = 0;
  for (uint first = 0; first < RADIX; first += WORKGROUP) {
    uint digit = first + thread_index();
    uint count = digit < RADIX ? table(BINS + pass * RADIX + digit) : 0;
    Scanned scanned = workgroup_scan(count);
    uint start = earlier + scanned.before;
    if (digit < RADIX) table(BINS + pass * RADIX + digit) = start;
    // Of several digits in use, only the last has keys before it and none after.
    if (count != 0 && start != 0 && start + count == item_count()) {
      atomicOr(table(MOVING_PASSES), 1u << pass);
    }
#if WRITES_OFFSETS
    if (digit < args.buckets) Words(args.offsets).at[digit] = start;
#endif
    earlier += scanned.total;
    barrier();
  }
#if WRITES_OFFSETS
  if (is_first_thread()) Words(args.offsets).at[args.buckets] = item_count();
#endif
}
