#include "primitives/common/merge_sort.hpp"

#include "base/errors.hpp"

namespace gpuprim {
namespace {

constexpr std::uint32_t most_items = 32;

}  // namespace

std::string sorting_network(std::uint32_t size) {
  std::string text;
  for (std::uint32_t run = 1; run < size; run *= 2) {
    for (std::uint32_t gap = run; gap >= 1; gap /= 2) {
      for (std::uint32_t low = gap % run; low + gap < size; ++low) {
        const bool is_lower = (low - gap % run) / gap % 2 == 0;
        if (is_lower && low / (2 * run) == (low + gap) / (2 * run))
          text += fmt::format("ORDER({}, {})", low, low + gap);
      }
    }
  }
  return text.empty() ? ";" : text;
}

std::string bitonic_network(std::uint32_t size) {
  std::string text = ";";
  for (std::uint32_t gap = size / 2; gap >= 1; gap /= 2) {
    for (std::uint32_t low = 0; low < size; ++low) {
      if ((low & gap) == 0) text += fmt::format("ORDER({}, {})", low, low + gap);
    }
  }
  return text;
}

Kernel merge_sort_kernel(const PlanBuilder& builder, const Shape& shape, const std::string& path,
                         const Constants& constants, std::uint64_t more_shared_bytes) {
  if (shape.items > most_items)
    throw Unsupported("a merge sort takes at most {} items for each thread", most_items);
  const std::uint64_t slots = std::uint64_t{shape.workgroup} * (shape.items | 1);
  builder.require_shared_memory(slots * 4 * (constants.at("ELEMENT_WORDS") + 1) +
                                shape.library_shared_bytes() + more_shared_bytes);
  Kernel kernel = shape.kernel(path, constants);
  kernel.macros["SORTING_NETWORK"] = sorting_network(shape.items);
  return kernel;
}

}  // namespace gpuprim
