// What every kernel starts with: its arguments, memory by address, and its size and place.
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
layout(push_constant) uniform Arguments { ARGUMENTS } args;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs { uvec2 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads { uvec4 at[]; };

// Between workgroups. Relaxed is enough where a flag and its payload share a word.
#define LOAD_RELAXED(place) atomicLoad(place, gl_ScopeDevice, 0, 0)
#define STORE_RELAXED(place, value) atomicStore(place, value, gl_ScopeDevice, 0, 0)

// Unrolled loops around emulation's barriers take drivers a hundred times longer to compile.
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

#if COUNT_ON_DEVICE
// Read once: compilers would else load it again after every store and barrier.
uint count_on_device = min(Words(args.count).at[0], args.capacity);
uint item_count() { return count_on_device; }
#else
uint item_count() { return args.capacity; }
#endif

// A grid is never empty, and folds into rows past the device's limit, so it may have spare groups.
uint tile_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }
uint group_count() { return gl_NumWorkGroups.x * gl_NumWorkGroups.y; }

uvec3 folded_grid(uint groups, uint max_row) {
  uint rows = ceil_div(max(groups, 1), max_row);
  return uvec3(ceil_div(max(groups, 1), rows), rows, 1);
}

// For what one thread does for its workgroup. NVIDIA's driver 580 gave wrong results when that
// thread was picked by its subgroup and lane.
bool is_first_thread() { return gl_LocalInvocationIndex == 0; }
