// What a workgroup learns of the segments in its window of WINDOW items. Work is divided by items
// and not by segments, so a workgroup's share does not depend on the segments' lengths.
//
// Reads: what segments.glsl reads
// Needs: WINDOW, and the macros of segments.glsl and lib/tile.glsl
#ifndef SEGMENTS_WINDOW_GLSL
#define SEGMENTS_WINDOW_GLSL

#include "segments/segments.glsl"
#include "lib/search.glsl"
#include "lib/tile.glsl"

struct Window {
  uint begin, end;                  // its items
  uint first_segment, end_segment;  // the segments that start among them
  // The segment that reaches into the window from before it, which is the carried one. If there is
  // none, `carried_start` and `carried_end` are both `begin`.
  uint carried_start, carried_end;
  // The segment of the window's last item.
  uint last_start, last_end;
};

// One bit for each place of the tile, set for a head. A thread may read one word past its bits.
const uint HEAD_WORDS = TILE / 32 + 2;
shared uint heads[HEAD_WORDS];

// Also clears the heads. It contains a barrier.
Window find_window(uint index) {
  for (uint word = thread_index(); word < HEAD_WORDS; word += WORKGROUP) heads[word] = 0;
  uint begin = index * WINDOW;
  uint end = begin + min(item_count() - begin, WINDOW);
#if HAS_OFFSETS
  // A dispatch that did these searches ahead would cost as much as it saves.
  uvec2 segments = workgroup_search(uvec2(begin, end), uvec2(0), uvec2(segment_count()));
#else
  uvec2 segments = uvec2(ceil_div(begin, args.row), ceil_div(end, args.row));
  barrier();
#endif
  uvec2 previous = max(segments, 1) - 1;
  uint carried_end = segment_start(segments.x);
  uint carried_start = mix(begin, segment_start(previous.x), carried_end > begin);
  return Window(begin, end, segments.x, segments.y, carried_start, carried_end,
                segment_start(previous.y), segment_start(segments.y));
}

// Marks the window's heads, with item `origin` at place 0. A barrier must come before they are read.
void mark_heads(Window window, uint origin) {
  uint segment = window.first_segment + thread_index();
  for (; segment < window.end_segment; segment += WORKGROUP) {
    uint place = segment_start(segment) - origin;
    atomicOr(heads[min(place / 32, HEAD_WORDS - 1)], 1u << place % 32);
  }
}

#endif
