#include <cmath>
#include <limits>

#include "data/order.hpp"
#include "fixtures.hpp"
#include "planner/workload.hpp"

namespace gpuprim::test {
namespace {

using enum ElementType;
constexpr float infinity = std::numeric_limits<float>::infinity();

Expected float_sum(const std::vector<float>& items, std::uint64_t depth) {
  const Case subject = case_of("reduce", {{"n", std::to_string(items.size())}, {"type", "f32"}});
  return Workload(subject, array_of(f32, items)).reference({depth}).at("output");
}

bool allows(const Expected& expected, float value) {
  return is_between(f32, to_bits(value), expected.low.bits(0), expected.high.bits(0));
}

}  // namespace

TEST_CASE("the reference is wider than the sum it judges") {
  const Expected ones = float_sum(std::vector(1 << 25, 1.0F), 64);
  CHECK(allows(ones, 33554432));
  CHECK_FALSE(allows(ones, 16777216));
  CHECK_FALSE(allows(ones, 33554432 - 512));
}

TEST_CASE("float sums that are not finite") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(allows(float_sum({1, infinity}, 4), infinity));
  CHECK_FALSE(allows(float_sum({1, infinity}, 4), nan));
  CHECK(allows(float_sum({-infinity, infinity}, 4), nan));
  CHECK(allows(float_sum({-infinity, infinity}, 4), -nan));
  CHECK_FALSE(allows(float_sum({-infinity, infinity}, 4), infinity));
  check_refused<Unsupported>([] { float_sum({3e38F, -3e38F}, 4); }, "no sum is certain");
}

TEST_CASE("for a user's shader, an infinite total may be a NaN") {
  const Case subject = case_of("scan", {{"n", "3"}, {"type", "f32"}});
  const Expected totals = Workload(subject, array_of<float>(f32, {1, infinity, 1}))
                              .reference({.sum_depth = 4, .non_finite = NonFiniteSums::not_finite})
                              .at("output");
  const auto allows_at = [&](std::size_t index, float value) {
    return is_between(f32, to_bits(value), totals.low.bits(index), totals.high.bits(index));
  };
  CHECK_FALSE(allows_at(1, 7));
  for (const float value : {7.0F, -infinity}) CHECK_FALSE(allows_at(2, value));
  for (const float value : {infinity, std::numeric_limits<float>::quiet_NaN()})
    CHECK(allows_at(2, value));
}

TEST_CASE("a scan starts from the operator's initial value") {
  const Case subject = case_of("scan", {{"n", "3"}, {"type", "i32"}, {"op", "max"}});
  CHECK(vector_of<int>(
            Workload(subject, array_of<int>(i32, {-2, -1, -5})).reference({}).at("output").low) ==
        std::vector{std::numeric_limits<int>::min(), -2, -1});
}

}  // namespace gpuprim::test
