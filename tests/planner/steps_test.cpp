// The order of a Plan's steps, and the barriers between them.
#include "plans.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim::test {
namespace {

std::string order_of_steps(const Plan& plan) {
  std::string order;
  for (const Step& step : plan.steps) order += (step.overlaps_previous ? ", " : "; ") + step.name;
  return order;
}

/// The steps that a barrier which makes grids visible comes before.
Names steps_that_read_grids(const Plan& plan) {
  Names names;
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    if (!plan.steps[step].overlaps_previous && plan.reads_grids_from(step))
      names.push_back(plan.steps[step].name);
  }
  return names;
}

}  // namespace

TEST_CASE("the sample sort's stand-in runs between the same barriers, in the same scratch") {
  const Plan plan = plan_of("radix-sort", {{"n", "5e6"}, {"values", "u32"}}, h100());
  CHECK(order_of_steps(plan) ==
        "; sample; divide, histogram; scatter 0, group; scatter 1, batch; "
        "scatter 2, finish, sort tiles; scatter 3, merge");
  CHECK(steps_that_read_grids(plan) == Names{"scatter 0"});
  CHECK(plan.scratch_bytes() < 5'000'000 * 8 * 5 / 2);
}

TEST_CASE("a barrier makes the grids visible if any dispatch before the next one is indirect") {
  Plan plan;
  plan.steps = {{.groups = Grid{}},
                {.groups = Grid{}},
                {.groups = Slice{}, .overlaps_previous = true},
                {.groups = Grid{}}};
  CHECK_FALSE(plan.reads_grids_from(0));
  CHECK(plan.reads_grids_from(1));
  CHECK_FALSE(plan.reads_grids_from(3));
}

TEST_CASE("a large reduction on Hopper is one dispatch, even with a count") {
  const Plan plan = plan_of("reduce", {{"n", "1e8"}, {"count", "1e6"}}, h100());
  CHECK(plan.params.at("algorithm") == "collect");
  CHECK(plan.steps.size() == 1);
}

TEST_CASE("a count needs no planning kernel where few workgroups would be spare") {
  const auto steps = [](const std::string& n) {
    return plan_of("scan", {{"n", n}, {"count", "1000"}, {"groups", "0"}, {"small_limit", "0"}},
                   h100())
        .steps.size();
  };
  CHECK(steps("1e8") == 1);
  CHECK(steps("1e9") == 2);
}

TEST_CASE("a small count in a large capacity has kernels of its own, beside the others") {
  const auto steps = [](const std::string& primitive, const Params& flags) {
    return order_of_steps(plan_of(primitive, flags, h100()));
  };
  CHECK(steps("compact", {{"n", "1e8"}}) == "; select");
  CHECK(steps("compact", {{"n", "1e8"}, {"count", "1e6"}}) == "; small select, select");
  CHECK(steps("compact+scan", {{"n", "2e7"}}) == "; compact.select; scan.small scan, scan.scan");
  CHECK(steps("bucket-sort", {{"n", "1e8"}, {"count", "1e6"}}) ==
        "; small histogram, histogram; scatter 0, small scatter 0");
  CHECK(steps("histogram", {{"n", "1e8"}, {"count", "1e6"}}) == "; count");
}

TEST_CASE("the kernel for a small count has the tile of its size with no count") {
  for (const char* primitive : {"compact", "run-length"}) {
    const Plan plan = plan_of(primitive, {{"n", "1e8"}, {"count", "1e6"}}, h100());
    const Plan alone = plan_of(primitive, {{"n", plan.params.at("small_limit")}}, h100());
    for (const char* macro : {"WORKGROUP", "ITEMS"})
      CHECK(plan.steps.front().kernel.macros.at(macro) ==
            alone.steps.front().kernel.macros.at(macro));
  }
}

TEST_CASE("a sort of segments has as many barriers at any large size") {
  for (const char* n : {"3e6", "3e8"}) {
    CHECK(order_of_steps(plan_of("argsort", {{"n", n}, {"segments", "ragged:1000"}}, h100())) ==
          "; clear; sort; histogram; scatter 0; scatter 1; scatter 2; scatter 3");
    CHECK(order_of_steps(plan_of("argsort", {{"n", n}, {"segments", "ragged:300"}}, h100())) ==
          "; clear; sort tiles; histogram, merge 0; scatter 0, merge 1; scatter 1, merge 2; "
          "scatter 2, merge 3; scatter 3");
  }
}

TEST_CASE("a Plan does not depend on the count") {
  for (const std::string& primitive : primitive_names()) {
    const Plan few = plan_of(primitive, {{"n", "1e6"}, {"count", "1"}});
    const Plan many = plan_of(primitive, {{"n", "1e6"}, {"count", "999999"}});
    REQUIRE(few.steps.size() == many.steps.size());
    CHECK(few.scratch_bytes() == many.scratch_bytes());
    for (std::size_t i = 0; i < few.steps.size(); ++i) {
      CHECK(few.steps[i].kernel == many.steps[i].kernel);
      CHECK(few.steps[i].groups == many.steps[i].groups);
      CHECK(few.steps[i].arguments == many.steps[i].arguments);
    }
  }
}

TEST_CASE("only a grid that is written after the last such barrier needs another") {
  const Plan plan = plan_of("radix-sort", {{"n", "1e8"}, {"values", "u32"}}, h100());
  CHECK(steps_that_read_grids(plan) == Names{"top scatter 0", "scatter 0"});
}

TEST_CASE("a small sample sort of 64-bit keys has no stand-in") {
  CHECK(order_of_steps(plan_of("argsort", {{"n", "1e6"}, {"type", "u64"}}, h100())) ==
        "; sample; divide; group; batch; finish, sort tiles; merge");
}

TEST_CASE("the histogram of a stand-in for 64-bit keys writes the grids, with no more barriers") {
  const Plan plan = plan_of("argsort", {{"n", "5e6"}, {"type", "u64"}}, h100());
  const std::size_t grids = plan.find("scatter grids").value();
  const auto reads_them = [&](const Step& step) {
    const auto* grid = std::get_if<Slice>(&step.groups);
    return grid != nullptr && grid->buffer == grids;
  };
  CHECK(std::ranges::count_if(plan.steps, reads_them) == 8);
  CHECK(steps_that_read_grids(plan) == Names{"scatter 0"});
}

TEST_CASE("a top-k of a whole input takes one dispatch, two or three by its size") {
  const auto steps = [](const std::string& n) {
    return order_of_steps(plan_of("top-k", {{"n", n}, {"k", "50"}}, h100()));
  };
  CHECK(steps("9000") == "; rank");
  CHECK(steps("1e6") == "; candidates; rank");
  CHECK(steps("1e7") == "; sample; candidates; rank");
}

TEST_CASE("interpolation reports the ways that it merges") {
  const Params flags{{"n", "25000"}, {"algorithm", "interpolation"}, {"ways", "100"}};
  const Plan plan = plan_of("argsort", flags, h100());
  CHECK(order_of_steps(plan) == "; sort; merge 0");
  CHECK(plan.params.at("ways") == "5");
}

TEST_CASE("beside the kernels for a small count, only the first step of each stand-in is direct") {
  const Plan plan = plan_of("argsort", {{"n", "1e8"}, {"count", "1e6"}, {"type", "u64"}}, h100());
  Names direct;
  for (const Step& step : plan.steps) {
    if (std::holds_alternative<Grid>(step.groups) && !step.name.starts_with("small "))
      direct.push_back(step.name);
  }
  CHECK(direct == Names{"part sample", "histogram"});
}

TEST_CASE(
    "a small bucket sort counts its offsets beside its passes, and a large one searches for them") {
  const auto steps = [](const std::string& n) {
    return order_of_steps(plan_of("bucket-sort", {{"n", n}, {"buckets", "3000"}}, h100()));
  };
  CHECK(steps("1e6") == "; histogram, clear; scatter 0, count; scatter 1, starts");
  CHECK(steps("1e7") == "; histogram; scatter 0; scatter 1; offsets");
}

}  // namespace gpuprim::test
