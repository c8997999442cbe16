#version 460
// Packs neighbouring bins into batches for finish.comp. If one bin is more than a batch can hold, or a part
// has more tiles than a batch can list, the sample is defeated and the sort takes its way out.
//
// Packing is serial, so each workgroup packs a stretch of one part's bins by itself.
//
// Reads:  args.bin_starts
// Writes: args.batches, args.control
// Needs:  BINS, ROW, SORT_TILE, MOST_RUNS, and the macros of what it includes
#include "lib/counting.glsl"
#include "lib/workgroup.glsl"
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/part.glsl"

const uint STRETCH = WORKGROUP - 1, STRETCHES = (BINS + STRETCH - 1) / STRETCH;

shared uint starts[WORKGROUP];
// For each bin, the first bin after a batch that starts there.
shared uint ends[WORKGROUP];

// The input's lowest and highest bins are batches of their own. They have the keys' thin tails, which take
// more rounds, and a full batch of those would keep a small sort waiting.
uint end_of_batch(uint first, uint first_bin) {
  uint end = min(first + 1, STRETCH), limit = STRETCH;
  if (PARTS == 1 && first_bin + first < BINS - 1) limit = first_bin + first == 0 ? 1 : min(BINS - 1 - first_bin, STRETCH);
  for (uint stride = 1u << findMSB(STRETCH); stride != 0; stride /= 2) {
    uint further = min(end + stride, limit);
    end = starts[further] - starts[first] <= SORT_TILE ? further : end;
  }
  return end;
}

uint items_in_earlier_parts(uint part) {
  if (PARTS == 1) return 0;
  uint size = 0;
  for (uint other = thread_index(); other < part; other += WORKGROUP) size += part_at(other).size;
  return workgroup_reduce(size);
}

void declare_defeat() {
  STORE_RELAXED(control(CONTROL_DEFEATED), 1u);
  if (PARTS > 1) STORE_RELAXED(control(CONTROL_ONESWEEP_COUNT), item_count());
}

void main() {
  // With one part, a sort that was declined has only empty bins.
  if (PARTS > 1 && is_declined()) return;
  uint part_index = tile_index() / STRETCHES, first_bin = tile_index() % STRETCHES * STRETCH;
  Part part = part_at(part_index);
  starts[thread_index()] = Words(args.bin_starts).at[part_index * ROW + min(first_bin + thread_index(), BINS)];
  uint part_start = items_in_earlier_parts(part_index);
  barrier();
  ends[thread_index()] = end_of_batch(thread_index(), first_bin);
  barrier();

  // Thread t writes the stretch's batch t, if there is one.
  uint first = 0;
  for (uint batch = 0; batch < thread_index() && first < STRETCH; ++batch) first = ends[first];
  uint end = ends[first], size = starts[end] - starts[first], tiles = ceil_div(part.size, SORT_TILE);
  if (size == 0) return;
  uint at = atomicAdd(control(CONTROL_BATCHES), 1);
  if (size > SORT_TILE || tiles > MOST_RUNS) {
    declare_defeat();
    return;
  }
  Quads(args.batches).at[at] = uvec4(first_bin + first | min(first_bin + end, BINS) << 16, size | tiles << 16,
                                     part.first_tile, part_start + starts[first]);
}
