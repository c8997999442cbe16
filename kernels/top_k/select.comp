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

// No entry that follows this can be among the best k.
Entry threshold = LAST_ENTRY;

struct Level {
  Address nodes;
  uint size;
  // At the top level every node is a candidate, and below it the parents' children are.
  bool is_top;
  uint candidates;
};

Level level_at(uint height, uint parent_count) {
  // NVIDIA's driver 580 fails to compile a variable index into this array.
  Address addresses[LEVELS + 1] = {LEVEL_ADDRESSES};
  Level level = Level(addresses[0], item_count(), height == LEVELS, parent_count * FAN);
  [[unroll]] for (uint above = 1; above <= LEVELS; ++above) {
    level.nodes = mix(level.nodes, addresses[above], bvec2(above <= height));
    level.size = mix(level.size, ceil_div(level.size, FAN), above <= height);
  }
  if (level.is_top) level.candidates = level.size;
  return level;
}

uint node_of(Level level, uint candidate) {
  return level.is_top ? candidate : parents[candidate / FAN] * FAN + candidate % FAN;
}

// Bit `bit` of a thread's mask stands for this candidate, in the round that starts at `first`.
uint candidate_at(uint first, uint bit) {
  return first + (bit / SIBLINGS * WORKGROUP + thread_index()) * SIBLINGS + bit % SIBLINGS;
}

// A quick test of each key's top word. Returns a mask of the candidates that may pass the threshold.
uint promising_candidates(Level level, uint first) {
  uvec4 words[LOADS];
  uint loaded = 0, unread = 0;
  [[unroll]] for (uint load = 0; load < LOADS; ++load) {
    uint candidate = candidate_at(first, load * SIBLINGS);
    words[load] = uvec4(0);
    if (candidate >= level.candidates) continue;
    uint node = node_of(level, candidate), bits = (1u << SIBLINGS) - 1 << load * SIBLINGS;
    if (node + SIBLINGS > level.size) {
      unread |= bits;
      continue;
    }
    loaded |= bits;
    if (SIBLINGS > 1) words[load] = Quads(level.nodes).at[node / SIBLINGS];
    if (SIBLINGS == 1) words[load].x = words[load].y = top_word(LOAD_ITEM(level.nodes, node));
  }
  uint passing = 0;
  [[unroll]] for (uint bit = 0; bit < LOADS * SIBLINGS; ++bit) {
    Element element = Element(words[bit / SIBLINGS][(bit % SIBLINGS + 1) * ELEMENT_WORDS - 1]);
    passing |= uint(top_word(to_key(element)) <= top_word_of(threshold)) << bit;
  }
  return passing & loaded | unread;
}

// Adds those of the `pending` candidates that pass the threshold to the tile, until it is full.
void offer(Level level, uint first, inout uint pending) {
  for (; pending != 0; pending &= pending - 1) {
    uint node = node_of(level, candidate_at(first, findLSB(pending)));
    if (node >= level.size) continue;
    Entry entry = entry_of(LOAD_ITEM(level.nodes, node), node);
    if (precedes(threshold, entry)) continue;
    uint place = atomicAdd(offered, 1);
    if (place >= TILE) break;
    set_entry(place, entry);
  }
}

// Leaves the level's best candidates at the start of the tile, in order, and returns how many. The
// tile is sorted after the last round, and whenever it overflows.
uint select_in_level(Level level) {
  uint first = 0, pending = 0;
  for (bool overflowed = false;;) {
    if (!overflowed) pending = promising_candidates(level, first);
    offer(level, first, pending);
    barrier();
    uint count = min(offered, TILE);
    overflowed = offered > TILE;
    prepare_bins();
    barrier();
    if (!overflowed) first += ROUND;
    if (!overflowed && first < level.candidates) continue;
    if (is_first_thread()) offered = overflowed ? args.k : 0;
    sort_best(count, args.k);
    if (count >= args.k) threshold = entry_at(args.k - 1);
    if (!overflowed) return min(count, args.k);
  }
}

void main() {
  if (tile_index() != 0 || args.k == 0) return;
  if (is_first_thread()) offered = 0;
  uint chosen = 0;
  for (uint height = LEVELS;; --height) {
    barrier();
    chosen = select_in_level(level_at(height, chosen));
    if (height == 0) break;
    for (uint place = thread_index(); place < chosen; place += WORKGROUP) {
      parents[place] = entry_at(place).x;
    }
    // The best child of the last parent has that parent's key, and at most this index.
    if (chosen == args.k) threshold.x = threshold.x * FAN + FAN - 1;
  }
  for (uint place = thread_index(); place < chosen; place += WORKGROUP) {
    Entry entry = entry_at(place);
    STORE_ITEM(args.result, place, element_of(entry));
    Words(args.result_index).at[place] = entry.x;
  }
}
