#include "fixtures.hpp"
#include "report/grid.hpp"

namespace gpuprim::test {

TEST_CASE("a narrow table drops its dispensable columns, and then breaks its cells") {
  const TextGrid grid{
      .columns = {{"case"}, {"median", true, "of one run"}, {"rate", true, "items each second", 1}},
      .rows = {{"radix-sort/n=1000000/type=f32/values=u32", "12.5", "80.0"}}};
  CHECK(aligned(grid).find("items each second") != std::string::npos);
  // A long id is broken over two lines before any column is given up for it.
  CHECK(aligned(grid, 50).find("80.0") != std::string::npos);
  for (const std::size_t width : {30, 40}) {
    const std::string text = aligned(grid, width);
    CHECK(text.find("80.0") == std::string::npos);
    for (const char* kept : {"12.5", "radix-sort/", "values=u32", "of one run"})
      CHECK(text.find(kept) != std::string::npos);
    for (const std::string& line : split(text, '\n')) CHECK(line.size() <= width);
  }
}

}  // namespace gpuprim::test
