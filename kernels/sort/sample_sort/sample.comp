#version 460
// Gathers a sample of each part's keys, and prepares the part's tables. The first dispatch of a sort also
// chooses between the sample sort and onesweep.
//
// Reads:  args.keys_in, args.count_limit
// Writes: args.samples, args.bin_starts, args.batches, args.splitter_indices; with CHOOSES, args.control
// Needs:  ROW, LEVELS, SORT_TILE; with CHOOSES, LEAST_DIGITS, LEAST_BIASED_DIGITS, DECLINES, MAKES_PARTS,
//         SHORT_BATCHES and HANDLES_IDLING; and the macros of what it includes
#include "lib/hash.glsl"
#include "lib/subgroup.glsl"
#include "sort/common/comparison.glsl"
#include "sort/sample_sort/control.glsl"
#include "sort/sample_sort/items.glsl"
#include "sort/sample_sort/part.glsl"
#include "sort/sample_sort/samples.glsl"

const uint GROUPS_PER_PART = (SAMPLES + WORKGROUP - 1) / WORKGROUP;

// Whether a key shows one of the patterns that take a batch many rounds. The first is a run: it has a copy a little
// after it, without being common everywhere. The second is a bias in the low bits, which makes keys cluster at every
// scale: a distant key differs from it, but not in its second byte. The third is that the distant key is a copy.
bvec3 slow_patterns(Element key, uint index) {
  const uint NEAR = 8;
  uint count = item_count();
  // At one fixed distance, evenly spaced keys would seem biased, and periodic ones few.
  uint gap = count / 4 + high_product(hash_of(index), count / 2);
  Element near = to_key(key_in(min(index + NEAR, count - 1), 0)), far = to_key(key_in((index + gap) % count, 0));
  return bvec3(all(bvec3(index + NEAR < count, key == near, key != far)),
               all(bvec2(key != far, (uvec2(key ^ far).x & 0xFF00) == 0)), key == far);
}

shared Element first_key;
shared uint varying_digits, keys_in_runs, biased_keys, common_keys;

// Onesweep skips the bytes that all keys share, and so wins where there are few others, or a few more of biased keys.
// It also wins on runs, and on 32-bit keys of which few differ.
bool suits_onesweep(Element key, bvec3 patterns) {
  const uint SEEN = SAMPLES / GROUPS_PER_PART;
  if (is_first_thread()) {
    first_key = key;
    varying_digits = keys_in_runs = biased_keys = common_keys = 0;
  }
  barrier();
  uvec2 difference = uvec2(key ^ first_key);
  uint digits = 0;
  [[unroll]] for (uint digit = 0; digit < ELEMENT_BYTES; ++digit) {
    digits |= uint((difference[digit / 4] >> digit % 4 * 8 & 0xFF) != 0) << digit;
  }
  atomicOr(varying_digits, digits);
  atomicAdd(keys_in_runs, uint(patterns.x));
  atomicAdd(biased_keys, uint(patterns.y));
  atomicAdd(common_keys, uint(patterns.z));
  barrier();
  uint least_digits = biased_keys > SEEN / 16 ? LEAST_BIASED_DIGITS : LEAST_DIGITS;
  bool has_few_keys = ELEMENT_WORDS == 1 && common_keys > SEEN / 32;
  return bitCount(varying_digits) < least_digits || keys_in_runs > SEEN / 3 || has_few_keys;
}

void set_grid(uint at, uint groups) { Quads(args.control).at[at / 4] = uvec4(groups, 1, 1, 0); }

// Of the sort's `items`, the sample sort takes `count`, which is all or none.
void schedule(uint items, uint count) {
  if (!is_first_thread()) return;
  uint tiles = ceil_div(count, SORT_TILE);
  control(CONTROL_DECLINED) = uint(count == 0);
  control(CONTROL_ONESWEEP_COUNT) = items - count;
  control(CONTROL_DEFEATED) = 0;
  set_grid(CONTROL_INPUT_TILES, tiles);
  // With parts, parts/scan.comp counts the tiles to group.
  set_grid(CONTROL_GROUP_TILES, MAKES_PARTS == 1 ? 0 : tiles);
  set_grid(CONTROL_BATCHES, 0);
  set_grid(CONTROL_MOST_BATCHES, count == 0 ? 0 : min(2 * tiles + SHORT_BATCHES, BINS));
}

void choose(Element key, bvec3 patterns) {
  bool declines = DECLINES == 1 && suits_onesweep(key, patterns);
  schedule(item_count(), declines || item_count() > args.count_limit ? 0 : item_count());
}

void prepare_tables(uint part, uint first) {
  for (uint at = first; at < max(ROW, 1u << LEVELS); at += GROUPS_PER_PART * WORKGROUP) {
    if (at < ROW) {
      Words(args.bin_starts).at[part * ROW + at] = 0;
      Quads(args.batches).at[part * ROW + at] = uvec4(0);
    }
    // The nodes of the tree that get no splitter must precede no item.
    if (at < 1u << LEVELS) Words(args.splitter_indices).at[(part << LEVELS) + at] = ~0u;
  }
}

void main() {
  if (CHOOSES == 0 && is_declined()) return;
  if (is_idle()) {
    if (tile_index() == 0) schedule(0, 0);
    return;
  }
  uint part_index = tile_index() / GROUPS_PER_PART, group = tile_index() % GROUPS_PER_PART;
  Part part = part_at(part_index);
  // The workgroups take turns, so the first one's samples come from all over the input.
  bool chooses = CHOOSES == 1 && tile_index() == 0;
  uint number = thread_index() * GROUPS_PER_PART + group;
  uint first = part.first_tile * SORT_TILE, index = index_of_sample(min(number, SAMPLES - 1), part.size);
  Element element = Element(0);
  bvec3 patterns = bvec3(false);
  if (part.size != 0) {
    element = key_in(first + index, 0);
    if (chooses && DECLINES == 1 && number < SAMPLES) patterns = slow_patterns(to_key(element), index);
  }
  prepare_tables(part_index, group * WORKGROUP + thread_index());
  if (number < SAMPLES) Elements(args.samples).at[part_index * SAMPLES + number] = element;
  if (chooses) choose(to_key(element), patterns);
}
