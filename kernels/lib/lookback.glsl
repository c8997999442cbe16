// Decoupled look-back (Merrill and Garland, 2016) with a fall-back (Smith, Levien and Owens, 2025):
// a tile learns the total of all tiles before it from the states that they publish. A kernel's main()
// calls take_tiles(). For each tile, its work_on_tile() then calls finish_arriving(), start_look_back()
// and finish_look_back(), in that order.
//
// args.states has a header, and then one state for each tile. The header's first word counts the
// tiles that have arrived, and its top bit is a parity that flips with each run. A state of the
// other parity is left over from the last run and reads as empty, so nothing needs clearing.
//
// Each subgroup polls for as long as it must, so from its first poll until it has its sum no
// branch depends on the lane. The lanes never part, and need not rejoin (see subgroup.glsl).
//
// Reads and writes: args.states
// Needs: an operator (see workgroup.glsl), a native subgroup, recompute_tile_total(), and TICKET,
//        GATHER, PATIENCE, STALL, HAS_ATOMICS64, STATES_HEADER_BYTES and STATE_BYTES. PERSISTENT is 0 if it
//        is not defined.
#ifndef LIB_LOOKBACK_GLSL
#define LIB_LOOKBACK_GLSL

#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

// The kernel defines these. The first computes a whole tile's total, in order, with one subgroup alone
// and with no branch that depends on the lane.
Value recompute_tile_total(uint tile);
void work_on_tile(uint tile);

// A kernel may define these. The tiles before OLDEST_TILE are left out of this tile's prefix. If
// PASSES_PREFIX_ON is false, later tiles need this tile's own total but not its prefix.
#ifndef OLDEST_TILE
#define OLDEST_TILE 0
#define PASSES_PREFIX_ON true
#endif

// It may also define how many workgroups publish a state.
#ifndef STATE_COUNT
#define STATE_COUNT tile_count()
#endif

#ifndef PERSISTENT
#define PERSISTENT 0
#endif

const uint PARITY = 0x80000000u;
const uint EMPTY = 0, TOTAL = 1, INCLUSIVE_TOTAL = 2;

struct TileState {
  uint status;
  Value value;
};

// A value is split into pieces that each fit in one atomic word beside a tag with the status. A
// reader therefore never sees a status without its data, and no fence is needed.
#if HAS_ATOMICS64
#extension GL_EXT_shader_atomic_int64 : require
#define Piece uint64_t
const uint PIECE_BITS = 32;
Piece make_piece(uint tag, uint payload) { return packUint2x32(uvec2(payload, tag)); }
uvec2 payload_and_tag(Piece piece) { return unpackUint2x32(piece); }
#else
#define Piece uint
const uint PIECE_BITS = 16;
Piece make_piece(uint tag, uint payload) { return tag << 16 | (payload & 0xFFFF); }
uvec2 payload_and_tag(Piece piece) { return uvec2(piece & 0xFFFF, piece >> 16); }
#endif
const uint PIECES = VALUE_WORDS * 32 / PIECE_BITS;
// The last word of a state, which lies past the pieces of the widest Value.
const uint SPARE_WORD = STATE_BYTES / 4 - 1;
layout(buffer_reference, std430, buffer_reference_align = STATE_BYTES) buffer Pieces {
  Piece at[];
};

// This returns an Address because SwiftShader crashes on a cast from one kind of buffer reference
// to another.
Address state_of(uint tile) {
  return advance(args.states, STATES_HEADER_BYTES + STATE_BYTES * tile);
}

shared uint arrival;  // the header word as this tile found it

// The run's parity, as the bit of a tag above the status.
uint run_tag() { return arrival / PARITY * 4; }

void publish(uint tile, uint status, Value value) {
#if STALL
  // This tests the fall-back: every STALL-th tile seems never to run.
  if (tile % STALL == 0) return;
#endif
  [[unroll]] for (uint piece = 0; piece < PIECES; ++piece) {
    uint bit = piece * PIECE_BITS;
    STORE_RELAXED(Pieces(state_of(tile)).at[piece],
                  make_piece(run_tag() | status, WORD_OF(value, bit / 32) >> bit % 32));
  }
}

TileState read_state(uint tile) {
  uvec2 pieces[PIECES];
  [[unroll]] for (uint piece = 0; piece < PIECES; ++piece) {
    pieces[piece] = payload_and_tag(LOAD_RELAXED(Pieces(state_of(tile)).at[piece]));
  }
  // Everything below depends on the last load. NVIDIA's compiler might otherwise wait for each load
  // before it issues the next.
  uint tag = pieces[PIECES - 1].y;
  TileState state = TileState(tag ^ run_tag(), Value(0));
  state.status = mix(state.status, EMPTY, state.status > INCLUSIVE_TOTAL);
  [[unroll]] for (uint piece = 0; piece < PIECES; ++piece) {
    uint bit = piece * PIECE_BITS;
    WORD_OF(state.value, bit / 32) |= pieces[piece].x << bit % 32;
    // Pieces that disagree were caught in the middle of an update.
    state.status = mix(EMPTY, state.status, pieces[piece].y == tag);
  }
  return state;
}

// Empties the state of a tile past the count, which a later run could else take for one of its own.
void empty_state(uint tile) {
  [[unroll]] for (uint piece = 0; piece < PIECES; ++piece) {
    STORE_RELAXED(Pieces(state_of(tile)).at[piece], make_piece(EMPTY, 0));
  }
}

uint header_as_found;

void arrive() {
  if (is_first_thread()) header_as_found = atomicAdd(Words(args.states).at[0], 1);
}

// This fetches a state into the cache. A later tile's read would otherwise wait for memory.
void fetch_state(uint tile) {
  if (is_first_thread()) atomicAdd(Words(state_of(tile)).at[SPARE_WORD], 1);
}

// A ticket numbers tiles in the order that they start, which keeps the fall-back rare on any
// scheduler, but delays the loads by one atomic.
uint ticket() {
  if (is_first_thread()) arrival = header_as_found;
  barrier();
  return arrival & ~PARITY;
}

// A persistent workgroup arrives once more, to learn that no tile is left.
bool is_last_to_arrive(uint header) {
  return (header & ~PARITY) == STATE_COUNT + (PERSISTENT == 1 ? group_count() : 0) - 1;
}

// Call this after loading the tile, which hides the atomic's latency, and before the next barrier.
void finish_arriving() {
  if (is_first_thread()) {
    if (TICKET == 0) arrival = header_as_found;
    if (is_last_to_arrive(header_as_found)) {
      STORE_RELAXED(Words(args.states).at[0], ~header_as_found & PARITY);
    }
  }
}

#if PERSISTENT
// A few workgroups take one ticket after another, so a small count leaves few of them idle.
void take_tiles() {
  arrive();
  uint spare = tile_count() + tile_index() * WORKGROUP + gl_LocalInvocationIndex;
  for (; spare < ceil_div(most_items(), TILE); spare += group_count() * WORKGROUP) empty_state(spare);
  for (uint tile = ticket(); tile < tile_count(); tile = ticket()) {
    fetch_state(tile);
    work_on_tile(tile);
    // A ticket that was taken any earlier would hold up the tiles after it.
    arrive();
  }
  finish_arriving();
}
#else
void take_tiles() {
  if (tile_index() >= STATE_COUNT) {
#if COUNT_ON_DEVICE
    if (is_first_thread() && tile_index() < ceil_div(most_items(), TILE)) empty_state(tile_index());
#endif
    return;
  }
  arrive();
  fetch_state(tile_index());
  work_on_tile(TICKET == 1 ? ticket() : tile_index());
}
#endif

// Lane i reads the state of tile `newest` - i. This returns when every state up to the nearest
// inclusive one is known. Vulkan does not promise that other workgroups make progress, so after
// PATIENCE polls the subgroup computes the missing totals itself.
TileState read_states_from(int newest) {
  int tile = newest - int(lane_index());
  TileState state;
  for (uint polls = 0; polls <= PATIENCE; ++polls) {
    state = read_state(max(tile, OLDEST_TILE));
    // What lies before the oldest tile has an inclusive total of nothing.
    state.status = mix(INCLUSIVE_TOTAL, state.status, tile >= OLDEST_TILE);
    state.value = or_identity(tile >= OLDEST_TILE, state.value);
    uint missing = first_lane(subgroup_ballot(state.status == EMPTY));
    if (missing >= first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL))) return state;
  }
  uint nearest = first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL));
  for (;;) {
    uint missing = first_lane(subgroup_ballot(state.status == EMPTY));
    if (missing >= nearest) return state;
    TileState recomputed = TileState(TOTAL, recompute_tile_total(newest - missing));
    state = lane_index() == missing ? recomputed : state;
  }
}

#ifdef GATHER_BATCH
// A kernel that may gather thousands of tiles defines this. Most have long since published, so each lane reads so
// many states at once, until a batch has an empty one. Returns the `newest` of the last turn that it has added.
int gather_batches(int newest, inout Value total) {
  for (; newest - int(GATHER_BATCH * WORKGROUP + SUBGROUP) >= OLDEST_TILE; newest -= GATHER_BATCH * WORKGROUP) {
    // The order of the operands is the same as without batches, so a float sum stays repeatable.
    Value sum = total;
    bool has_empty = false;
    [[unroll]] for (uint turn = 1; turn <= GATHER_BATCH; ++turn) {
      TileState state = read_state(newest - turn * WORKGROUP - lane_index());
      sum = combine(sum, state.value);
      has_empty = any(bvec2(has_empty, state.status == EMPTY));
    }
    if (first_lane(subgroup_ballot(has_empty)) < SUBGROUP) break;
    total = sum;
  }
  return newest;
}
#endif

// Adds up the totals that the tiles before `end` have published, with all subgroups at once.
Value gather_totals(uint end) {
  barrier();
  Value total = IDENTITY;
#if COMMUTES
  // The tiles are striped over the threads.
  int newest = int(end - 1 - subgroup_index() * SUBGROUP);
  for (; newest >= OLDEST_TILE; newest -= WORKGROUP) {
    total = combine(total, read_states_from(newest).value);
#ifdef GATHER_BATCH
    newest = gather_batches(newest, total);
#endif
  }
  return workgroup_reduce(total);
#else
  // Each subgroup takes a consecutive range of tiles, and the last subgroup the range up to `end`.
  int range = int(ceil_div(end, WORKGROUP) * SUBGROUP);
  int range_end = int(end) - int(SUBGROUPS - 1 - subgroup_index()) * range;
  for (int newest = range_end - 1; newest >= max(range_end - range, 0); newest -= SUBGROUP) {
    total = combine(subgroup_reduce_reversed(read_states_from(newest).value), total);
  }
  return scan_subgroups(total).total;
#endif
}

#if GATHER
// When there are few tiles they all run at once, and an inclusive total would take several round
// trips to reach the last. So tiles publish only their own totals, and each adds up all before it.
void start_look_back(uint tile, Value total) {
  if (is_first_thread()) publish(tile, TOTAL, total);
}

Value finish_look_back(uint tile) { return gather_totals(tile); }
#else
shared Value tile_prefix;

// One subgroup calls these two.
void finish_with_prefix(uint tile, Value total, Value prefix) {
  if (lane_index() == 0) {
    if (PASSES_PREFIX_ON) publish(tile, INCLUSIVE_TOTAL, combine(prefix, total));
    tile_prefix = prefix;
  }
}

void look_back(uint tile, Value total) {
  Value prefix = IDENTITY;
  for (int newest = int(tile) - 1; newest >= OLDEST_TILE; newest -= SUBGROUP) {
    TileState state = read_states_from(newest);
    uint nearest = first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL));
    Value needed = or_identity(lane_index() <= nearest, state.value);
    prefix = combine(subgroup_reduce_reversed(needed), prefix);
    if (nearest < SUBGROUP) break;
  }
  finish_with_prefix(tile, total, prefix);
}

// Publishes the tile's total. The first subgroup then looks back, while the others work on. Its
// lanes rejoin at the end of that branch, which the whole workgroup reached together.
void start_look_back(uint tile, Value total) {
  if (is_first_thread()) publish(tile, TOTAL, total);
  if (subgroup_index() == 0) look_back(tile, total);
}

// The total of all earlier tiles.
Value finish_look_back(uint tile) {
  barrier();
  return tile_prefix;
}
#endif

#endif
