// Subgroup operations, native or emulated through shared memory. The emulated ones contain
// barriers, so the whole workgroup must call them together.
//
// The native ones need the whole subgroup. Vulkan promises that lanes rejoin after a branch only if
// the whole workgroup reached that branch together, unless the shader declares subgroup-uniform
// control flow. So in code that only some subgroups run, or that they repeat different numbers of
// times, no branch may divide the lanes before a subgroup operation. Such code chooses with mix(),
// or with ?: between two variables, which compile to selects. Nor do only some lanes return early
// before a subgroup operation, since the promise is for lanes that reach the end of the branch.
//
// It touches shared memory only.
// Needs: WORKGROUP, SUBGROUP, EMULATED. HAS_RECONVERGENCE and CPU_DEVICE are 0 if not defined.
#ifndef LIB_SUBGROUP_GLSL
#define LIB_SUBGROUP_GLSL

#include "lib/dispatch.glsl"

const uint SUBGROUPS = WORKGROUP / SUBGROUP;

// One bit for each lane.
#if SUBGROUP <= 32
#define LaneMask uint
uint count_lanes(LaneMask mask) { return bitCount(mask); }
// Returns SUBGROUP for an empty mask.
uint first_lane(LaneMask mask) { return min(uint(findLSB(mask)), SUBGROUP); }
// Returns -1 for an empty mask.
int last_lane(LaneMask mask) { return findMSB(mask); }
LaneMask lanes_below(uint lane) { return (1u << lane) - 1; }
LaneMask lane_bit(uint lane) { return 1u << lane; }
const LaneMask ALL_LANES = ~0u >> (32 - SUBGROUP);
#else
#define LaneMask uvec4
uint count_lanes(LaneMask mask) {
  ivec4 counts = bitCount(mask);
  return counts.x + counts.y + counts.z + counts.w;
}
uint first_lane(LaneMask mask) {
  uvec4 firsts = uvec4(findLSB(mask)) | uvec4(0, 32, 64, 96);
  return min(min(min(firsts.x, firsts.y), min(firsts.z, firsts.w)), SUBGROUP);
}
int last_lane(LaneMask mask) {
  ivec4 lasts = findMSB(mask) | ivec4(0, 32, 64, 96);
  return max(max(lasts.x, lasts.y), max(lasts.z, lasts.w));
}
LaneMask lanes_below(uint lane) {
  uvec4 word = uvec4(0, 1, 2, 3);
  uvec4 whole = uvec4(lessThan(word, uvec4(lane / 32))) * ~0u;
  return whole | uvec4(equal(word, uvec4(lane / 32))) * ((1u << lane % 32) - 1);
}
LaneMask lane_bit(uint lane) {
  return uvec4(equal(uvec4(0, 1, 2, 3), uvec4(lane / 32))) << lane % 32;
}
const LaneMask ALL_LANES = SUBGROUP == 64 ? uvec4(~0u, ~0u, 0, 0) : uvec4(~0u);
#endif

#if EMULATED

uint lane_index() { return gl_LocalInvocationIndex % SUBGROUP; }
uint subgroup_index() { return gl_LocalInvocationIndex / SUBGROUP; }

// Orders the subgroup's accesses to shared memory.
void subgroup_sync() {
  if (SUBGROUP > 1) barrier();
}

shared uint exchanged[WORKGROUP];

void post_to_subgroup(uint word) {
  subgroup_sync();
  exchanged[gl_LocalInvocationIndex] = word;
  subgroup_sync();
}
uint posted_by(uint lane) { return exchanged[subgroup_index() * SUBGROUP + lane]; }

uint subgroup_shuffle(uint word, uint lane) {
  post_to_subgroup(word);
  return posted_by(lane);
}

// The lanes whose word, of `bits` bits, equals this lane's.
LaneMask subgroup_match(uint word, uint bits) {
  post_to_subgroup(word);
  uvec4 mask = uvec4(0);
  [[dont_unroll]] for (uint lane = 0; lane < SUBGROUP; ++lane) {
    mask[lane / 32] |= uint(posted_by(lane) == word) << lane % 32;
  }
  return LaneMask(mask);
}

LaneMask subgroup_ballot(bool vote) {
  LaneMask agreeing = subgroup_match(uint(vote), 1);
  return vote ? agreeing : ALL_LANES & ~agreeing;
}

// The word from `distance` lanes below, or any word if there is no such lane.
uint subgroup_shuffle_up(uint word, uint distance) {
  return subgroup_shuffle(word, (lane_index() - distance) % SUBGROUP);
}

#else

#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

#if HAS_RECONVERGENCE
// This is SPIR-V's SubgroupUniformControlFlowKHR. GLSL's own form would have to follow each main().
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(extensions = ["SPV_KHR_subgroup_uniform_control_flow"], 4421);
#endif

uint lane_index() { return gl_SubgroupInvocationID; }
uint subgroup_index() { return gl_SubgroupID; }
void subgroup_sync() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}
uint subgroup_shuffle(uint word, uint lane) { return subgroupShuffle(word, lane); }
uint subgroup_shuffle_up(uint word, uint distance) { return subgroupShuffleUp(word, distance); }
LaneMask subgroup_ballot(bool vote) { return LaneMask(subgroupBallot(vote)); }
uint subgroup_sum(uint word) { return subgroupAdd(word); }
float subgroup_sum(float number) { return subgroupAdd(number); }
int subgroup_max(int number) { return subgroupMax(number); }
float subgroup_max(float number) { return subgroupMax(number); }

LaneMask subgroup_match(uint word, uint bits) {
  LaneMask peers = ALL_LANES;
  [[unroll]] for (uint bit = 0; bit < bits; ++bit) {
    bool set = (word & 1u << bit) != 0;
    peers &= subgroup_ballot(set) ^ (set ? 0u : ~0u);
  }
  return peers;
}

#endif

// Lanes need not follow gl_LocalInvocationIndex, so threads are numbered by subgroup and lane.
uint thread_index() { return subgroup_index() * SUBGROUP + lane_index(); }

#endif
