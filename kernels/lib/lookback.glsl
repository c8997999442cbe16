// Decoupled look-back (Merrill and Garland, 2016) with a fall-back (Smith, Levien and Owens, 2025):
// a tile learns the total of all tiles before it from the states that they publish.
// Needs workgroup.glsl, tile.glsl and a native subgroup.
//
// args.states: a header of 256 bytes, then one state for each tile. States are 32 bytes apart,
// which is 12% faster on the H100 than packing them. The header's first word counts the tiles that
// have arrived, under a parity bit that flips with each run. A state of the other parity is left
// over from the last run, so nothing needs clearing.

// The includer's way to compute a whole tile's total, with this subgroup alone.
Value recompute_tile_total(uint tile);

const uint PARITY = 0x80000000u;
const uint EMPTY = 0, TOTAL = 1, INCLUSIVE_TOTAL = 2;

struct TileState {
  uint status;
  Value value;
};

// Every atomic word holds a tag beside its piece of the value, so no flag can outrun its payload.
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
const uint SPARE_WORD = 7;  // of a state, past the pieces of the widest Value
layout(buffer_reference, std430, buffer_reference_align = 32) buffer Pieces { Piece at[]; };

// An Address, since SwiftShader crashes on a cast from one kind of buffer reference to another.
Address state_of(uint tile) { return advance(args.states, 256 + 32 * tile); }

shared uint arrival;  // the header word as this tile found it

uint run_tag() { return arrival / PARITY * 4; }

void publish(uint tile, uint status, Value value) {
#if STALL
  if (tile % STALL == 0) return;  // a test of the fall-back: these tiles seem never to run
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
  // All depends on the last load. Else NVIDIA's compiler may wait for each before the next.
  uint tag = pieces[PIECES - 1].y;
  TileState state = TileState(tag ^ run_tag(), Value(0));
  if (state.status > INCLUSIVE_TOTAL) state.status = EMPTY;
  [[unroll]] for (uint piece = 0; piece < PIECES; ++piece) {
    uint bit = piece * PIECE_BITS;
    WORD_OF(state.value, bit / 32) |= pieces[piece].x << bit % 32;
    // Pieces that disagree were caught in the middle of an update.
    state.status = mix(EMPTY, state.status, pieces[piece].y == tag);
  }
  return state;
}

uint header_as_found;

// Returns this workgroup's tile. A ticket numbers tiles in the order that they start, which keeps
// the fall-back rare on any scheduler, but delays the loads by one atomic.
uint arrive() {
  if (is_first_thread()) header_as_found = atomicAdd(Words(args.states).at[0], 1);
  // This fetches the state into the cache. Else a later tile's read of it would wait for memory.
  if (is_first_thread()) atomicAdd(Words(state_of(tile_index())).at[SPARE_WORD], 1);
#if TICKET
  if (is_first_thread()) arrival = header_as_found;
  barrier();
  return arrival & ~PARITY;
#else
  return tile_index();
#endif
}

bool is_last_to_arrive(uint header) { return (header & ~PARITY) == tile_count() - 1; }

// Call this after loading the tile, which hides the atomic's latency, and before the next barrier.
void finish_arriving() {
  if (!is_first_thread()) return;
  if (TICKET == 0) arrival = header_as_found;
  if (is_last_to_arrive(header_as_found)) {
    STORE_RELAXED(Words(args.states).at[0], ~header_as_found & PARITY);
  }
}

// Each lane reads one of the tiles from `newest` back. Returns when every state up to the nearest
// inclusive one is known: nothing promises that their workgroups run, so the wait is bounded.
TileState read_window(int newest) {
  int tile = newest - int(lane_index());
  TileState state = TileState(INCLUSIVE_TOTAL, IDENTITY);
  for (uint polls = 0; polls <= PATIENCE; ++polls) {
    if (tile >= 0) state = read_state(tile);
    uint missing = first_lane(subgroup_ballot(state.status == EMPTY));
    if (missing >= first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL))) return state;
  }
  uint nearest = first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL));
  for (;;) {
    uint missing = first_lane(subgroup_ballot(state.status == EMPTY));
    if (missing >= nearest) return state;
    Value total = recompute_tile_total(newest - missing);
    if (lane_index() == missing) state = TileState(TOTAL, total);
  }
}

// Adds up the totals that the tiles before `end` have published, with all subgroups at once.
Value gather_totals(uint end) {
  barrier();
  Value total = IDENTITY;
  int newest = int(end - 1 - subgroup_index() * SUBGROUP);
  for (; newest >= 0; newest -= WORKGROUP) total = combine(total, read_window(newest).value);
  return workgroup_reduce(total);
}

#if GATHER
// Few tiles all run at once, so an inclusive total takes several round trips to reach the last.
void start_look_back(uint tile, Value total) {
  if (is_first_thread()) publish(tile, TOTAL, total);
}

Value finish_look_back(uint tile) { return gather_totals(tile); }
#else
shared Value tile_prefix;

// The first subgroup publishes the tile's total and looks back, while the others work on.
void start_look_back(uint tile, Value total) {
  if (subgroup_index() != 0) return;
  if (lane_index() == 0) publish(tile, TOTAL, total);
  Value prefix = IDENTITY;
  for (int newest = int(tile) - 1; newest >= 0; newest -= SUBGROUP) {
    TileState state = read_window(newest);
    uint nearest = first_lane(subgroup_ballot(state.status == INCLUSIVE_TOTAL));
    prefix = combine(subgroup_reduce(lane_index() <= nearest ? state.value : IDENTITY), prefix);
    if (nearest < SUBGROUP) break;
  }
  if (lane_index() == 0) {
    publish(tile, INCLUSIVE_TOTAL, combine(prefix, total));
    tile_prefix = prefix;
  }
}

// The total of all earlier tiles.
Value finish_look_back(uint tile) {
  barrier();
  return tile_prefix;
}
#endif
