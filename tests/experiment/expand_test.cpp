#include "experiment/selection.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

Names sizes(const std::string& list) { return parse_axis_list(*find_axis("n"), list); }

Names ids_of(const std::string& primitives, const Params& flags) {
  Names ids;
  for (const Case& subject : cases_of(primitives, flags)) ids.push_back(case_id(subject));
  return ids;
}

}  // namespace

TEST_CASE("sizes in every spelling") {
  CHECK(
      sizes("1e8,2^20+1,100M,64Ki,1_000_000,0,1.1m,2^32-1") ==
      Names{"100000000", "1048577", "100000000", "65536", "1000000", "0", "1100000", "4294967295"});
  CHECK(sizes("2^10..2^15:x4") == Names{"1024", "4096", "16384"});
  CHECK(sizes("0..4:+2") == Names{"0", "2", "4"});
  CHECK(sizes("64,128,256") == Names{"64", "128", "256"});
}

TEST_CASE("bad sizes are refused") {
  for (const char* grouped : {"1,000,000", "16,777,216", "1,024"}) {
    check_refused([&] { sizes(grouped); }, "commas separate a list");
  }
  check_refused([] { sizes("2^32"); }, "outside 0 to 4294967295");
  check_refused([] { sizes("-1"); }, "outside");
  check_refused([] { sizes("1.5"); }, "not a whole number");
  check_refused([] { sizes("n=5"); }, "not a number");
  check_refused([] { sizes("0/0"); }, "not a whole number");
  check_refused([] { sizes("0..8"); }, "cannot multiply from 0");
  check_refused([] { sizes("1..1e9:+1"); }, "limit of 100000");
}

TEST_CASE("an id has n, then what is not at its default, alphabetically") {
  CHECK(ids_of("scan", {}) == Names{"scan/n=16777216"});
  CHECK(ids_of("SCAN", {{"n", "1Ki"}, {"type", "F32,u32"}, {"subgroup", "8"}, {"seed", "1"}}) ==
        Names{"scan/n=1024/subgroup=8/type=f32", "scan/n=1024/subgroup=8"});
  CHECK(ids_of("scan", {{"n", "1"}, {"subgroup", "all"}}).size() == 7);
}

TEST_CASE("an axis applies to the primitives that have it") {
  CHECK(ids_of("scan,reduce",
               {{"n", "1"}, {"mode", "inclusive"}, {"algorithm", "lookback,single_pass"}}) ==
        Names{"scan/n=1/algorithm=lookback/mode=inclusive", "reduce/n=1/algorithm=single-pass"});
  CHECK(ids_of("scan", {{"n", "1"}, {"backend", "cub"}, {"items", "4,8"}}) ==
        Names{"scan/n=1/backend=cub"});
  check_refused([] { ids_of("reduce", {{"mode", "inclusive"}}); }, "--mode: not an axis of reduce");
  check_refused([] { ids_of("scan", {{"op", "argmin"}}); }, "choose from sum, min, max");
  check_refused([] { ids_of("scan", {{"tickit", "1"}}); }, "nearest: ticket");
  check_refused([] { ids_of("scan", {{"ticket", "2"}}); }, "outside 0 to 1");
  check_refused([] { ids_of("scan", {{"n", "1..1000:+1"}, {"seed", "1..101:+1"}}); },
                "limit of 100000");
}

TEST_CASE("a threshold is read in the items' type") {
  const auto below = [](const char* type, const char* text) {
    return case_of("compact", {{"type", type}, {"below", text}}).values.at("below");
  };
  CHECK(below("u64", "2^63") == "9223372036854775808");
  CHECK(below("u64", "9223372036854775809") == "9223372036854775809");
  CHECK(below("i32", "-2^10") == "-1024");
  CHECK(below("i32", "-1_000") == "-1000");
  CHECK(below("f32", "2^-1") == "0.5");
  CHECK(below("f64", "-0") == "-0.0");
  check_refused([&] { below("u64", "2^63-1"); }, "too large to compute exactly");
  check_refused([&] { below("u32", "1/2"); }, "below, as u32: '0.5' is not a whole number");
}

TEST_CASE("shards split the groups and lose none") {
  const auto cases = cases_of("scan,reduce", {{"n", "1..5:+1"}, {"items", "4,8"}});
  std::size_t total = 0;
  for (std::size_t index = 1; index <= 3; ++index) {
    const auto groups = select_groups(cases, {.shard = {index, 3}});
    for (const Group& group : groups) CHECK(group.size() == 2);
    total += case_count(groups);
  }
  CHECK(total == cases.size());
  CHECK(case_count(select_groups(cases, {.filters = {"scan/*"}, .excludes = {"*items=4"}})) == 5);
}

}  // namespace gpuprim::test
