// What every kernel starts with: its arguments, access to memory by address, the number of items,
// and its workgroup's index.
//
// With ROW_ARGUMENTS, one dispatch runs the kernel on each of args.rows rows of args.row_items items.
// Each row has args.row_groups workgroups, to which that row looks like the whole input: the addresses
// in `args`, item_count(), tile_index() and group_count() are all the row's own. With LISTED_ROWS the rows
// differ in length, and an earlier kernel has listed each workgroup's place (see row_list.glsl).
//
// With LEAST_COUNT and MOST_COUNT, the kernel does nothing unless the count lies between them. With PLAN_GRIDS, it
// also sizes the indirect dispatches that follow it (see planning/grids.glsl).
//
// Reads: args.capacity; with COUNT_ON_DEVICE, the word at args.count, which any COUNT_DIVISOR divides
// Needs: WORKGROUP, and ARGUMENTS, which declares the members of `args`. HAS_INT64, EMULATED,
//        COUNT_ON_DEVICE, LISTED_ROWS and HANDLES_IDLING are 0 if they are not defined.
#ifndef LIB_DISPATCH_GLSL
#define LIB_DISPATCH_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require
#if HAS_INT64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

layout(local_size_x = WORKGROUP) in;

#define Address uvec2
// The host declares the members that it passes, so the two cannot disagree.
#ifdef ROW_ARGUMENTS
layout(push_constant) uniform Arguments { ARGUMENTS } pushed;
#else
layout(push_constant) uniform Arguments { ARGUMENTS } args;
#endif

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs { uvec2 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads { uvec4 at[]; };

// These pass data between workgroups. Relaxed order is enough where a flag and its payload share
// a word.
#define LOAD_RELAXED(place) atomicLoad(place, gl_ScopeDevice, 0, 0)
#define STORE_RELAXED(place, value) atomicStore(place, value, gl_ScopeDevice, 0, 0)

// Sets a flag in shared memory. Plain stores by several threads would be a data race, even though
// they all store the same value.
#define RAISE(flag) atomicStore(flag, 1u, gl_ScopeWorkgroup, 0, 0)

// Emulated subgroup operations contain barriers, and drivers take a hundred times longer to compile
// those in unrolled loops.
#if EMULATED
#define UNROLL [[dont_unroll]]
#else
#define UNROLL [[unroll]]
#endif

// Indexing from an advanced address lets constant offsets fold into the load instructions.
Address advance(Address address, uint bytes) {
#if HAS_INT64
  return unpackUint2x32(packUint2x32(address) + bytes);
#else
  uint low = address.x + bytes;
  return Address(low, address.y + uint(low < bytes));
#endif
}

uint ceil_div(uint value, uint divisor) { return value == 0 ? 0 : (value - 1) / divisor + 1; }

uint high_product(uint left, uint right) {
  uint high, low;
  umulExtended(left, right, high, low);
  return high;
}

// A grid is never empty, and is folded into rows if it exceeds the device's limit on one row. So it
// may have more workgroups than there are tiles, and every kernel must check for that.
uint index_in_grid() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }

#if LISTED_ROWS
uvec4 listed = Quads(pushed.row_list).at[index_in_grid()];
uint row_start = listed.x, row_index = row_start / SHORTEST_ROW;
#elif defined(ROW_ARGUMENTS)
// The spare workgroups of a folded grid go to the last row, past its last tile.
uint row_index = min(index_in_grid() / pushed.row_groups, pushed.rows - 1);
#endif

#ifdef ROW_ARGUMENTS
struct RowArguments { ARGUMENTS };
RowArguments args = RowArguments(ROW_ARGUMENTS);
#endif

#if COUNT_ON_DEVICE
// The count is read once, because compilers would load it again after every store and barrier.
uint given_count = Words(args.count).at[0];
#ifdef COUNT_DIVISOR
uint count_on_device = min(ceil_div(given_count, COUNT_DIVISOR), args.capacity);
#else
uint count_on_device = min(given_count, args.capacity);
#endif
uint whole_count() { return count_on_device; }
#else
uint whole_count() { return args.capacity; }
#endif

#if LISTED_ROWS
uint item_count() { return listed.y; }
uint tile_index() { return listed.z; }
uint group_count() { return min(listed.w, args.row_groups); }
#elif defined(ROW_ARGUMENTS)
uint item_count() {
  uint remaining = whole_count() - min(whole_count(), row_index * args.row_items);
  return ceil_div(min(remaining, args.row_items), ROW_DIVISOR);
}
uint tile_index() { return index_in_grid() - row_index * args.row_groups; }
uint group_count() { return args.row_groups; }
uint most_items() { return args.row_items; }
#else
uint most_items() { return args.capacity; }
uint item_count() { return whole_count(); }
uint tile_index() { return index_in_grid(); }
uint group_count() { return gl_NumWorkGroups.x * gl_NumWorkGroups.y; }
#endif

#ifdef LEAST_COUNT
// Whether the count leaves the work to other kernels.
bool is_idle() { return given_count - LEAST_COUNT > MOST_COUNT - LEAST_COUNT; }
#else
bool is_idle() { return false; }
#endif

uvec3 folded_grid(uint groups, uint max_row) {
  uint rows = ceil_div(max(groups, 1), max_row);
  return uvec3(ceil_div(max(groups, 1), rows), rows, 1);
}

// Adds workgroups to an indirect grid that started as zeros, and returns the index of the first.
uint add_to_grid(Address grid, uint groups) {
  uint first = atomicAdd(Words(grid).at[0], groups);
  if (first == 0) Words(grid).at[1] = Words(grid).at[2] = 1;
  return first;
}

// Picks the thread that acts for its whole workgroup. NVIDIA's driver 580 gave wrong results when
// that thread was picked by its subgroup and lane.
bool is_first_thread() { return gl_LocalInvocationIndex == 0; }

// With these macros, the kernel's own main() becomes work(). One that HANDLES_IDLING asks is_idle() itself.
#if defined(LEAST_COUNT) || defined(PLAN_GRIDS)
#ifdef PLAN_GRIDS
#include "planning/grids.glsl"
#endif

void work();
void main() {
#ifdef PLAN_GRIDS
  if (index_in_grid() == 0 && is_first_thread()) { PLAN_GRIDS }
#endif
#if !HANDLES_IDLING
  if (is_idle()) return;
#endif
  work();
}
#define main work
#endif

#endif
