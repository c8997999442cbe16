#include <random>
#include <set>

#include "data/item_value.hpp"
#include "data/npy.hpp"
#include "fixtures.hpp"
#include "fuzz/readers.hpp"
#include "planner/planner.hpp"

namespace gpuprim::test {
namespace {

/// Only the engine is the same in every standard library, so no distribution is used.
class Dice {
 public:
  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937_64 engine_{2026};
};

std::string damaged(std::string bytes, Dice& dice) {
  const Names words{"0", "9", "-1", "1e99", "2^32", "\"", "[", "{}", ",", "..", "null", "\xFF", ""};
  for (std::uint64_t edits = 1 + dice.below(3); edits > 0; --edits) {
    const std::size_t at = dice.below(bytes.size() + 1);
    const std::string piece = bytes.substr(dice.below(bytes.size() + 1), dice.below(9));
    bytes.replace(at, dice.below(3), dice.below(2) == 0 ? piece : dice.pick(words));
  }
  return bytes;
}

std::string in_any_case(std::string text, Dice& dice) {
  for (char& letter : text) {
    if (dice.below(2) == 0) letter = upper_case({&letter, 1})[0];
  }
  return text;
}

}  // namespace

TEST_CASE("damaged input is read by the rules or refused with a message") {
  for (const Reader& reader : all_readers()) {
    CAPTURE(reader.name);
    for (const std::string& sample : reader.samples) CHECK_NOTHROW(reader.read(sample));
    Dice dice;
    std::set<bool> outcomes;
    for (int round = 0; round < 500; ++round) {
      const std::string bytes = damaged(dice.pick(reader.samples), dice);
      CAPTURE(bytes);
      CHECK_NOTHROW(outcomes.insert(reader.accepts(bytes)));
    }
    CHECK(outcomes.size() == 2);
  }
}

TEST_CASE("every spelling of a size gives that size") {
  Dice dice;
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t size = dice.below(1ULL << (1 + dice.below(32)));
    for (const std::string& text : {fmt::format("{}", size), fmt::format(" {}.0 ", size),
                                    fmt::format("{:.9e}", static_cast<double>(size)),
                                    fmt::format("{}_{:03}", size / 1000, size % 1000),
                                    fmt::format("{}.{:06}M", size / 1000000, size % 1000000),
                                    fmt::format("{}Ki + {}", size / 1024, size % 1024),
                                    fmt::format("{}*2^16+{}", size >> 16, size & 0xFFFF)}) {
      CAPTURE(text);
      CHECK(parse_axis_list(*find_axis("n"), in_any_case(text, dice)) ==
            Names{std::to_string(size)});
    }
  }
}

TEST_CASE("an experiment means the same however it is saved") {
  Dice dice;
  for (int round = 0; round < 100; ++round) {
    const std::string primitive = dice.pick<std::string>({"scan", "radix-sort", "run-length"});
    const std::string type = dice.pick(names_from(element_type_names));
    const std::string n = std::to_string(dice.below(1 << 30));
    const auto gap = [&] {
      return dice.pick<std::string>({"", "\r\n", "\t", "// c\n", "/* c */"});
    };
    const auto name = [&](const std::string& text) {
      const std::string spelt = dice.below(2) == 0 ? text : replaced(text, "-", "_");
      return fmt::format("{}\"{}\"{}", gap(), in_any_case(spelt, dice), gap());
    };
    const std::string text = fmt::format(
        "{}{{{}:{{{}:{}}},{}:[{{{}:{},{}:{}}}]}}{}", dice.pick<std::string>({"", "\uFEFF"}),
        name("defaults"), name("type"), name(type), name("experiments"), name("primitive"),
        name(primitive), name("n"), dice.pick<std::string>({n, name(n), "[" + n + "]"}), gap());
    CAPTURE(text);
    const std::vector<Case> cases = expand(read_experiment_file(TemporaryFile(text).path()));
    REQUIRE(cases.size() == 1);
    CHECK(case_id(cases[0]) == case_id(case_of(primitive, {{"n", n}, {"type", type}})));
  }
}

TEST_CASE("a .npy file of any layout gives its items in C order") {
  Dice dice;
  for (int round = 0; round < 200; ++round) {
    const std::size_t rows = dice.below(5);
    const std::size_t columns = 1 + dice.below(5);
    const std::size_t width = 1U << dice.below(4);
    const bool big_endian = dice.below(2) == 0;
    const bool fortran = dice.below(2) == 0;
    std::vector<std::int64_t> items(rows * columns);
    std::string data(items.size() * width, '\0');
    for (std::size_t index = 0; index < items.size(); ++index) {
      items[index] = static_cast<std::int64_t>(dice.below(~0ULL)) >> (64 - 8 * width);
      const std::size_t place = fortran ? index % columns * rows + index / columns : index;
      for (std::size_t byte = 0; byte < width; ++byte) {
        data[place * width + (big_endian ? width - 1 - byte : byte)] =
            static_cast<char>(items[index] >> 8 * byte);
      }
    }
    std::vector<std::uint64_t> shape;
    const Array read = widened(parse_npy(
        npy_file(fmt::format("{}i{}", big_endian ? '>' : '<', width), fortran ? "True" : "False",
                 fmt::format("({}, {})", rows, columns), data),
        shape));
    CHECK((width == 8 ? std::ranges::equal(read.items<std::int64_t>(), items)
                      : std::ranges::equal(read.items<std::int32_t>(), items)));
  }
}

TEST_CASE("a manifest's loops and sizes come out as written") {
  Dice dice;
  for (int round = 0; round < 50; ++round) {
    const std::uint64_t n = 1 + dice.below(60000);
    const std::uint64_t tile = 1 + dice.below(999);
    const std::uint64_t turns = dice.below(6);
    const TemporaryFile file(fmt::format(
        R"json({{"primitive": "copy", "params": {{"tile": {}}}, "buffers": {{"tmp": "4 * n"}},
        "passes": [{{"repeat": {}, "index": "i", "swap": [["tmp", "output"]], "passes": [
        {{"shader": "a", "groups": "ceil(n / tile)", "bindings": ["tmp"], "push": ["i"]}}]}}]}})json",
        tile, turns));
    const Plan plan = plan_case(
        case_of("copy", {{"n", std::to_string(n)}, {"kernel", file.path()}}), {modest_gpu()});
    REQUIRE(plan.steps.size() == turns);
    for (std::uint32_t turn = 0; turn < turns; ++turn) {
      const Step& step = plan.steps[turn];
      CHECK(std::get<Grid>(step.groups)[0] == (n + tile - 1) / tile);
      CHECK(std::get<std::uint32_t>(step.arguments.at(0)) == turn);
      CHECK(step.bindings.at(0).slice.buffer == plan.find(turn % 2 == 0 ? "tmp" : "output"));
    }
  }
}

}  // namespace gpuprim::test
