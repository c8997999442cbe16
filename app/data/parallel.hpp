#pragma once

#include <cstddef>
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

/// Runs `work` on each of [0, count), on all cores.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// Runs `work` on every block of [0, items), on all cores.
void for_each_block(std::size_t items, const std::function<void(Block)>& work);

}  // namespace gpuprim
