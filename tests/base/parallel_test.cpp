#include "base/parallel.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace gpuprim::test {

TEST_CASE("work that is given one core stays on its caller's thread") {
  std::vector<std::thread::id> threads(1 << 20);
  with_cores(1, [&] {
    CHECK(core_count() == 1);
    for_each_index(threads.size(),
                   [&](std::size_t index) { threads[index] = std::this_thread::get_id(); });
  });
  CHECK(std::ranges::count(threads, std::this_thread::get_id()) == threads.size());
}

TEST_CASE("work is never given more cores than the process has") {
  const std::uint32_t all = core_count();
  std::uint32_t given = 0;
  with_cores(all + 1, [&] { given = core_count(); });
  CHECK(given == all);
}

}  // namespace gpuprim::test
