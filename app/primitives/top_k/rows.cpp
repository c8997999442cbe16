// Top-k of short rows, by sorting networks in registers.
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/merge_sort.hpp"
#include "primitives/top_k/algorithms.hpp"

namespace gpuprim {
namespace {

struct Networks {
  /// How many times a lane should load its items, which decides how many lanes share a row.
  std::uint32_t turns = 0;
  /// How many neighbouring items first compete as one.
  std::uint32_t siblings = 0;

  void bind(const Binder& bind) {
    bind(turns, {"turns", 1, 64, {1, 2, 4, 8}});
    bind(siblings, {"siblings", 1, 8, {1, 2, 4}});
  }
};

void plan_networks(PlanBuilder& builder, const TopK& top, Shape& shape, Networks& settings) {
  constexpr std::uint32_t most_best = 32;
  constexpr std::uint64_t most_turns = 1024;
  const std::uint32_t row = top.segments.row;
  if (std::min(top.k, row) > most_best)
    throw Unsupported("rows takes a k of at most {}", most_best);
  const std::uint32_t best = std::bit_ceil(std::min(top.k, row));
  shape.items = std::max(std::min(std::bit_floor(shape.items), std::bit_ceil(row)), best);
  settings.siblings = std::min(std::bit_floor(settings.siblings), shape.items / best);
  const std::uint64_t turn_count = ceil_div(row, shape.items);
  const std::uint32_t team =
      std::min<std::uint64_t>(std::bit_ceil(ceil_div(turn_count, settings.turns)), shape.subgroup);
  if (turn_count / team > most_turns)
    throw Unsupported("rows takes at most {} items in a row in this shape",
                      most_turns * team * shape.items);
  const std::uint32_t teams = shape.workgroup / team;
  builder.require_shared_memory(std::uint64_t{teams} * (best | 1) *
                                    (bytes_of(widened(top.type)) + 4) +
                                shape.library_shared_bytes());
  Constants constants = entry_constants(top);
  constants.insert({{"ROW", row},
                    {"TEAM", team},
                    {"BEST", best},
                    {"SIBLINGS", settings.siblings},
                    {"UNALIGNED", std::uint64_t{row} * bytes_of(top.type) % 16 != 0}});
  Kernel kernel = shape.kernel("top_k/rows.comp", constants);
  kernel.macros["SORTING_NETWORK"] = sorting_network(best);
  kernel.macros["BITONIC_NETWORK"] = bitonic_network(best);
  builder.dispatch("select", kernel, {teams * row},
                   {{"source", builder.port("input")},
                    {"k", top.k},
                    {"result", builder.port("output")},
                    {"result_index", builder.port("values")}});
}

}  // namespace

Algorithm top_k_by_networks() {
  return with_settings<Networks>(
      {.name = "rows", .parameters = tile_parameters({8, 16, 32}), .layouts = {"row"}},
      plan_networks);
}

}  // namespace gpuprim
