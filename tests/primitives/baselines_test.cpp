#include "primitives/sort/baselines.hpp"

#include "fixtures.hpp"
#include "planner/planner.hpp"
#include "planner/workload.hpp"

namespace gpuprim::test {
namespace {

/// `needs` stands in for CUB's own answer to each dry run.
std::vector<Plan> cub_plans(const std::string& primitive, Params flags, LibraryNeeds needs = {}) {
  flags.insert({{"backend", "cub"}, {"n", "100000"}});
  const Case subject = case_of(primitive, flags);
  const Workload workload(subject, make_items(subject, Turn::first));
  return subject.source->plans(
      subject, {.device = modest_gpu(),
                .inputs = [&]() -> const Arrays& { return workload.last_stage_inputs(); },
                .dry_run = [&](const LibraryFunction&, bool) { return needs; }});
}

std::string cub_ways(const std::string& primitive, const Params& flags) {
  Names names;
  for (const Plan& plan : cub_plans(primitive, flags)) names.push_back(plan.params.at("algorithm"));
  return join(names, " ");
}

}  // namespace

TEST_CASE("CUB sorts only on the bits that the keys use") {
  const auto first_way = [](const Params& flags) {
    return split(cub_ways("radix-sort", flags), ' ')[0];
  };
  CHECK(first_way({{"type", "u64"}, {"distribution", "tile-depth"}}) == "cub[0:45]");
  CHECK(first_way({{"distribution", "permutation"}}) == "cub[0:17]");
  CHECK(first_way({{"distribution", "morton"}}) == "cub[0:30]");
  CHECK(first_way({{"distribution", "narrow"}, {"bits", "4:20"}}) == "cub[4:16]");
  CHECK(first_way({{"distribution", "constant"}}) == "cub");
  CHECK(first_way({}) == "cub");
  const BitRange used = bits_in_use(Array::of(ElementType::u64, {0xF0'1200, 0xF0'3400}), {0, 64});
  CHECK(std::pair(used.low, used.high) == std::pair(9U, 14U));
}

TEST_CASE("CUB is timed in every way that it has") {
  CHECK(cub_ways("radix-sort", {}) == "cub cub-double-buffer cub-merge");
  CHECK(cub_ways("radix-sort", {{"bits", "3:3"}}) == "cub[3:3]");
  CHECK(cub_ways("argsort", {{"type", "f32"}}) ==
        "cub cub-double-buffer cub[0:28] cub-double-buffer[0:28] cub-merge");
  CHECK(cub_ways("radix-sort", {{"row", "1000"}}) ==
        "cub cub-radix cub-radix-double-buffer cub-packed[0:39] cub-packed-double-buffer[0:39] "
        "cub-packed-merge");
  CHECK(cub_ways("top-k", {}) == "cub cub-sort cub-sort-double-buffer cub-sort-merge");
  CHECK(cub_ways("scan", {}) == "cub cub-in-place");
  CHECK(cub_ways("reduce", {}) == "cub cub-atomic");
  CHECK(cub_ways("reduce", {{"op", "max"}}) == "cub");
}

TEST_CASE("a CUB that lacks the primitive's own call is not compared in other ways") {
  check_refused<Unsupported>([] { cub_plans("top-k", {}, {.obstacle = "too old"}); }, "too old");
}

TEST_CASE("a call that ends in its input starts in the output, with its prepared indices") {
  const Plan plan = cub_plans("argsort", {}, {.ends_in_input = true}).back();
  CHECK(plan.buffers[*plan.find("sorted keys")].starts_as == "input");
  CHECK(plan.buffers[*plan.find("output")].is_prepared);
}

}  // namespace gpuprim::test
