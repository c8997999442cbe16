#version 460
// Each workgroup reduces its share of the tiles, and the last to finish reduces their partials.
// None waits for another, and the order of a float sum is the same in every run.
//
// Reads:  args.source, args.partials
// Writes: args.result, args.result_index, args.partials, and the counter args.finished, which
//         must start at 0
// Needs:  the macros of partials.glsl
#include "reduce/partials.glsl"

shared bool finished_last;

// The next run needs the counter at 0 again.
void reset_finished() { STORE_RELAXED(Words(args.finished).at[0], 0u); }

void main() {
  uint groups = clamp(tile_count(), 1, group_count());
  if (tile_index() >= groups) return;

  Value total = workgroup_reduce(thread_total_of_tiles(tile_index(), groups));
  if (groups == 1) {
    store_result(total);
    return;
  }

  // The counter orders the partials. Each workgroup's first thread releases its partial before it
  // adds to the counter, and acquires all earlier ones after that. The workgroup's barrier then
  // passes the order on to the other threads, which read the partials.
  if (is_first_thread()) {
    store_partial(args.partials, tile_index(), total);
    finished_last = atomicAdd(Words(args.finished).at[0], 1, gl_ScopeDevice,
                              gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) == groups - 1;
  }
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                 gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  if (!finished_last) return;

  store_result(workgroup_reduce(thread_total_of_partials(args.partials, 0, groups)));
  if (is_first_thread()) reset_finished();
}
