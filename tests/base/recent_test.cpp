#include "base/recent.hpp"

#include <doctest/doctest.h>

#include <string>

namespace gpuprim::test {

TEST_CASE("the value unused for longest is dropped, and freed once nothing holds it") {
  Recent<int, std::string> recent(2);
  recent.keep(1, "one");
  auto held = recent.keep(2, "two");
  const std::weak_ptr<const std::string> watched = held;
  recent.use(1);
  recent.keep(3, "three");

  CHECK_FALSE(recent.use(2));
  CHECK(*recent.use(1) == "one");
  CHECK(*recent.use(3) == "three");
  CHECK(*held == "two");
  held.reset();
  CHECK(watched.expired());
}

}  // namespace gpuprim::test
