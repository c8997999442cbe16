// Top-k by one workgroup for each row, which descends a tree of the best items.
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/common/merge_sort.hpp"
#include "primitives/reduce/algorithms.hpp"
#include "primitives/top_k/algorithms.hpp"

namespace gpuprim {
namespace {

/// Their addresses must fit among the push constants.
constexpr std::uint32_t most_levels = 9;
constexpr std::uint32_t most_tree_workgroup = 256;

/// The tree of kernels/top_k/select.comp.
struct Tree {
  std::uint32_t fan = 0;
  std::uint32_t levels = 0;
  /// The nodes of its highest level.
  std::uint64_t top_size = 0;
};

/// It grows until its top fits in a tile.
Tree tree_with_fan(std::uint64_t items, std::uint32_t fan, std::uint32_t tile) {
  Tree tree{.fan = fan, .top_size = items};
  for (; tree.top_size > tile; ++tree.levels) tree.top_size = ceil_div(tree.top_size, fan);
  return tree;
}

/// A top of few more than k nodes rules out few of their children, so it is worth a lower fan.
Tree tree_for(std::uint64_t items, std::uint32_t k, std::uint32_t most_fan, std::uint32_t tile) {
  Tree tree = tree_with_fan(items, most_fan, tile);
  while (tree.top_size < 2 * std::uint64_t{k} && tree.fan >= 4) {
    const Tree narrower = tree_with_fan(items, tree.fan / 2, tile);
    if (narrower.levels != tree.levels || tree.levels == 0) break;
    tree = narrower;
  }
  if (tree.levels > most_levels)
    throw Unsupported("the tree would have over {} levels", most_levels);
  return tree;
}

/// Returns its levels from the input up.
std::vector<Slice> add_tree(PlanBuilder& builder, const TopK& top, const Tree& tree,
                            const Shape& shape) {
  RowReduction reduction{
      .row = tree.fan,
      .constants = operator_constants({top.type, top.descending ? Operator::max : Operator::min},
                                      builder.device().limits)};
  reduction.constants["OP_UNBOUNDED"] = 1;
  std::vector<Slice> levels{builder.port("input")};
  for (std::uint32_t level = 1; level <= tree.levels; ++level) {
    reduction.name = fmt::format("level {}", level);
    const std::uint64_t nodes = ceil_div(ceil_div(builder.capacity(), reduction.divisor), tree.fan);
    const Slice below = levels.back();
    levels.push_back(
        builder.add_buffer(reduction.name, BufferRole::scratch, nodes * bytes_of(top.type)));
    reduction.arguments = {{"source", below}, {"result", levels.back()}};
    add_row_reduction(builder, shape, reduction);
    reduction.divisor *= tree.fan;
  }
  return levels;
}

struct TreeSettings {
  std::uint32_t fan = 0;
  std::uint32_t tree_items = 0;

  void bind(const Binder& bind) {
    bind(fan, {"fan", 2, 4096, {32, 64, 128, 256}});
    bind(tree_items, {"tree_items", 1, 128, {4, 16}});
  }
};

void plan_select(PlanBuilder& builder, const TopK& top, const Shape& shape, TreeSettings settings) {
  if (!top.segments.is_plain()) {
    builder.begin_rows(top.segments.row,
                       {{"input", std::uint64_t{top.segments.row} * bytes_of(top.type)},
                        {"output", std::uint64_t{top.k} * bytes_of(top.type)},
                        {"values", std::uint64_t{top.k} * 4}});
  }
  const std::uint32_t k = std::min<std::uint64_t>(top.k, builder.capacity());
  // The rest of the tile takes new candidates, and is sorted again whenever it is full.
  const std::uint32_t most_k = shape.tile() * 3 / 4;
  if (k > most_k)
    throw Unsupported("a tile of {} items can select at most {}", shape.tile(), most_k);
  const std::uint32_t most_chosen = std::min(std::bit_ceil(std::max(k, 64U)), std::max(most_k, 1U));
  const Tree tree = tree_for(builder.capacity(), k, settings.fan, shape.tile());
  const std::vector<Slice> levels =
      add_tree(builder, top, tree,
               fit_shape(builder.device(), std::min(shape.workgroup, most_tree_workgroup),
                         settings.tree_items, shape.subgroup));

  Constants constants = entry_constants(top);
  constants.insert({{"FAN", tree.fan}, {"LEVELS", tree.levels}, {"MOST_CHOSEN", most_chosen}});
  Kernel kernel = merge_sort_kernel(builder, shape, "top_k/select.comp", constants,
                                    4ULL * (most_chosen + shape.workgroup + 12));
  NamedArguments arguments{
      {"k", k}, {"result", builder.port("output")}, {"result_index", builder.port("values")}};
  for (std::size_t level = 0; level < levels.size(); ++level) {
    arguments.emplace_back(fmt::format("level_{}", level), levels[level]);
    kernel.macros["LEVEL_ADDRESSES"] += fmt::format("args.level_{},", level);
  }
  builder.dispatch_fixed("select", kernel, 1, arguments);
  builder.end_rows();
}

}  // namespace

Algorithm top_k_by_tree() {
  return with_settings<TreeSettings>({.name = "select",
                                      .parameters = tile_parameters({1, 3, 5, 9}),
                                      .stresses = {{{"fan", "5"}}},
                                      .layouts = {"", "row"}},
                                     plan_select);
}

}  // namespace gpuprim
