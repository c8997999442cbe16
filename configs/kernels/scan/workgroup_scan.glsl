layout(local_size_x = WORKGROUP) in;

shared uint sums[WORKGROUP];

// The sum of the earlier threads' values. Afterwards sums[WORKGROUP - 1] is the sum of them all.
uint workgroup_exclusive_sum(uint value) {
  uint thread = gl_LocalInvocationIndex;
  sums[thread] = value;
  for (uint distance = 1; distance < WORKGROUP; distance *= 2) {
    barrier();
    uint earlier = thread >= distance ? sums[thread - distance] : 0;
    barrier();
    sums[thread] += earlier;
  }
  barrier();
  return sums[thread] - value;
}
