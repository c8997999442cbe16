// Ranks a tile's items by interpolation. Each item is in a cell, and has a fraction that orders it there.
//
// Counting and scanning the cells gives each its first rank. Then each item is compared with the few others
// in its cell. While any cell is crowded, another round comes first: a cell of c items whose first rank is
// r hands them on to the c cells from r on, by the whole part of c times their fractions.
//
// It touches shared memory only.
// Needs: the macros of fractions.glsl
#ifndef SORT_INTERPOLATION_CELLS_GLSL
#define SORT_INTERPOLATION_CELLS_GLSL

#include "sort/interpolation/fractions.glsl"

const uint MOST_IN_CELL = 16, UNROLLED_COMPARISONS = 4;
// A round uses up over 4 bits of a crowded cell's fractions, or 31 bits after a tie.
const uint MOST_ROUNDS = FRACTION_WORDS * (32 / 4 + 2);
// Keys that only cluster are ranked within so many rounds, and drop_shared_bits() would slow them down.
const uint PLAIN_ROUNDS = 7;

shared uint last_crowded_round, rank_sum;

// For a tile of `size` items, which is not 0. A barrier must come between this and rank_items().
void prepare_to_rank(uint size) {
  // All of a subgroup's lanes agree. NVIDIA's compiler makes better code if it cannot tell that they do.
  has_items = striped_index(0) < ceil_div(size, SUBGROUP_ITEMS) * SUBGROUP_ITEMS;
  reset_bounds();
  if (is_first_thread()) last_crowded_round = 0;
}

// Turns each item's cell into halves(the cell, the item's turn of arrival), and each cleared counter into
// halves(the cell's first rank, its count). Returns whether any cell is crowded.
bool count_cells(inout uint cells[ITEMS], uint round_number) {
  EACH_ITEM cells[item] = arrive_at(cells[item]);
  barrier();
  if (scan_counters(ITEMS) > MOST_IN_CELL) atomicStore(last_crowded_round, round_number, gl_ScopeWorkgroup, 0, 0);
  barrier();
  return last_crowded_round == round_number;
}

// Words of 31 bits are compared by the sign of their difference, which takes fewer instructions than a test.
uint compared_bits(Fraction item) { return item[TOP_WORD] >> 1; }
uint is_lower(uint word, uint other) { return word - other >> 31; }

uint rank_in_cell(uint first, uint count, uint word) {
  uint rank = first + is_lower(stage[first], word);
  UNROLL for (uint other = 1; other < UNROLLED_COMPARISONS; ++other) {
    if (other < count) rank += is_lower(stage[first + other], word);
  }
  // NVIDIA's compiler would unroll this rare loop if it knew the step.
  for (uint other = UNROLLED_COMPARISONS; other < count; other += opaque_one()) rank += is_lower(stage[first + other], word);
  return rank;
}

// Takes what count_cells() left, and ranks the items by their compared bits. Returns false if two of a cell
// are equal. Such items share a rank, which makes the sum of the ranks fall short.
bool compare_within_cells(Fraction items[ITEMS], uint size, inout uint ranks[ITEMS]) {
  // Each becomes halves(the first rank, the count), with the turn of arrival in the top byte.
  EACH_ITEM ranks[item] = stage[low_half(ranks[item])] + (high_half(ranks[item]) << 24);
  barrier();
  if (is_first_thread()) rank_sum = 0;
  EACH_ITEM stage[low_half(ranks[item]) + (ranks[item] >> 24)] = compared_bits(items[item]);
  barrier();
  uint sum = 0;
  EACH_ITEM {
    ranks[item] = rank_in_cell(low_half(ranks[item]), high_half(ranks[item]) & 0xFF, compared_bits(items[item]));
    sum += ranks[item];
  }
  atomicAdd(rank_sum, sum);
  barrier();
  uint ranked = ceil_div(size, SUBGROUP_ITEMS) * SUBGROUP_ITEMS;
  return rank_sum == ranked * (ranked - 1) / 2;
}

// Copies of a key share all bits but their indices', and a round uses up only a few. This drops up to 31 more from the
// top of the fractions, where a cell's items agree. Each of `cells` is halves(the first rank, the count).
void drop_shared_bits(inout Fraction items[ITEMS], uint cells[ITEMS]) {
  // A cell's first word gets any one item's top word, and its second the bits in which others differ from that.
  // The second starts as 1, so that it has a highest bit even if all agree.
  EACH_ITEM if (high_half(cells[item]) > 1) {
    atomicStore(stage[low_half(cells[item])], items[item][TOP_WORD], gl_ScopeWorkgroup, 0, 0);
    atomicStore(stage[low_half(cells[item]) + 1], 1u, gl_ScopeWorkgroup, 0, 0);
  }
  barrier();
  EACH_ITEM if (high_half(cells[item]) > 1) {
    uint differences = items[item][TOP_WORD] ^ stage[low_half(cells[item])];
    if (differences != 0) atomicOr(stage[low_half(cells[item]) + 1], differences);
  }
  barrier();
  EACH_ITEM if (high_half(cells[item]) > 1) multiply(items[item], 0x80000000u >> findMSB(stage[low_half(cells[item]) + 1]));
  barrier();
}

// Goes on where the first round left crowded cells, or else ties. Tied items' shared rank is their next cell.
void rank_in_more_rounds(Fraction items[ITEMS], uint size, bool is_crowded, inout uint ranks[ITEMS]) {
  [[dont_unroll]] for (uint round_number = 2; round_number <= MOST_ROUNDS; ++round_number) {
    if (is_crowded) {
      EACH_ITEM ranks[item] = stage[low_half(ranks[item])];
      barrier();
      // Copies of a 32-bit key are nearly ranked by then.
      if (ELEMENT_WORDS == 2 && round_number > PLAIN_ROUNDS) drop_shared_bits(items, ranks);
      EACH_ITEM ranks[item] = low_half(ranks[item]) + multiply(items[item], high_half(ranks[item]));
    } else {
      EACH_ITEM multiply(items[item], 1u << 31);
    }
    clear_counters(ITEMS);
    barrier();
    is_crowded = count_cells(ranks, round_number);
    if (!is_crowded && compare_within_cells(items, size, ranks)) return;
  }
}

// The items are striped, no two are equal, and the padding after them lies within their bounds.
void rank_items(Fraction items[ITEMS], uint size, out uint ranks[ITEMS]) {
  clear_counters(ITEMS);
  find_bounds(items);
  barrier();
  choose_cells(items, size, ranks);
  // The first round is apart from the loop, because it is mostly the only one and compiles better there.
  bool is_crowded = count_cells(ranks, 1);
  if (is_crowded || !compare_within_cells(items, size, ranks)) rank_in_more_rounds(items, size, is_crowded, ranks);
}

#endif
