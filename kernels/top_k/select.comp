#version 460
// Finds a row's best k items with one workgroup, by descending a tree.
//
// Level 0 is the row, and each node of a higher level is the best of FAN nodes below it. Earlier
// dispatches of reduce/rows.comp build those. Among equal keys the lower index is the better one.
// The best k nodes of a level are all children of the best k above it, so each level costs k * FAN
// reads, whatever the data. A child that is worse than the last of those parents is passed over,
// which on most data leaves little more than k to sort.
//
// Reads:  args.k, and the levels that LEVEL_ADDRESSES lists
// Writes: args.result, args.result_index
// Needs:  FAN, LEVELS, LEVEL_ADDRESSES, MOST_CHOSEN, and the macros of entries.glsl and
//         best_entries.glsl. args.k is at most MOST_CHOSEN, which is less than a tile.
#include "top_k/best_entries.glsl"
#include "top_k/entries.glsl"

// In each round a thread tests LOADS groups of SIBLINGS neighbouring nodes, each with one load. Narrow nodes
// are loaded one by one.
#if FAN * ELEMENT_WORDS % 4 == 0 && !UNALIGNED && !defined(ITEM_BITS)
#define SIBLINGS (4 / ELEMENT_WORDS)
#else
#define SIBLINGS 1
#endif
const uint LOADS = 4;
const uint ROUND = WORKGROUP * LOADS * SIBLINGS;

// The indices of the best nodes of the level above.
shared uint parents[MOST_CHOSEN];
// How many entries have been offered to the tile. Those beyond its end were not stored.
shared uint offered;
// None of the best k has a key with a higher top word.
shared uint worst_wanted;

// No entry that follows this can be among the best k.
Entry threshold = LAST_ENTRY;

// Below the top level, the candidates are the parents' children.
struct Level {
  Address nodes;
  uint size;
  uint candidates;
};

Level level_at(uint height, uint parent_count) {
  // NVIDIA's driver 580 fails to compile a variable index into this array.
  Address addresses[LEVELS + 1] = {LEVEL_ADDRESSES};
  Level level = Level(addresses[0], item_count(), parent_count * FAN);
  [[unroll]] for (uint above = 1; above <= LEVELS; ++above) {
    level.nodes = mix(level.nodes, addresses[above], bvec2(above <= height));
    level.size = mix(level.size, ceil_div(level.size, FAN), above <= height);
  }
  return level;
}

uint node_of(uint candidate) { return parents[candidate / FAN] * FAN + candidate % FAN; }

// Bit `bit` of a thread's mask stands for this candidate, in the round that starts at `first`.
uint candidate_at(uint first, uint bit) {
  return first + (bit / SIBLINGS * WORKGROUP + thread_index()) * SIBLINGS + bit % SIBLINGS;
}

// If a subgroup's first load has k candidates or more, no worse key than theirs is among the best. On sorted keys,
// that rules out far more than the last parent does. `worst` is the top word of this thread's worst.
void tighten_threshold(uint worst) {
  if (args.k > SUBGROUP * SIBLINGS) return;
  UNROLL for (uint distance = 1; distance < SUBGROUP; distance *= 2) {
    worst = max(worst, subgroup_shuffle(worst, lane_index() ^ distance));
  }
  if (lane_index() == 0) atomicMin(worst_wanted, worst);
  barrier();
  if (worst_wanted >= top_word_of(threshold)) return;
  threshold = LAST_ENTRY;
  threshold[ELEMENT_WORDS] = worst_wanted;
}

// A quick test of each key's top word. Returns a mask of the candidates that may pass the threshold.
uint promising_candidates(Level level, uint first) {
  uvec4 words[LOADS];
  uint loaded = 0, unread = 0;
  [[unroll]] for (uint load = 0; load < LOADS; ++load) {
    uint candidate = candidate_at(first, load * SIBLINGS);
    words[load] = uvec4(0);
    if (candidate >= level.candidates) continue;
    uint node = node_of(candidate), bits = (1u << SIBLINGS) - 1 << load * SIBLINGS;
    if (node + SIBLINGS > level.size) {
      unread |= bits;
      continue;
    }
    loaded |= bits;
    if (SIBLINGS > 1) words[load] = Quads(level.nodes).at[node / SIBLINGS];
    if (SIBLINGS == 1) words[load].x = words[load].y = top_word(LOAD_ITEM(level.nodes, node));
  }
  uint top_words[LOADS * SIBLINGS], passing = 0;
  [[unroll]] for (uint bit = 0; bit < LOADS * SIBLINGS; ++bit) {
    top_words[bit] = top_word(to_key(Element(words[bit / SIBLINGS][(bit % SIBLINGS + 1) * ELEMENT_WORDS - 1])));
  }
  uint worst = mix(~0u, 0u, loaded % 2 == 1);
  [[unroll]] for (uint bit = 0; bit < SIBLINGS; ++bit) worst = max(worst, top_words[bit]);
  tighten_threshold(worst);
  [[unroll]] for (uint bit = 0; bit < LOADS * SIBLINGS; ++bit) passing |= uint(top_words[bit] <= top_word_of(threshold)) << bit;
  return passing & loaded | unread;
}

// Adds those of the `pending` candidates that pass the threshold to the tile, until it is full.
void offer(Level level, uint first, inout uint pending) {
  for (; pending != 0; pending &= pending - 1) {
    uint node = node_of(candidate_at(first, findLSB(pending)));
    if (node >= level.size) continue;
    Entry entry = entry_of(LOAD_ITEM(level.nodes, node), node);
    if (precedes(threshold, entry)) continue;
    uint place = atomicAdd(offered, 1);
    if (place >= TILE) break;
    set_entry(place, entry);
  }
}

// The top level fits in the tile. Returns its size.
uint take_top_level() {
  Level top = level_at(LEVELS, 0);
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    uint node = item * WORKGROUP + thread_index();
    if (node < top.size) mine[item] = entry_of(LOAD_ITEM(top.nodes, node), node);
  }
  UNROLL for (uint item = 0; item < ITEMS; ++item) {
    if (item * WORKGROUP + thread_index() < top.size) set_entry(item * WORKGROUP + thread_index(), mine[item]);
  }
  return top.size;
}

// Goes on from the round that starts at `first`, until the tile overflows or the level is done. Returns how many
// entries have been offered.
uint offer_rounds(Level level, inout uint first, inout uint pending) {
  for (;; first += ROUND, pending = ~0u) {
    pending &= promising_candidates(level, first);
    offer(level, first, pending);
    barrier();
    uint count = offered;
    if (count > TILE || first + ROUND >= level.candidates) return count;
    barrier();
  }
}

void choose_parents(uint chosen) {
  for (uint place = thread_index(); place < chosen; place += WORKGROUP) parents[place] = entry_at(place).x;
  // The best child of the last parent has that parent's key, and at most this index.
  if (chosen == args.k) threshold.x = threshold.x * FAN + FAN - 1;
}

void store_chosen(uint chosen) {
  for (uint place = thread_index(); place < chosen; place += WORKGROUP) {
    Entry entry = entry_at(place);
    store_result(place, entry);
  }
}

void main() {
  if (tile_index() != 0 || args.k == 0) return;
  uint count = take_top_level(), height = LEVELS, parent_count = 0, first = 0, pending = 0;
  // The tile is sorted after each level, and whenever it overflows.
  for (;;) {
    prepare_bins();
    barrier();
    bool overflowed = count > TILE;
    if (is_first_thread()) {
      offered = overflowed ? args.k : 0;
      worst_wanted = ~0u;
    }
    sort_best(min(count, TILE), args.k);
    if (count >= args.k) threshold = entry_at(args.k - 1);
    if (!overflowed) {
      if (height-- == 0) break;
      parent_count = min(count, args.k);
      choose_parents(parent_count);
      first = 0;
      pending = ~0u;
      barrier();
    }
    count = offer_rounds(level_at(height, parent_count), first, pending);
  }
  store_chosen(min(count, args.k));
}
