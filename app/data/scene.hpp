#pragma once

// A point cloud such as a renderer sorts: dense and sparse clusters, seen from within.

#include <array>
#include <cstdint>

namespace gpuprim {

/// Each coordinate has `coordinate_bits` bits.
struct ScenePoint {
  static constexpr std::uint32_t coordinate_bits = 20;

  std::array<std::uint64_t, 3> coordinates;

  /// The distance from the camera, in a scene that is 128 units wide.
  float depth() const;
  /// The top ten bits of each coordinate, interleaved.
  std::uint64_t morton_code() const;
  /// Which of the 120 x 68 tiles of a 1920 x 1080 screen it falls in, seen along the third axis.
  std::uint64_t screen_tile() const;
};

/// The same seed gives the same scene, and the same index the same point in it.
class Scene {
 public:
  explicit Scene(std::uint64_t seed);

  ScenePoint point(std::uint64_t index) const;

 private:
  struct Cluster {
    std::array<std::uint64_t, 3> centre;
    /// The furthest that a point lies from the centre along an axis.
    std::uint64_t reach;
  };

  std::uint64_t seed_;
  std::array<Cluster, 64> clusters_{};
};

}  // namespace gpuprim
