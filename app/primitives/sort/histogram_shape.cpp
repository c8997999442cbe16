#include "primitives/sort/histogram_shape.hpp"

#include <bit>
#include <optional>

namespace gpuprim {
namespace {

constexpr std::uint64_t least_groups = 128;

/// Each workgroup adds all its bins to the global histogram with atomics. A small sort therefore
/// gets few workgroups, and a tile size that gives each of them about two tiles.
HistogramShape with_single_bins(const SortSteps& sort) {
  constexpr std::uint64_t most_groups = 528;
  constexpr std::uint64_t items_per_group = 16384;
  constexpr std::uint32_t most_bytes_per_thread = 64;
  const std::uint64_t rows = sort.builder().row_count();
  const std::uint64_t items = sort.builder().capacity() * rows;
  Shape shape = sort.shape();
  const std::uint64_t vectors = ceil_div(items, std::uint64_t{4} * shape.workgroup);
  shape.items =
      std::clamp<std::uint64_t>(4 * ceil_div(vectors, 2 * least_groups), 4,
                                most_bytes_per_thread / bytes_of(widened(sort.problem().key_type)));
  const std::uint32_t groups =
      ceil_div(std::clamp(items / items_per_group, least_groups, most_groups), rows);
  return {shape, groups};
}

/// A large sort of several passes is limited by its atomics in shared memory, so it gets copies of
/// the bins. Those leave room for one workgroup on each multiprocessor, which must then be large.
std::optional<HistogramShape> with_copied_bins(const SortSteps& sort) {
  constexpr std::uint64_t least_items = 1 << 20;
  constexpr std::uint64_t least_items_for_two_loads = 1 << 23;
  constexpr std::uint32_t workgroup = 1024;
  constexpr std::uint32_t banks = 32;
  const Device& device = sort.builder().device();
  const std::uint64_t items = sort.builder().capacity();
  if (items < least_items || sort.builder().has_rows() || sort.passes() == 1 ||
      device.limits.max_workgroup < workgroup)
    return std::nullopt;
  const std::uint32_t in_load = is_narrow(sort.problem().key_type) ? 8 : 4;
  const Shape shape =
      fit_shape(device, workgroup, items < least_items_for_two_loads ? in_load : 2 * in_load,
                sort.shape().subgroup);
  if (shape.emulated) return std::nullopt;
  const std::uint32_t columns = std::min(
      banks, (device.limits.shared_bytes - shape.library_shared_bytes()) / (4 * sort.radix()));
  const std::uint32_t copies = std::bit_floor(columns / sort.passes());
  if (copies < 2) return std::nullopt;
  const std::uint32_t groups = device.multiprocessors != 0 ? device.multiprocessors : least_groups;
  return HistogramShape{shape, groups, copies};
}

}  // namespace

HistogramShape histogram_shape(const SortSteps& sort) {
  return with_copied_bins(sort).value_or(with_single_bins(sort));
}

}  // namespace gpuprim
