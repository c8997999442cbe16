#include "data/segment_lengths.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "data/random.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t most_octaves = 20;
/// Far from those of the items.
constexpr std::uint32_t length_stream = 100;
constexpr std::uint32_t order_stream = 101;

/// `count` segments that hold `items` items between them, each from `least` to `most`.
struct Family {
  std::uint64_t count;
  std::uint64_t items;
  std::uint64_t least;
  std::uint64_t most;
};

Family ragged_family(std::uint64_t items, std::uint64_t mean) {
  return {std::max<std::uint64_t>((items + mean - 1) / mean, 1), items, 0, 2 * mean};
}

std::vector<Family> skewed_families(std::uint64_t items) {
  std::uint64_t octaves = most_octaves;
  while (octaves > 1 && items / octaves < 1ULL << (octaves - 1)) --octaves;
  const std::uint64_t share = items / octaves;
  const std::uint64_t singles = share + items % octaves;
  std::vector<Family> families{{std::max<std::uint64_t>(singles, 1), singles, 0, 1}};
  for (std::uint64_t least = 2; least < 1ULL << octaves; least *= 2) {
    const std::uint64_t most = 2 * least - 1;
    families.push_back(
        {std::max(2 * share / (least + most), (share + most - 1) / most), share, least, most});
  }
  return families;
}

std::vector<Family> families_of(const SegmentRecipe& recipe) {
  if (recipe.pattern == SegmentPattern::ragged) return {ragged_family(recipe.items, recipe.scale)};
  if (recipe.pattern == SegmentPattern::skewed) return skewed_families(recipe.items);
  const Family tiny = ragged_family(recipe.items / 8, 2);
  const std::uint64_t rest = recipe.items - 2 * tiny.items;
  return {tiny, {1, rest, rest, rest}, tiny};
}

std::uint64_t random_below(std::uint64_t end, std::uint64_t seed, std::uint64_t index,
                           std::uint32_t stream) {
  return random_words(seed, index, stream)[0] % end;
}

/// Starts from even lengths, and splits each pair's sum anew, which keeps the total.
void draw_lengths(std::span<std::uint32_t> lengths, const Family& family, std::uint64_t seed,
                  std::uint64_t first_index) {
  for (std::size_t i = 0; i < lengths.size(); ++i)
    lengths[i] = family.items / family.count + (i < family.items % family.count ? 1 : 0);
  for (std::size_t i = 0; i + 1 < lengths.size(); i += 2) {
    const std::uint64_t sum = std::uint64_t{lengths[i]} + lengths[i + 1];
    const std::uint64_t least = std::max(family.least + family.most, sum) - family.most;
    lengths[i] = least + random_below(sum - 2 * least + 1, seed, first_index + i, length_stream);
    lengths[i + 1] = sum - lengths[i];
  }
}

void write_edges(std::span<std::uint32_t> offsets, const SegmentRecipe& recipe) {
  for (std::size_t i = 1; i + 1 < offsets.size(); ++i) {
    const std::uint64_t edge = (i + 1) / 2;
    const bool is_used = random_below(2, recipe.seed, edge, order_stream) == 1;
    const std::uint64_t beside =
        edge * recipe.scale - 1 + random_below(3, recipe.seed, i, length_stream);
    offsets[i] = std::clamp<std::uint64_t>(is_used ? beside : 0, offsets[i - 1], recipe.items);
  }
  offsets.back() = recipe.items;
}

}  // namespace

std::uint64_t segment_count(const SegmentRecipe& recipe) {
  if (recipe.pattern == SegmentPattern::edges) return 2 * (recipe.items / recipe.scale) + 1;
  std::uint64_t count = 0;
  for (const Family& family : families_of(recipe)) count += family.count;
  return count;
}

Array generate_offsets(const SegmentRecipe& recipe) {
  const Array array(ElementType::u32, segment_count(recipe) + 1);
  const auto offsets = array.items<std::uint32_t>();
  offsets[0] = 0;
  if (recipe.pattern == SegmentPattern::edges) {
    write_edges(offsets, recipe);
    return array;
  }
  const auto lengths = offsets.subspan(1);
  std::uint64_t drawn = 0;
  for (const Family& family : families_of(recipe)) {
    draw_lengths(lengths.subspan(drawn, family.count), family, recipe.seed, drawn);
    drawn += family.count;
  }
  for (std::size_t i = 1; i < lengths.size() && recipe.pattern != SegmentPattern::giant; ++i)
    std::swap(lengths[i], lengths[random_below(i + 1, recipe.seed, i, order_stream)]);
  std::partial_sum(lengths.begin(), lengths.end(), lengths.begin());
  return array;
}

}  // namespace gpuprim
