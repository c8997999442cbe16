/* Runs a sort of pairs, an argsort (with -DARGSORT) or an exclusive scan on scenes of many sizes,
 * with one set of pipelines and in one command buffer. Every range is exactly as large as the
 * contract asks, and lies in poison. */
#define main example_main
#include "example.c"
#undef main

#if defined(K_VALUES_BYTES) || defined(ARGSORT)
enum { IS_SORT = 1 };
#else
enum { IS_SORT = 0 };
#endif

enum { KEYS_IN_PLACE = 1, VALUES_IN_PLACE = 2, POOLED = 4 };

typedef struct Frame {
  uint32_t capacity, count, flags;
} Frame;

static const Frame frames[] = {
    {0, K_CAPACITY, 3},   {100, 100, 3},     {100, 5000, 0},    {10000, 10000, 1},
    {10001, 10001, 2},    {20000, 3, 3},     {11000, 20000, 0}, {19999, 19999, 3},
    {1, 7, 3},            {29000, 0, 3},     {777, 776, 0},     {K_CAPACITY + 5, 40000, 0},
    {29000, 29000, 7},    {21000, 25000, 4}, {29000, 28000, 4}, {5000, 4097, 7},
    {0, 9, 4},            {5000, 6000, 6},   {0, K_CAPACITY + 1, 7},
    /* One tier, whose last tiles sit out every other run. */
    {29500, 29500, 0},    {20001, 20001, 0}, {29600, 29600, 0}, {20002, 20002, 0}, {29700, 29700, 0}};

enum { FRAMES = sizeof(frames) / sizeof(Frame), ARENA_BYTES = 32 << 20, MOST_RANGES = 8 * FRAMES };

static const uint32_t POISON = 0xDEADBEEF;

typedef struct Arena {
  VkBuffer buffer;
  uint32_t* words;
  VkDeviceSize starts[MOST_RANGES], ends[MOST_RANGES];
  uint32_t count;
} Arena;

static k_buffer take(Arena* arena, VkDeviceSize bytes) {
  const VkDeviceSize after = arena->count == 0 ? 0 : arena->ends[arena->count - 1];
  const VkDeviceSize start = (after / K_ALIGNMENT + 64) * K_ALIGNMENT;
  require(start + bytes < ARENA_BYTES, "the arena is too small");
  arena->starts[arena->count] = start;
  arena->ends[arena->count++] = start + bytes;
  return (k_buffer){arena->buffer, start};
}

static uint32_t* words_of(const Arena* arena, k_buffer range) { return arena->words + range.offset / 4; }

static int is_poison_between_ranges(const Arena* arena) {
  for (uint32_t i = 0; i <= arena->count; ++i) {
    const VkDeviceSize end = i == arena->count ? ARENA_BYTES : arena->starts[i];
    for (VkDeviceSize at = i == 0 ? 0 : arena->ends[i - 1]; at < end; at += 4) {
      if (arena->words[at / 4] != POISON) return 0;
    }
  }
  return 1;
}

/* Frames differ in how many of their keys' bytes vary, and so in the passes that a radix sort runs. */
static uint32_t key_of(uint32_t frame, uint32_t index) {
  return (uint32_t)mixed(mixed(frame, index), 0) % 3000 * 1431655u >> 8 * (frame % 4);
}

static uint32_t capacity_of(Frame frame) {
  return frame.capacity == 0 || frame.capacity > K_CAPACITY ? K_CAPACITY : frame.capacity;
}

static k_buffers buffers_for(Arena* arena, uint32_t index) {
  const Frame frame = frames[index];
  const uint32_t capacity = capacity_of(frame);
  k_buffers buffers = {0};
  buffers.capacity = frame.capacity;
  buffers.count = take(arena, 4);
  *words_of(arena, buffers.count) = frame.count;
  buffers.input = take(arena, 4 * capacity);
  buffers.output = IS_SORT && frame.flags & KEYS_IN_PLACE ? buffers.input : take(arena, 4 * capacity);
  for (uint32_t i = 0; i < capacity; ++i) words_of(arena, buffers.input)[i] = key_of(index, i);
#ifdef K_VALUES_BYTES
  buffers.input_values = take(arena, 4 * capacity);
  buffers.values = frame.flags & VALUES_IN_PLACE ? buffers.input_values : take(arena, 4 * capacity);
  for (uint32_t i = 0; i < capacity; ++i) words_of(arena, buffers.input_values)[i] = i;
#endif
  return buffers;
}

static int is_frame_right(const Arena* arena, uint32_t index, const k_buffers* buffers) {
  const uint32_t capacity = capacity_of(frames[index]);
  const uint32_t count = frames[index].count < capacity ? frames[index].count : capacity;
  const uint32_t *input = words_of(arena, buffers->input), *output = words_of(arena, buffers->output);
  for (uint32_t i = 0; i < capacity; ++i) {
    if ((input != output || i >= count) && input[i] != key_of(index, i)) return 0;
    if (input != output && i >= count && output[i] != POISON) return 0;
  }
  for (uint32_t i = 0; i < count; ++i) {
#ifdef K_VALUES_BYTES
    const uint32_t* values = words_of(arena, buffers->values);
    if (values[i] >= count || output[i] != key_of(index, values[i])) return 0;
    if (i > 0 && (output[i - 1] > output[i] || (output[i - 1] == output[i] && values[i - 1] >= values[i])))
      return 0;
#elif defined(ARGSORT)
    if (output[i] >= count) return 0;
    const uint32_t key = key_of(index, output[i]), before = key_of(index, output[i == 0 ? 0 : i - 1]);
    if (i > 0 && (before > key || (before == key && output[i - 1] >= output[i]))) return 0;
#else
    if (output[i] != (i == 0 ? 0 : output[i - 1] + input[i - 1])) return 0;
#endif
  }
  return 1;
}

int main(void) {
  Gpu gpu;
  k_kernels kernels;
  open_gpu(&gpu, 0, 0);
  const k_create_info info = {vkGetInstanceProcAddr, gpu.instance, gpu.physical, gpu.device, NULL, VK_NULL_HANDLE, NULL};
  const char* problem = k_create(&kernels, &info);
  require(!problem, problem);
  require(k_scratch_size_for(&kernels, 0) <= k_scratch_size(), "the scratch for any run is too small");
  require(!IS_SORT || k_scratch_size_for(&kernels, 100) < k_scratch_size_for(&kernels, 0), "the scratch never shrinks");

  static Arena arena;
  const k_buffer all = new_range(&gpu, ARENA_BYTES, K_USAGE | K_SCRATCH_USAGE);
  arena.buffer = all.buffer;
  arena.words = allocated(ARENA_BYTES);
  for (uint32_t i = 0; i < ARENA_BYTES / 4; ++i) arena.words[i] = POISON;
  const k_buffer lasting = take(&arena, k_scratch_size_for(&kernels, 0)), kept = take(&arena, K_KEPT_BYTES);
  k_buffers buffers[FRAMES];
  for (uint32_t i = 0; i < FRAMES; ++i) {
    const int is_in_place = frames[i].flags & (KEYS_IN_PLACE | VALUES_IN_PLACE);
    const VkDeviceSize bytes = (is_in_place ? k_scratch_size_for : k_scratch_size_out_of_place)(&kernels, frames[i].capacity);
    buffers[i] = buffers_for(&arena, i);
    buffers[i].scratch = frames[i].flags & POOLED ? take(&arena, bytes) : lasting;
  }
  upload(&gpu, all, arena.words, ARENA_BYTES);
  free(arena.words);

  const VkCommandBuffer commands = begin_commands(&gpu);
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, K_ACCESS, K_ACCESS};
  const k_buffers none = {0};
  k_record_setup(&kernels, commands, &buffers[1]);
  k_record_setup_apart(&kernels, commands, &none, kept);
  for (uint32_t i = 0; i < FRAMES; ++i) {
    vkCmdPipelineBarrier(commands, K_STAGES, K_STAGES, 0, 1, &barrier, 0, NULL, 0, NULL);
    if (frames[i].flags & POOLED) {
      k_record_apart(&kernels, commands, &buffers[i], kept);
    } else {
      k_record(&kernels, commands, &buffers[i]);
    }
  }
  submit_and_wait(&gpu);

  arena.words = download(&gpu, all, ARENA_BYTES);
  int right = is_poison_between_ranges(&arena);
  if (!right) printf("A run wrote outside its ranges.\n");
  for (uint32_t i = 0; i < FRAMES; ++i) {
    if (is_frame_right(&arena, i, &buffers[i])) continue;
    printf("Frame %u is wrong.\n", i);
    right = 0;
  }
  if (right) printf("All frames are right with %s.\n", k_variant(&kernels));
  free(arena.words);
  k_destroy(&kernels);
  close_gpu(&gpu);
  return right ? RIGHT : WRONG;
}
