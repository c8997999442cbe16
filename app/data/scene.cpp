#include "data/scene.hpp"

#include <algorithm>
#include <cmath>

#include "data/random.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t width = std::uint64_t{1} << ScenePoint::coordinate_bits;
constexpr std::uint64_t most_reach = width / 4;

enum Stream : std::uint8_t { of_points, of_clusters, of_membership };

std::uint64_t field(std::uint64_t word, std::size_t index) {
  return word >> ScenePoint::coordinate_bits * index & (width - 1);
}

}  // namespace

/// IEEE 754 rounds a square root in only one way, and the other steps but the last are exact.
float ScenePoint::depth() const {
  constexpr std::array<double, 3> camera{0.5 * width, 0.5 * width, 0.125 * width};
  double squared = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double offset = static_cast<double>(coordinates.at(axis)) - camera.at(axis);
    squared += offset * offset;
  }
  return static_cast<float>(std::sqrt(squared) * 128 / width);
}

std::uint64_t ScenePoint::morton_code() const {
  std::uint64_t code = 0;
  for (std::uint32_t bit = coordinate_bits - 1; bit >= coordinate_bits - 10; --bit) {
    for (const std::uint64_t coordinate : coordinates) code = code << 1 | (coordinate >> bit & 1);
  }
  return code;
}

std::uint64_t ScenePoint::screen_tile() const {
  constexpr std::uint64_t columns = 120;
  constexpr std::uint64_t rows = 68;
  return coordinates[1] * rows / width * columns + coordinates[0] * columns / width;
}

Scene::Scene(std::uint64_t seed) : seed_(seed) {
  for (std::size_t index = 0; index < clusters_.size(); ++index) {
    const auto [place, size] = random_words(seed, index, of_clusters);
    Cluster& cluster = clusters_.at(index);
    cluster.reach = most_reach >> size % 5;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cluster.centre.at(axis) =
          cluster.reach + field(place, axis) * (width - 2 * cluster.reach) / width;
    }
  }
}

ScenePoint Scene::point(std::uint64_t index) const {
  // The lesser of two picks makes the first clusters the fullest.
  const auto [one, other] = random_words(seed_, index, of_membership);
  const Cluster& cluster = clusters_.at(std::min(one % clusters_.size(), other % clusters_.size()));
  // The sum of two uniform numbers is densest at the centre.
  const auto [first, second] = random_words(seed_, index, of_points);
  ScenePoint point{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t offset = (field(first, axis) + field(second, axis)) * cluster.reach / width;
    point.coordinates.at(axis) = cluster.centre.at(axis) - cluster.reach + offset;
  }
  return point;
}

}  // namespace gpuprim
