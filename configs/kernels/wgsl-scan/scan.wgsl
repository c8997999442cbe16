// An exclusive sum in three dispatches. It takes the number of items from the buffers' lengths.
override WORKGROUP: u32 = 64;

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(1) @binding(0) var<storage, read_write> tile_totals: array<u32>;

var<workgroup> partial: array<u32, WORKGROUP>;

// Leaves the inclusive sums of the threads' values in `partial`.
fn scan_workgroup(thread: u32, value: u32) {
  partial[thread] = value;
  for (var distance = 1u; distance < WORKGROUP; distance *= 2u) {
    workgroupBarrier();
    let below = select(0u, partial[max(thread, distance) - distance], thread >= distance);
    workgroupBarrier();
    partial[thread] += below;
  }
  workgroupBarrier();
}

@compute @workgroup_size(WORKGROUP)
fn scan_tiles(@builtin(global_invocation_id) at: vec3u, @builtin(workgroup_id) tile: vec3u,
              @builtin(local_invocation_index) thread: u32) {
  let is_valid = at.x < arrayLength(&source);
  var item = 0u;
  if is_valid { item = source[at.x]; }
  scan_workgroup(thread, item);
  if is_valid { sums[at.x] = partial[thread] - item; }
  if thread == 0u { tile_totals[tile.x] = partial[WORKGROUP - 1u]; }
}

// One workgroup walks over all the totals.
@compute @workgroup_size(WORKGROUP)
fn scan_totals(@builtin(local_invocation_index) thread: u32) {
  var earlier = 0u;
  for (var first = 0u; first < arrayLength(&tile_totals); first += WORKGROUP) {
    let is_valid = first + thread < arrayLength(&tile_totals);
    var total = 0u;
    if is_valid { total = tile_totals[first + thread]; }
    scan_workgroup(thread, total);
    if is_valid { tile_totals[first + thread] = earlier + partial[thread] - total; }
    earlier += partial[WORKGROUP - 1u];
    workgroupBarrier();
  }
}

@compute @workgroup_size(WORKGROUP)
fn add_back(@builtin(global_invocation_id) at: vec3u, @builtin(workgroup_id) tile: vec3u) {
  if at.x < arrayLength(&sums) { sums[at.x] += tile_totals[tile.x]; }
}
