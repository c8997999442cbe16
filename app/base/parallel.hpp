#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace gpuprim {

struct Block {
  std::size_t index;
  std::size_t begin;
  std::size_t end;
};

/// Blocks have one size on every machine, so that no result depends on the number of cores.
inline constexpr std::size_t block_items = 1 << 16;

constexpr std::size_t block_count(std::size_t items) {
  return (items + block_items - 1) / block_items;
}

/// The cores that this process may run on, or fewer inside `with_cores`.
std::uint32_t core_count();

/// Runs `work`, in which "all cores" means `cores` of them.
void with_cores(std::uint32_t cores, const std::function<void()>& work);

/// Runs `work` on each of [0, count), on all cores.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// Runs `work` on every block of [0, items), on all cores.
void for_each_block(std::size_t items, const std::function<void(Block)>& work);

}  // namespace gpuprim
