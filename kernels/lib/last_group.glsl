// Lets the last workgroup to finish read what all the others wrote, with no waiting.
//
// Reads and writes: the counter args.finished, which starts at 0 and is left at 0
#ifndef LIB_LAST_GROUP_GLSL
#define LIB_LAST_GROUP_GLSL

#include "lib/dispatch.glsl"

shared bool finished_last;

// A barrier that orders the workgroup's accesses to buffers too.
void buffer_barrier() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}

// The next run needs the counter at 0 again.
void reset_finished() { STORE_RELAXED(Words(args.finished).at[0], 0u); }

// Each of so many workgroups calls this once. Its first thread releases its own writes before it adds to the counter,
// and acquires all earlier ones after that. The barrier then passes the order on to the other threads. If those have
// written too, a buffer_barrier() must come first.
bool finishes_last(uint groups) {
  if (is_first_thread()) {
    finished_last = atomicAdd(Words(args.finished).at[0], 1, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                              gl_SemanticsAcquireRelease) == groups - 1;
  }
  buffer_barrier();
  if (finished_last && is_first_thread()) reset_finished();
  return finished_last;
}

#endif
