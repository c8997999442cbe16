#include "base/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace gpuprim {

std::uint32_t core_count() { return tbb::this_task_arena::max_concurrency(); }

void with_cores(std::uint32_t cores, const std::function<void()>& work) {
  if (cores >= core_count()) return work();
  tbb::task_arena(static_cast<int>(cores)).execute(work);
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, work);
}

void for_each_block(std::size_t items, const std::function<void(Block)>& work) {
  for_each_index(block_count(items), [&](std::size_t index) {
    work({index, index * block_items, std::min(items, (index + 1) * block_items)});
  });
}

}  // namespace gpuprim
