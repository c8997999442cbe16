// The counting sort of narrow keys, with a bin for each key that their type has.
#include "primitives/sort/plans.hpp"

namespace gpuprim {
namespace {

/// As in kernels/sort/counting/narrow/bins.glsl.
constexpr std::uint32_t group_bins = 256;
constexpr std::uint32_t header_words = 32;
/// From here on, it is the reading of the keys that takes the time, and not the bins.
constexpr std::uint64_t many_keys = 1 << 22;

void add_key_count(PlanBuilder& builder, const Sort& sort, const Shape& fill, Constants constants,
                   Slice counts) {
  const Device& device = builder.device();
  const bool is_large = builder.capacity() >= many_keys;
  const std::uint32_t workgroup = fill.emulated ? fill.workgroup : device.limits.max_workgroup;
  const Shape shape = fit_shape(device, std::min(workgroup, 1024U), 16, fill.subgroup);
  const std::uint32_t groups = (1U << bits_of(sort.key_type)) / group_bins;
  const std::uint32_t bins_in_word = groups > 1 && is_large ? 2 : 1;
  const std::uint32_t group_bytes = 4 * (group_bins / bins_in_word + 1);
  builder.require_shared_memory(shape.library_shared_bytes() + group_bytes);
  const std::uint32_t slices =
      ceil_div(groups, (device.limits.shared_bytes - shape.library_shared_bytes()) / group_bytes);
  const std::uint32_t at_once = device.multiprocessors_or_guess() * (is_large ? 2 : 1);
  const std::uint32_t shares =
      strided_extent(builder.capacity(), shape.tile(), at_once / slices).max_groups;
  constants.insert({{"SLICES", slices}, {"BINS_IN_WORD", bins_in_word}});
  builder.dispatch_fixed("count", shape.kernel("sort/counting/narrow/count.comp", constants),
                         shares * slices, {{"source", builder.port("input")}, {"counts", counts}});
}

}  // namespace

void plan_narrow_counting(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                          TileOnly /*settings*/) {
  const std::uint32_t bins = 1U << bits_of(problem.key_type);
  const Slice counts =
      builder.add_buffer("key counts", BufferRole::persistent,
                         std::uint64_t{4} * (header_words + 2 * (group_bins + bins)));
  Constants constants = comparison_constants(problem);
  constants["HEADER_WORDS"] = header_words;
  add_key_count(builder, problem, shape, constants, counts);
  builder.require_shared_memory(shape.library_shared_bytes() + 4 * (group_bins + 4));
  builder.dispatch_fixed("fill", shape.kernel("sort/counting/narrow/fill.comp", constants),
                         ceil_div(builder.capacity(), shape.tile()) + bins / group_bins,
                         {{"counts", counts}, {"keys_out", builder.port("output")}});
}

}  // namespace gpuprim
