#include "check/edge_inputs.hpp"

#include <fmt/core.h>

#include <set>

#include "manifest/manifest.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// A manifest's tile may be any size, but it is seldom anything but 2^k or 3 x 2^k items.
std::set<std::uint64_t> likely_tiles(const Case& pinned) {
  std::set<std::uint64_t> tiles{tile_of(pinned)};
  if (!uses_manifest(pinned)) return tiles;
  for (std::uint64_t tile = 2; tile <= 65536; tile *= 2) tiles.insert(tile);
  for (std::uint64_t tile = 96; tile <= 12288; tile *= 2) tiles.insert(tile);
  return tiles;
}

}  // namespace

std::uint64_t tile_of(const Case& pinned) {
  const Case first_stage = stages_of(pinned).front().subject;
  const auto side = [&](const char* name) {
    return first_stage.chosen(name) ? std::max<std::uint64_t>(first_stage.number(name), 1) : 1;
  };
  return side("workgroup") * side("items");
}

std::vector<EdgeInput> edge_inputs(const Case& pinned, std::optional<std::uint64_t> size) {
  // An odd size, whose last item lies in a partial tile whatever the tile is.
  const auto past = [&](std::uint64_t edge) { return size.value_or((edge + edge / 4 + 2) | 1); };
  const std::uint64_t usual = past(uses_manifest(pinned) ? 4096 : tile_of(pinned));
  std::vector<EdgeInput> inputs{
      {usual, "identity"}, {usual, "ties"}, {usual, "lone:0"}, {usual, "lone"}};
  if (is_float(pinned.type())) inputs.push_back({usual, "denormals"});
  for (const std::uint64_t edge : likely_tiles(pinned)) {
    for (const std::uint64_t index : {edge - 1, edge}) {
      if (index != 0 && index + 1 < past(edge))
        inputs.push_back({past(edge), fmt::format("lone:{}", index)});
    }
    // A grid that is rounded down drops the last item of a tile that has only one.
    if (uses_manifest(pinned) && !size) inputs.push_back({edge + 1, "lone"});
  }
  return inputs;
}

}  // namespace gpuprim
