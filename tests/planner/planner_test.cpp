#include "plans.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim::test {
namespace {

Params params_with_profile(const std::string& choice, const Params& flags, const Device& device) {
  const TemporaryFile profile(R"({"format": 1, "choices": [)" + choice + "]}");
  return plan_case(case_of("radix-sort", flags), {device, choices_for(device, profile.path())})
      .params;
}

bool needs_count(const Choice& choice) {
  return choice.has_count.value_or(false) || std::ranges::any_of(choice.use, [](const auto& each) {
           return each.first == "count_limit";
         });
}

Case largest_case_of(const Choice& choice) {
  const std::string& primitive = choice.primitives.front();
  Params flags{{"n", std::to_string(choice.max_n.value_or(200'000'000))}};
  for (const auto& [axis, values] : choice.when) flags[axis] = values.front();
  for (const auto& limits : {choice.at_least, choice.at_most}) {
    for (const char* axis : {"row", "k", "buckets"}) {
      if (limits.contains(axis)) flags[axis] = std::to_string(limits.at(axis));
    }
  }
  if (needs_count(choice)) flags["count"] = "1000";
  const Algorithm& algorithm = find_primitive(primitive).algorithm(choice.algorithm);
  if (!algorithm.serves(case_of(primitive, flags))) {
    flags.insert(has(algorithm.layouts, "segments") ? Params::value_type{"segments", "skewed"}
                                                    : Params::value_type{"row", "65536"});
  }
  return case_of(primitive, flags);
}

}  // namespace

TEST_CASE("auto takes each of Hopper's choices at the largest size that it serves") {
  for (const char* queue : {"compute", "graphics"}) {
    Device unknown = h100(queue);
    unknown.architecture.clear();
    const std::vector<Choice> all_choices = choices_for(h100(queue));
    std::vector<Choice> choices = all_choices;
    choices.resize(choices.size() - choices_for(unknown).size());
    REQUIRE(choices.size() > 40);
    std::size_t taken = 0;
    for (const Choice& choice : choices) {
      const Case subject = largest_case_of(choice);
      const Names serving = subject.primitive->algorithm_names(subject);
      const auto applies = [&](const Choice& each) {
        return each.applies_to(subject) && has(serving, each.algorithm) &&
               (subject.has("count") || !needs_count(each));
      };
      if (std::to_address(std::ranges::find_if(choices, applies)) != &choice) continue;
      INFO(case_id(subject));
      const Params params = plan_case(subject, {h100(queue), all_choices}).params;
      CHECK(params.at("algorithm") == choice.algorithm);
      for (const auto& [name, values] : choice.use) {
        // A scan's longest row needs the last workgroup listed, and only a count can be small.
        if (name == "workgroup" && choice.algorithm == "rows" &&
            subject.primitive->name == "scan") {
          CHECK(params.at(name) == std::to_string(values.back()));
        } else if ((name == "workgroup" || name == "ways") &&
                   choice.algorithm.starts_with("interpolation")) {
          CHECK(std::stoul(params.at(name)) <= values.front());
        } else if (name != "items" && (name != "small_limit" || subject.has("count"))) {
          CHECK(params.at(name) == std::to_string(values.front()));
        }
      }
      ++taken;
    }
    CHECK(taken > 48);
  }
}

TEST_CASE("only an architecture that is known to start workgroups in order goes without tickets") {
  for (const char* primitive : {"scan", "radix-sort", "bucket-sort", "argsort", "compact"}) {
    for (const char* n : {"1e5", "5e5", "1e8"}) {
      Device unknown = h100();
      unknown.architecture.clear();
      CHECK(plan_of(primitive, {{"n", n}}, h100()).params.at("ticket") == "0");
      CHECK(plan_of(primitive, {{"n", n}}, unknown).params.at("ticket") == "1");
    }
  }
}

TEST_CASE("every parameter has a default, without which a user's setting would be ignored") {
  const std::vector<Choice> choices = choices_for(Device());
  for (const Primitive& primitive : all_primitives()) {
    for (const Algorithm& algorithm : primitive.algorithms) {
      for (const Parameter& parameter : algorithm.parameters) {
        INFO(primitive.name, " ", algorithm.name, " ", parameter.name);
        CHECK(std::ranges::any_of(choices, [&](const Choice& choice) {
          return has(choice.primitives, primitive.name) && choice.algorithm == algorithm.name &&
                 std::ranges::any_of(choice.use,
                                     [&](const auto& use) { return use.first == parameter.name; });
        }));
      }
    }
  }
}

TEST_CASE("a profile's way of staging lapses where the user sets the tile or the stores") {
  const auto params = [](Params flags) {
    flags.insert({{"n", "2e7"}, {"values", "u32"}});
    return plan_of("radix-sort", flags, h100()).params;
  };
  CHECK(params({}).at("rounds") == "2");
  CHECK(params({{"items", "42"}}).at("rounds") == "0");
  CHECK(params({{"aligned_runs", "1"}}).at("aligned_runs") == "1");
  CHECK(params({{"items", "30"}, {"rounds", "3"}}).at("rounds") == "3");
  CHECK(params({{"values", "none"}, {"rounds", "3"}}).at("rounds") == "0");
}

TEST_CASE("auto takes the sample sort only where it wins, and with a tile of its own") {
  const auto params = [](Params flags) {
    flags.insert({{"n", "5e6"}, {"values", "u32"}});
    return plan_of("radix-sort", flags, h100()).params;
  };
  CHECK(params({}).at("algorithm") == "sample-sort");
  CHECK(params({}).at("items") == "11");
  CHECK(params({{"n", "1e6"}}).at("items") == "9");
  CHECK(params({{"bits", "0:24"}}).at("algorithm") == "sample-sort");
  for (const Params& flags : std::vector<Params>{{{"n", "1e5"}},
                                                 {{"n", "2e7"}},
                                                 {{"values", "none"}},
                                                 {{"bits", "8:24"}},
                                                 {{"items", "19"}},
                                                 {{"workgroup", "256"}}})
    CHECK(params(flags).at("algorithm") == "onesweep");
}

TEST_CASE("on the graphics queue, large tiles of keys alone or of buckets pass in rounds") {
  const auto params = [](const std::string& primitive, Params flags) {
    flags.insert({"n", "1e8"});
    return plan_of(primitive, flags, h100("graphics")).params;
  };
  CHECK(params("radix-sort", {}).at("late_stage") == "2");
  CHECK(params("radix-sort", {{"aligned_runs", "1"}}).at("late_stage") == "2");
  CHECK(params("bucket-sort", {}).at("rounds") == "4");
  const Params late = params("bucket-sort", {{"late_stage", "1"}});
  CHECK(late.at("late_stage") == "1");
  CHECK(late.at("rounds") == "0");
}

TEST_CASE("a bucket sort's late_stage selects counting on any device") {
  CHECK(plan_of("bucket-sort", {{"late_stage", "1"}}).params.at("algorithm") == "counting");
}

TEST_CASE("pairs that no buffer holds interleaved are kept apart, in a tuned tile") {
  for (const Params& params :
       {plan_of("radix-sort", {{"n", "6e8"}, {"values", "u32"}}, h100()).params,
        plan_of("argsort", {{"n", "6e8"}}, h100()).params}) {
    CHECK(params.at("rounds") == "0");
    CHECK(params.at("items") == "42");
  }
}

TEST_CASE("tiles are sized to fill whole waves") {
  const auto items_for = [](std::uint64_t n, const Params& more = {}) {
    Params flags = more;
    flags["n"] = std::to_string(n);
    return params_with_profile(R"({"primitive": "radix-sort", "resident": 2, "least_items": 5,
        "use": {"algorithm": "onesweep", "workgroup": 256, "items": 21}})",
                               flags, h100())
        .at("items");
  };
  constexpr std::uint64_t threads = 2 * 132 * 256;
  CHECK(items_for(1) == "5");
  CHECK(items_for(21 * threads) == "21");
  CHECK(items_for(21 * threads + 1) == "11");
  CHECK(items_for(50 * threads) == "17");
  CHECK(items_for(50 * threads, {{"items", "9"}}) == "9");
  Device smaller = h100();
  smaller.multiprocessors = 114;
  CHECK(plan_of("reduce", {{"n", "1e8"}}, smaller).params.at("shares") == "228");
  CHECK(plan_of("reduce", {{"n", "2e8"}}, smaller).params.at("groups") == "228");
}

TEST_CASE("an interpolation sort's tile fits a row, with more threads where the rows are few") {
  const auto tile = [](Params flags) {
    flags.emplace("row", "2142");
    const Params params = plan_of("argsort", flags, h100()).params;
    return params.at("algorithm") + " " + params.at("workgroup") + "x" + params.at("items");
  };
  CHECK(tile({{"n", "6e4"}}) == "interpolation 1024x3");
  CHECK(tile({{"n", "8e6"}}) == "interpolation 256x9");
  CHECK(tile({{"n", "8e6"}, {"workgroup", "512"}}) == "interpolation 512x5");
}

TEST_CASE("a choice of collect without shares gives each tile a workgroup") {
  const TemporaryFile profile(R"({"format": 1, "choices": [{"primitive": "reduce", "resident": 2,
      "use": {"algorithm": "collect", "workgroup": 256, "items": 21}}]})");
  const Case subject = case_of("reduce", {{"n", std::to_string(50 * 2 * 132 * 256)}});
  const Params params = plan_case(subject, {h100(), choices_for(h100(), profile.path())}).params;
  CHECK(params.at("items") == "17");
  CHECK(params.at("shares") == "0");
}

TEST_CASE("a reduction that sets groups runs single-pass, and shares may be set to 0") {
  CHECK(plan_of("reduce", {{"n", "1e8"}, {"groups", "8"}}, h100()).params.at("algorithm") ==
        "single-pass");
  CHECK(plan_of("reduce", {{"n", "1e8"}, {"shares", "0"}}, h100()).params.at("shares") == "0");
}

TEST_CASE("collect does not stride over many items on a CPU device") {
  Device device = modest_gpu();
  device.type = "cpu";
  const auto plan = [&](std::uint64_t n) {
    return plan_of("reduce", {{"n", std::to_string(n)}, {"algorithm", "collect"}, {"shares", "8"}},
                   device);
  };
  const std::uint64_t most = std::uint64_t{50'000} * device.subgroup.measured;
  CHECK(plan(most).params.at("shares") == "8");
  CHECK_THROWS_AS(plan(most + 1), Unsupported);
}

TEST_CASE("a choice can be for one queue, and for sizes that grow with the GPU") {
  const std::string choice = R"({"primitive": "radix-sort", "queue": "graphics",
      "max_n_per_multiprocessor": 10, "use": {"algorithm": "count-scan-scatter"}})";
  const auto algorithm = [&](const char* n, const char* queue) {
    return params_with_profile(choice, {{"n", n}}, h100(queue)).at("algorithm");
  };
  CHECK(algorithm("1320", "graphics") == "count-scan-scatter");
  CHECK(algorithm("1321", "graphics") == "rank");
  CHECK(algorithm("1320", "compute") == "rank");
}

TEST_CASE("a small count in a large capacity goes to the sample sort") {
  const Params large{{"n", "2e7"}, {"values", "u32"}};
  Params counted = large;
  counted["count"] = "1e6";
  CHECK(plan_of("radix-sort", counted, h100()).params.at("count_limit") == "3000000");
  CHECK(plan_of("radix-sort", large, h100()).params.at("algorithm") == "onesweep");
}

TEST_CASE("a reduction gives each segment a workgroup only where that repays its start") {
  const auto algorithm = [](const std::string& n, const std::string& segments) {
    return plan_of("reduce", {{"n", n}, {"segments", segments}}, h100()).params.at("algorithm");
  };
  CHECK(algorithm("1e5", "ragged:100") == "per-segment");
  CHECK(algorithm("1e7", "ragged:100") == "segmented-lookback");
  CHECK(algorithm("1e7", "ragged:1000") == "per-segment");
}

TEST_CASE("a choice can be for cases with a count, or for those without") {
  const std::string choices =
      R"({"primitive": "radix-sort", "count": false, "use": {"algorithm": "count-scan-scatter"}},
    {"primitive": "radix-sort", "count": true, "use": {"algorithm": "rank"}})";
  CHECK(params_with_profile(choices, {{"n", "100"}}, modest_gpu()).at("algorithm") ==
        "count-scan-scatter");
  CHECK(
      params_with_profile(choices, {{"n", "100"}, {"count", "5"}}, modest_gpu()).at("algorithm") ==
      "rank");
}

TEST_CASE("a misspelt condition is refused") {
  const Params causes{{R"("when": {"type": "u23"})", "u23"},
                      {R"("when": {"tpye": "u32"})", "tpye"},
                      {R"("when": {"values": ["u32", "non"]})", "non"},
                      {R"("when": {"op": "sum"})", "not an axis of radix-sort"},
                      {R"("queue": "grahpics")", "grahpics"}};
  for (const auto& entry : causes) {
    const std::string choice =
        R"({"primitive": "radix-sort", "use": {"algorithm": "onesweep"}, )" + entry.first + "}";
    check_refused([&] { params_with_profile(choice, {}, h100()); }, entry.second);
  }
}

TEST_CASE("on the H100, more buckets than counting takes get the radix sort's tuned tile") {
  const Params buckets = plan_of("bucket-sort", {{"n", "2e7"}, {"buckets", "4097"}}, h100()).params;
  const Params radix = plan_of("radix-sort", {{"n", "2e7"}, {"values", "u32"}}, h100()).params;
  for (const char* name : {"algorithm", "workgroup", "items", "ticket"})
    CHECK(buckets.at(name) == radix.at(name));
}

TEST_CASE("a size that no buffer holds is skipped with the limit named") {
  for (const std::string& primitive : primitive_names()) {
    for (const char* n : {"2^30+1", "2^31", "2^32-1"}) {
      check_refused<Unsupported>([&] { plan_of(primitive, {{"n", n}}); },
                                 "limit of 4294959104 bytes");
    }
  }
}

TEST_CASE("the largest size plans without overflow") {
  const Plan plan = plan_of(
      "scan",
      {{"n", "1073000000"}, {"algorithm", "hierarchical"}, {"workgroup", "32"}, {"items", "1"}});
  CHECK(plan.steps.size() == 11);
  const auto [x, y, z] = std::get<Grid>(plan.steps.front().groups);
  CHECK(x <= 65535);
  CHECK(std::uint64_t{x} * y >= 1073000000 / 32);
  CHECK(std::uint64_t{x} * y < 1073000000 / 32 + y);
}

TEST_CASE("auto prefers an algorithm that has the parameters that were set") {
  CHECK(plan_of("bucket-sort", {{"values", "none"}}).params.at("algorithm") == "counting");
  const Plan ranked = plan_of("bucket-sort", {{"values", "none"}, {"atomic_ranks", "1"}});
  CHECK(ranked.params.at("algorithm") == "onesweep");
  CHECK(ranked.params.at("atomic_ranks") == "1");
  CHECK(plan_of("scan", {{"subgroup", "8"}, {"ticket", "1"}}).params.at("algorithm") ==
        "hierarchical");
}

TEST_CASE("a user's profile keeps its algorithm, whatever parameters were set") {
  const TemporaryFile profile(
      R"({"format": 1, "choices": [{"primitive": "scan", "use": {"algorithm": "hierarchical"}}]})");
  const Plan plan = plan_case(case_of("scan", {{"patience", "8"}}),
                              {modest_gpu(), choices_for(modest_gpu(), profile.path())});
  CHECK(plan.params.at("algorithm") == "hierarchical");
}

TEST_CASE("subgroups are native where the device can be trusted, and else emulated") {
  Device device = modest_gpu();
  CHECK(plan_of("scan", {}, device).params.at("algorithm") == "lookback");
  CHECK(plan_of("scan", {}, device).steps[0].kernel.pinned_subgroup == 32);
  CHECK(plan_of("scan", {{"subgroup", "8"}}, device).params.at("algorithm") == "hierarchical");
  CHECK(plan_of("scan", {{"workgroup", "48"}}, device).params.at("subgroup") == "16");
  check_refused<Unsupported>(
      [&] { plan_of("scan", {{"subgroup", "8"}, {"algorithm", "lookback"}}); }, "native subgroup");

  device.subgroup = {8, 8, 8, 8, {8}, 32};
  const Plan unpinned = plan_of("scan", {{"workgroup", "512"}}, device);
  CHECK(unpinned.params.at("subgroup_mode") == "native");
  CHECK(unpinned.steps[0].kernel.pinned_subgroup == 0);

  // Apple's can pin no size, and the reported one is still certain.
  device.subgroup = {32, 32, 4, 32, {}, 0};
  CHECK(plan_of("scan", {}, device).params.at("algorithm") == "lookback");
  CHECK(plan_of("scan", {}, device).steps[0].kernel.full_subgroup == 32);

  // A pinned size that measured right is trusted, even where the reported one did not.
  device.subgroup = {32, 16, 8, 32, {8, 16}, 64};
  CHECK(plan_of("scan", {}, device).steps[0].kernel.pinned_subgroup == 16);

  device.subgroup = {32, 16, 32, 32, {}, 32};
  CHECK(plan_of("scan", {}, device).params.at("subgroup_mode") == "emulated");
}

}  // namespace gpuprim::test
