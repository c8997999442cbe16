#version 450
// Merges each two sorted runs into one. The number of keys is a power of two and at least a
// workgroup, so nothing here checks a bound.
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Source { KEY source[]; };
layout(binding = 1) writeonly buffer Target { KEY target[]; };
layout(push_constant) uniform Push { uint run_length; };

void main() {
  uint at = gl_GlobalInvocationID.x;
  uint pair_start = at & ~(2 * run_length - 1);
  uint other_run = (at ^ run_length) & ~(run_length - 1);
  bool is_in_second_run = (at & run_length) != 0;
  KEY key = source[at];

  // A binary search counts the other run's keys that go before this one. Ties go to the first run.
  uint low = 0, high = run_length;
  while (low < high) {
    uint middle = (low + high) / 2;
    KEY other = source[other_run + middle];
    if (other < key || (is_in_second_run && other == key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  target[pair_start + at % run_length + low] = key;
}
