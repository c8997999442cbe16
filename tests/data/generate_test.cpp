#include "data/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "data/input_file.hpp"
#include "data/order.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {

using enum ElementType;

TEST_CASE("uniform data is Philox4x32-10, by its published first block") {
  CHECK(generate({.type = u64, .size = 1, .seed = 0}).bits(0) == 0x6627e8d5e169c58dULL);
}

TEST_CASE("a seed gives the same data in every release") {
  std::string hashes;
  for (std::size_t distribution = 0; distribution <= static_cast<std::size_t>(Distribution::sparse);
       ++distribution) {
    for (const ElementType type : {u32, i32, f32, u64, i64, f64}) {
      hashes += content_hash(generate({type, 1000, static_cast<Distribution>(distribution), 7}));
    }
    hashes += content_hash(generate({u32, 1000, static_cast<Distribution>(distribution), 7, 300}));
  }
  hashes.resize((hashes.size() + 3) / 4 * 4);
  Array text(u32, hashes.size() / 4);
  std::ranges::copy(hashes, text.items<char>().begin());
  CHECK(content_hash(text) == "xxh3:0ab3a29087dbac88");
  CHECK(content_hash(generate({u32, 100000, Distribution::runs, 7})) == "xxh3:a7984ccbc467abf6");
  CHECK(content_hash(generate({u32, 1000, Distribution::extremes, 7, 300, true})) ==
        "xxh3:45f1d8dc54ae2694");
}

TEST_CASE("the real-world keys are the same in every release") {
  const auto hash = [](ElementType type, Distribution distribution) {
    return content_hash(generate({type, 1000, distribution, 7}));
  };
  CHECK(hash(f32, Distribution::depth) == "xxh3:b17c881aab4ad01b");
  CHECK(hash(u32, Distribution::morton) == "xxh3:747a715ab4b3a750");
  CHECK(hash(u64, Distribution::tile_depth) == "xxh3:1807d63bd995dc86");
  CHECK(hash(u32, Distribution::permutation) == "xxh3:7ff6185a5d73c681");
}

TEST_CASE("a permutation has each number once, at any size") {
  for (const std::size_t size : {0, 1, 2, 3, 4, 5, 1023, 1024, 1025, 70'001}) {
    auto items = vector_of<std::uint32_t>(generate({u32, size, Distribution::permutation}));
    if (size > 5) CHECK_FALSE(std::ranges::is_sorted(items));
    std::ranges::sort(items);
    CHECK(items == vector_of<std::uint32_t>(counting_numbers(u32, size)));
  }
}

TEST_CASE("depths, Morton codes and screen tiles describe the same points") {
  constexpr std::size_t size = 10'000;
  const Array depths = generate({f32, size, Distribution::depth});
  const Array codes = generate({u32, size, Distribution::morton});
  const Array keys = generate({u64, size, Distribution::tile_depth});
  std::size_t agreeing = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t tile = keys.bits(i) >> 32;
    const bool is_right_half = tile % 120 >= 60;
    agreeing +=
        static_cast<std::size_t>(tile < 120 * 68 && (keys.bits(i) & 0xFFFFFFFF) == depths.bits(i) &&
                                 codes.bits(i) >> 29 == (is_right_half ? 1 : 0));
  }
  CHECK(agreeing == size);
  CHECK(std::ranges::min(depths.items<float>()) > 0);
  CHECK(std::ranges::max(depths.items<float>()) < 145);
}

TEST_CASE("distributions have their shapes") {
  constexpr std::size_t size = 100'000;
  CHECK(
      std::ranges::is_sorted(vector_of<std::int32_t>(generate({i32, size, Distribution::sorted}))));
  CHECK(std::ranges::is_sorted(vector_of<float>(generate({f32, size, Distribution::reversed})),
                               std::greater{}));
  const auto distinct = [&](Distribution distribution) {
    const auto items = vector_of<std::uint64_t>(generate({u64, size, distribution}));
    return std::set(items.begin(), items.end()).size();
  };
  CHECK(distinct(Distribution::uniform) == size);
  CHECK(distinct(Distribution::few_unique) == 16);
  CHECK(distinct(Distribution::constant) == 1);
  CHECK(std::ranges::max(vector_of<std::uint32_t>(generate({u32, size, Distribution::narrow}))) <
        65536);
  const auto normal = vector_of<double>(generate({f64, size, Distribution::normal}));
  CHECK(std::abs(std::reduce(normal.begin(), normal.end())) < 1000);
}

TEST_CASE("only `extremes` and `one-nan` give NaN or -0, and bucket keys stay in range") {
  for (std::size_t index = 0; index < distribution_names.size(); ++index) {
    const auto distribution = static_cast<Distribution>(index);
    const Recipe floats{.type = f32, .size = 50'000, .distribution = distribution, .identity = 0};
    const auto is_odd = [](float item) { return std::isnan(item) || to_bits(item) == 0x80000000; };
    CHECK(std::ranges::any_of(vector_of<float>(generate(floats)), is_odd) ==
          (distribution == Distribution::extremes || distribution == Distribution::one_nan));
    CHECK(std::ranges::max(
              vector_of<std::uint32_t>(generate({u32, 50'000, distribution, 1, 257}))) < 257);
  }
}

TEST_CASE("the inputs that random data never gives") {
  const auto lone = vector_of<std::uint32_t>(generate({.size = 9,
                                                       .distribution = Distribution::lone,
                                                       .identity = 7,
                                                       .lone_index = 2,
                                                       .lone_end = 6}));
  for (std::size_t i = 0; i < lone.size(); ++i) CHECK((lone[i] == 7) == (i != 2 && i < 6));

  const auto ties = vector_of<std::int32_t>(generate({i32, 900, Distribution::ties}));
  CHECK(std::set(ties.begin(), ties.end()).size() == 3);
  for (const auto best : {std::ranges::min_element(ties), std::ranges::max_element(ties)}) {
    CHECK(best - ties.begin() >= 300);
    CHECK(std::ranges::count(ties, *best) > 1);
  }

  const auto denormals = vector_of<double>(generate({f64, 100, Distribution::denormals}));
  CHECK(std::ranges::none_of(denormals, [](double item) { return std::isnormal(item); }));
  CHECK(std::ranges::min(denormals) < 0);
  CHECK(std::ranges::max(denormals) > 0);
}

TEST_CASE("sparse items sum exactly in f32, and no tile is empty" * doctest::test_suite("bulk")) {
  const auto items = vector_of<float>(generate({f32, 9'000'001, Distribution::sparse}));
  CHECK(std::reduce(items.begin(), items.end(), 0.0) < 0x1p24);
  CHECK(std::search_n(items.begin(), items.end(), 8, 0.0F) == items.end());
}

TEST_CASE("ranks follow the standard library's totalOrder") {
  const Array items = generate({f64, 200, Distribution::extremes});
  for (std::size_t i = 1; i < items.size(); ++i) {
    CHECK((rank_of(f64, items.bits(i - 1)) < rank_of(f64, items.bits(i))) ==
          TotalLess{}(items.items<double>()[i - 1], items.items<double>()[i]));
    CHECK(bits_at_rank(f64, rank_of(f64, items.bits(i))) == items.bits(i));
  }
}

}  // namespace gpuprim::test
