// Where the sample misled, one workgroup finds the best items by itself. It reads the input once for each byte of
// the last one's key, and once more to list them. That is slow, but linear whatever the keys are.
//
// Reads:  args.source
// Writes: the array that its caller names
// Needs:  the macros of top_k/entries.glsl and lib/workgroup.glsl
#ifndef TOP_K_THRESHOLD_WAY_OUT_GLSL
#define TOP_K_THRESHOLD_WAY_OUT_GLSL

#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "top_k/entries.glsl"

shared uint byte_counts[256];

// Returns the key of the `wanted`-th best item, and lowers `wanted` to the copies of it that are among the best.
Element last_wanted_key(inout uint wanted) {
  uvec2 found = uvec2(0), mask = uvec2(0);
  [[dont_unroll]] for (int place = int(ELEMENT_BYTES) - 1; place >= 0; --place) {
    uint word = place / 4, shift = place % 4 * 8, digit = 0;
    for (uint at = thread_index(); at < 256; at += WORKGROUP) byte_counts[at] = 0;
    barrier();
    for (uint index = thread_index(); index < item_count(); index += WORKGROUP) {
      uvec2 key = uvec2(to_key(LOAD_ITEM(args.source, index)));
      if ((key & mask) == found) atomicAdd(byte_counts[key[word] >> shift & 0xFF], 1);
    }
    barrier();
    for (; digit < 255 && byte_counts[digit] < wanted; ++digit) wanted -= byte_counts[digit];
    found[word] |= digit << shift;
    mask[word] |= 0xFFu << shift;
    barrier();
  }
  return Element(found);
}

// Lists just the best `wanted` items.
void list_exactly(Address entries, uint wanted) {
  uint copies = wanted, better_before = 0, copies_before = 0;
  Element last = last_wanted_key(copies);
  for (uint first = 0; first < item_count(); first += WORKGROUP) {
    uint index = first + thread_index();
    Element element = LOAD_ITEM(args.source, min(index, item_count() - 1)), key = to_key(element);
    // The low half counts the better items, and the high half the copies.
    uint kind = uint(index < item_count()) * (uint(is_below(key, last)) | uint(key == last) << 16);
    Scanned lanes = subgroup_scan(kind);
    post_total(lanes.total);
    Scanned subgroups = scan_totals_alone();
    uint before = lanes.before + subgroups.before, copy = copies_before + (before >> 16);
    if (kind == 1 || (kind != 0 && copy < copies)) {
      uint place = better_before + (before & 0xFFFF) + min(copy, copies);
      store_entry(entries, place, entry_of(element, index));
    }
    better_before += subgroups.total & 0xFFFF;
    copies_before += subgroups.total >> 16;
    memoryBarrierBuffer();
    barrier();
  }
}

#endif
