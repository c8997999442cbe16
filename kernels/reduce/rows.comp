#version 460
// Reduces each row of ROW items with a team of TEAM threads: some lanes of one subgroup, or the whole
// workgroup. A team takes TEAM_ROWS rows, so that short rows keep as many loads in flight as long ones.
//
// Reads:  args.source
// Writes: args.result; with OP_INDEXED, args.result_index
// Needs:  ROW, TEAM, TEAM_ROWS, LOADS, and the macros of lib/operator.glsl and lib/tile.glsl
#define STORES_NO_TILES 1
#include "lib/operator.glsl"
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

const uint TEAMS = WORKGROUP / TEAM;
const uint GROUP_ROWS = TEAMS * TEAM_ROWS;
// The vectors that a team loads at once.
const uint TURN = TEAM * LOADS;

uint member() { return thread_index() % TEAM; }
uint my_row(uint turn) { return tile_index() * GROUP_ROWS + turn * TEAMS + thread_index() / TEAM; }

Value with_vector(Value total, Address row, uint at) {
  Vector vector = LOAD_VECTOR(row, at);
  [[unroll]] for (uint i = 0; i < VECTOR; ++i) {
    total = combine(total, to_value(element_in(vector, i), at * VECTOR + i));
  }
  return total;
}

// The vectors are striped over the team. For a constant `size`, the checks fold away.
Value share_of_row(uint index, uint size) {
  Address row = advance(args.source, index * ROW * ITEM_BYTES);
  uint vectors = size / VECTOR;
  Value total = IDENTITY;
  for (uint turn = 0; turn < vectors / TURN; ++turn) {
    [[unroll]] for (uint load = 0; load < LOADS; ++load) {
      total = with_vector(total, row, turn * TURN + load * TEAM + member());
    }
  }
  [[unroll]] for (uint load = 0; load < LOADS; ++load) {
    uint place = load * TEAM + member();
    if (place < vectors % TURN) total = with_vector(total, row, vectors / TURN * TURN + place);
  }
  for (uint at = member(); at < size % VECTOR; at += TEAM) {
    total = combine(total, to_value(LOAD_ITEM(row, size - 1 - at), size - 1 - at));
  }
  return total;
}

Value team_reduce(Value value) {
#if TEAM > SUBGROUP
  return workgroup_reduce(value);
#else
  UNROLL for (uint distance = 1; distance < TEAM; distance *= 2) {
    value = combine(value, value_of_lane(value, lane_index() ^ distance));
  }
  return value;
#endif
}

void main() {
  uint rows = ceil_div(item_count(), ROW);
  if (tile_index() * GROUP_ROWS >= rows) return;
  Value shares[TEAM_ROWS];
  if ((tile_index() + 1) * GROUP_ROWS <= item_count() / ROW) {
    UNROLL for (uint turn = 0; turn < TEAM_ROWS; ++turn) {
      shares[turn] = share_of_row(my_row(turn), ROW);
    }
  } else {
    UNROLL for (uint turn = 0; turn < TEAM_ROWS; ++turn) {
      uint row = my_row(turn);
      shares[turn] = share_of_row(row, row < rows ? min(item_count() - row * ROW, ROW) : 0);
    }
  }
  UNROLL for (uint turn = 0; turn < TEAM_ROWS; ++turn) {
    Value total = team_reduce(shares[turn]);
    if (member() == 0 && my_row(turn) < rows) {
      STORE_ITEM(args.result, my_row(turn), to_element(total));
#if OP_INDEXED
      Words(args.result_index).at[my_row(turn)] = index_of(total);
#endif
    }
  }
}
