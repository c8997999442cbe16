#include "primitives/common/bin_count.hpp"

#include <bit>

namespace gpuprim {
namespace {

/// The bits of a tally that count the workgroups, or 0 if the bins are to be cleared instead.
std::uint32_t arrival_bits(std::uint64_t items, std::uint32_t groups) {
  const std::uint32_t bits = std::bit_width(groups);
  return bits + std::bit_width(items) <= 32 ? bits : 0;
}

}  // namespace

void add_bin_count(PlanBuilder& builder, const Shape& shape, BinCount count) {
  builder.require_shared_memory(shape.library_shared_bytes() + 4);
  const std::uint32_t most_bins =
      (builder.device().limits.shared_bytes - shape.library_shared_bytes()) / 4;
  const std::uint32_t slices = count.shares_bins ? ceil_div(count.buckets, most_bins) : 1;
  const std::uint32_t shares =
      strided_extent(builder.capacity(), shape.tile(), count.groups / slices).max_groups;
  // Each workgroup adds to every tally, even where it has counted nothing, so they must be few.
  const bool suits_tallies = count.shares_bins && count.buckets <= shape.workgroup;
  std::uint32_t bits = suits_tallies ? arrival_bits(builder.capacity(), shares) : 0;
  const bool has_long_tallies = suits_tallies && bits == 0 && builder.device().limits.atomics64;
  if (has_long_tallies) bits = 32;
  count.constants.insert({{"BUCKETS", count.buckets},
                          {"SLICES", slices},
                          {"SHARED_BINS", count.shares_bins},
                          {"ARRIVAL_BITS", bits}});
  count.arguments.insert(count.arguments.end(),
                         {{"source", builder.port("input")}, {"bins", count.bins}});
  if (bits == 0) {
    builder.clear(count.bins, 4 * count.buckets);
  } else {
    count.arguments.emplace_back(
        "tallies", builder.add_buffer("tallies", BufferRole::persistent,
                                      (has_long_tallies ? 8ULL : 4ULL) * count.buckets));
  }
  builder.dispatch_fixed("count", shape.kernel("histogram/count.comp", count.constants),
                         shares * slices, count.arguments);
}

}  // namespace gpuprim
