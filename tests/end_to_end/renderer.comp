#version 450
// The passes of renderer.c. Those that sort are PLAN, RANK and BACK. BODY replaces a pass.
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(constant_id = 7) const uint most_items = 1;

#ifdef BY_ADDRESS
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push {
  Words count, grid, keys, ids, spare_keys, spare_ids;
  uint frame;
};
#else
layout(binding = 0) buffer Count { uint at[]; } count;
layout(binding = 1) buffer Grid { uint at[]; } grid;
layout(binding = 2) buffer Keys { uint at[]; } keys;
layout(binding = 3) buffer Ids { uint at[]; } ids;
layout(binding = 4) buffer SpareKeys { uint at[]; } spare_keys;
layout(binding = 5) buffer SpareIds { uint at[]; } spare_ids;
layout(push_constant) uniform Push { layout(offset = 48) uint frame; };
#endif

uint hashed(uint word) {
  word = (word ^ word >> 16) * 0x7FEB352Du;
  word = (word ^ word >> 15) * 0x846CA68Bu;
  return word ^ word >> 16;
}

void main() {
  uint i = gl_GlobalInvocationID.x;
#if defined(BODY)
  BODY
#elif defined(MAKE)
  if (i == 0) count.at[0] = most_items - 100 - frame;
  keys.at[i] = KEY;
  ids.at[i] = hashed(~i);
#elif defined(PLAN)
  if (i < 3) grid.at[i] = i == 0 ? (count.at[0] + 63) / 64 : 1;
#elif defined(RANK)
  uint n = count.at[0];
  if (i >= n) return;
  uint own = keys.at[i], rank = 0;
  for (uint j = 0; j < n; ++j) rank += uint(keys.at[j] > own || (keys.at[j] == own && TIE));
  spare_keys.at[rank] = own;
  spare_ids.at[rank] = ids.at[SOURCE];
#elif defined(BACK)
  if (i >= count.at[0]) return;
  keys.at[i] = spare_keys.at[i];
  ids.at[i] = spare_ids.at[i];
#elif defined(SHADE)
  keys.at[i] = hashed(keys.at[i] + i) ^ ids.at[i];
  ids.at[i] = 0;
#endif
}
