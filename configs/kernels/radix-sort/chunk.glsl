layout(local_size_x = WORKGROUP) in;
// For each digit, one count for each thread.
layout(binding = 0) buffer Counts { uint counts[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(push_constant) uniform Push { uint n, threads, shift; };

uint chunk_start() { return gl_GlobalInvocationID.x * CHUNK; }
uint chunk_end() { return min(chunk_start() + CHUNK, n); }
uint digit_of(uint key) { return key >> shift & 15; }
#define my_count(digit) counts[(digit) * threads + gl_GlobalInvocationID.x]
