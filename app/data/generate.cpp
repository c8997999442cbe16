#include "data/generate.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/parallel.hpp"
#include "data/item_value.hpp"
#include "data/order.hpp"
#include "data/random.hpp"
#include "data/scene.hpp"

namespace gpuprim {
namespace {

using Word = std::uint64_t;
constexpr Word word_max = std::numeric_limits<Word>::max();

/// Equal items, up to the index `end`.
struct Run {
  Word item;
  Word end;
};

/// Computes any item of a recipe from its index alone.
class Generator {
 public:
  explicit Generator(const Recipe& recipe)
      : recipe_(recipe), step_(word_max / std::max<Word>(recipe.size, 1)), scene_(recipe.seed) {}

  /// The item at `index`, and how far it is known to repeat.
  Run run_at(Word index) const {
    if (recipe_.distribution == Distribution::runs) return in_runs(index);
    return {recipe_.is_finite ? made_finite(item(index)) : item(index),
            recipe_.distribution == Distribution::constant ? recipe_.size : index + 1};
  }

 private:
  static constexpr Word low_half = 0xFFFFFFFF;
  static constexpr Word large_narrow_item = 1 << 15;

  Word item(Word index) const {
    switch (recipe_.distribution) {
      case Distribution::uniform:
        return from_fraction(random(index)[0]);
      case Distribution::normal:
        return normal(index);
      case Distribution::zipf:
        return zipf(index);
      case Distribution::sorted:
        return ascending(index);
      case Distribution::reversed:
        return ascending(recipe_.size - 1 - index);
      case Distribution::constant:
        return from_fraction(random(0)[0]);
      case Distribution::few_unique:
        return from_fraction(random(random(index)[0] % 16, 1)[0]);
      case Distribution::low_entropy:
        return from_fraction(random(index)[0] & random(index)[1] & random(index, 1)[0]);
      case Distribution::narrow:
        return from_integer(random(index)[0] >> 48);
      case Distribution::extremes:
        return extreme(index);
      case Distribution::sparse:
        return sparse(index);
      case Distribution::runs:
        return in_runs(index).item;
      case Distribution::identity:
        return identity();
      case Distribution::lone:
        return lone(index);
      case Distribution::ties:
        return tied(index);
      case Distribution::denormals:
        return denormal(index);
      case Distribution::strays:
        return stray(index);
      case Distribution::depth:
        return depth(scene_.point(index));
      case Distribution::morton:
        return from_top_bits(scene_.point(index).morton_code(), 30);
      case Distribution::tile_depth:
        return tile_and_depth(scene_.point(index));
      case Distribution::permutation:
        return from_integer(permuted(index, recipe_.size));
      case Distribution::neighbours:
        return below_top(index < recipe_.size / 3 ? 16 + random(index)[0] % 16
                                                  : random(index)[0] % 48);
      case Distribution::highest:
        return highest();
      case Distribution::one_infinity:
        return with_one(infinity_bits(recipe_.type), index);
      case Distribution::one_nan:
        return with_one(all_bits(recipe_.type) >> 1, index);
      case Distribution::cancelling:
        return cancelling(index);
      case Distribution::strided:
        return strided(index);
    }
    return 0;
  }

  [[gnu::always_inline]] std::array<Word, 2> random(Word index, std::uint32_t stream = 0) const {
    return random_words(recipe_.seed, index, stream);
  }

  static float unit_float(Word fraction) { return static_cast<float>(fraction >> 40) * 0x1p-24F; }

  /// A narrow float, for a number that is not negative. So none reaches the end of its range.
  Word rounded_down(float number) const {
    const Word near = narrowed_bits(recipe_.type, to_bits(number));
    return widened_bits(recipe_.type, near) > to_bits(number) ? near - 1 : near;
  }

  /// The item that lies `fraction` / 2^64 of the way through the type's range, or [0, 1) for
  /// floats.
  Word from_fraction(Word fraction) const {
    const ElementType type = recipe_.type;
    if (recipe_.key_limit != 0) return (fraction >> 32) * recipe_.key_limit >> 32;
    if (type == ElementType::f32) return to_bits(unit_float(fraction));
    if (is_narrow(type) && is_float(type)) return rounded_down(unit_float(fraction));
    if (type == ElementType::f64) return to_bits(static_cast<double>(fraction >> 11) * 0x1p-53);
    return bits_at_rank(type, fraction >> (64 - bits_of(type)));
  }

  /// If `value` has too many bits, an integer wraps and a float is rounded, but stays finite.
  Word from_integer(Word value) const {
    if (recipe_.key_limit != 0) return value % recipe_.key_limit;
    if (is_narrow(recipe_.type) && is_float(recipe_.type))
      return rounded_down(static_cast<float>(value));
    return with_type(recipe_.type, [&](auto zero) { return to_bits(decltype(zero)(value)); });
  }

  /// A narrow type keeps the highest of so many bits, which decide the order.
  Word from_top_bits(Word value, std::uint32_t bits) const {
    return from_integer(is_narrow(recipe_.type) ? value >> (bits - bits_of(recipe_.type)) : value);
  }

  Word ascending(Word index) const {
    return from_fraction(index * step_ + random(index)[0] % step_);
  }

  /// The sum of eight uniform numbers. Floats span (−4, 4); both steps of that are exact.
  Word normal(Word index) const {
    Word sum = 0;
    for (Word word : random(index)) {
      for (; word != 0; word >>= 16) sum += word & 0xFFFF;
    }
    const Word fraction = sum << 45 | random(index, 1)[0] >> 19;
    if (widened(recipe_.type) == ElementType::f32)
      return narrowed_bits(recipe_.type, to_bits((unit_float(fraction) - 0.5F) * 8));
    const Word bits = from_fraction(fraction);
    return recipe_.type == ElementType::f64 ? to_bits((from_bits<double>(bits) - 0.5) * 8) : bits;
  }

  /// Each octave is as likely as the next, so the odds of k fall as 1 / k.
  Word zipf(Word index) const {
    const Word octaves = recipe_.key_limit != 0 ? std::bit_width(recipe_.key_limit) : 24;
    const auto [pick, offset] = random(index);
    const Word start = Word{1} << pick % octaves;
    return from_integer(start + offset % start - 1);
  }

  /// About 2^22 items of 1, 2 or 3 at most, evenly spread, so that even f32 sums them exactly.
  Word sparse(Word index) const {
    if (recipe_.summed_with && index < valid()) return balanced(index);
    const bool is_wide = index == valid() / 7 || index == valid() / 2 || index + 1 == valid();
    return recipe_.has_wide_items && is_wide ? wide_item(index) : sparse_item(index);
  }

  /// Each item in the second half of a sum cancels one in the first, so that the total is small
  /// enough for a narrow float to show one missing item. Two large items cancel too, and show what
  /// a narrow partial sum has lost between them. They hide a scan's small errors there, so their
  /// places differ from sum to sum.
  Word balanced(Word index) const {
    const auto [begin, end] = recipe_.summed_with(index);
    const Word place = index - begin;
    const Word size = end - begin;
    const Word sign = sign_bit(recipe_.type);
    const Word large_place = random(begin, 2)[0] % ((size + 1) / 2);
    if (place + 1 == size) return from_integer(1);
    if (place == large_place) return from_integer(large_narrow_item);
    if (place == large_place + (size / 3 | 1)) return from_integer(large_narrow_item) | sign;
    // The only fraction, so that no other rounding error can make up for its loss.
    if (place == large_place + 1) return bits_near(recipe_.type, 0.5);
    // The last items have one sign, so they cannot cancel each other. The others are paired at
    // random, or else one thread of a strided loop could get both items of its pairs.
    constexpr Word alike = 64;
    const bool is_second = 2 * place + 2 > size;
    Word source = is_second ? size - 2 - place : place;
    if (is_second && source >= alike)
      source = alike + permuted(source - alike, (size - 1) / 2 - alike);
    const Word item = sparse_item(begin + source);
    const bool is_negative = (source < alike || random(begin + source, 1)[0] % 2 == 1) != is_second;
    return item != 0 && is_negative ? item | sign : item;
  }

  Word sparse_item(Word index) const {
    const Word stride = (recipe_.size + (1 << 22) - 1) >> 22;
    const auto [place, value] = random(index / stride);
    return place % stride == index % stride ? from_integer(1 + value % 3) : 0;
  }

  /// A narrow float has few digits, so the first two are only large.
  Word wide_item(Word index) const {
    const ElementType type = recipe_.type;
    if (!is_narrow(type)) return from_integer((Word{1} << (bytes_of(type) == 4 ? 19 : 48)) + 1);
    return from_integer(index + 1 == valid() ? least_normal_bits(type) + 1 : large_narrow_item);
  }

  /// Each stretch of 2^14 items is one run, or else two halves that are decided in the same way.
  Run in_runs(Word index) const {
    constexpr Word shift = 10'007;  // so that runs do not end where tiles do
    const Word shifted = index + shift;
    std::uint32_t level = 14;
    while (level > 0 && random(shifted >> level, level)[0] % 8 != 0) --level;
    const Word run = shifted >> level;
    return {from_fraction(random(run, level)[1]), ((run + 1) << level) - shift};
  }

  /// An integer gets the bits of the f32 or the f16, which are in the same order.
  Word depth(const ScenePoint& point) const {
    const float depth = point.depth();
    if (recipe_.type == ElementType::f64) return to_bits(static_cast<double>(depth));
    if (recipe_.key_limit != 0) return from_integer(to_bits(depth));
    if (is_float(recipe_.type) || !is_narrow(recipe_.type))
      return narrowed_bits(recipe_.type, to_bits(depth));
    return from_top_bits(narrowed_bits(ElementType::f16, to_bits(depth)), 16);
  }

  /// A 32-bit type has room for the tile and the top 18 bits of the depth.
  Word tile_and_depth(const ScenePoint& point) const {
    const Word key = point.screen_tile() << 32 | to_bits(point.depth());
    return bytes_of(recipe_.type) == 8 ? from_integer(key) : from_top_bits(key >> 14, 32);
  }

  /// Each round changes one half of the bits by a function of the other half, which can be undone,
  /// so the rounds permute the numbers of that width. Repeating them steps over those past the
  /// size.
  Word permuted(Word index, Word size) const {
    const Word bits = std::bit_width(size - 1);
    const std::array<Word, 2> masks{(Word{1} << bits / 2) - 1,
                                    (Word{1} << bits) - (Word{1} << bits / 2)};
    do {
      for (std::uint32_t round = 0; round < 4; ++round) {
        const Word changed = masks.at(round % 2);
        index ^= random(index & ~changed, round)[0] & changed;
      }
    } while (index >= size);
    return index;
  }

  /// An identity becomes the last finite float. Any other stays small enough to be added up.
  Word made_finite(Word bits) const {
    const ElementType type = recipe_.type;
    if (!is_float(type) || is_plain_number(type, bits)) return bits;
    if (bits == sign_bit(type)) return 0;
    const Word large = std::min(bits_near(type, 0x1p91), highest_bits(type));
    const bool is_identity = recipe_.distribution == Distribution::identity ||
                             recipe_.distribution == Distribution::lone;
    return (bits & sign_bit(type)) | (is_identity ? infinity_bits(type) - 1 : large);
  }

  Word identity() const {
    const Word bits = recipe_.identity.value_or(bits_at_rank(recipe_.type, all_bits(recipe_.type)));
    return recipe_.key_limit != 0 ? std::min<Word>(bits, recipe_.key_limit - 1) : bits;
  }

  /// The lone item lies a quarter to three eighths of the way through the range, clear of every
  /// identity: the ends, and the zero in the middle of a signed range.
  Word lone(Word index) const {
    if (index >= recipe_.lone_end) return from_fraction(random(index)[0]);
    if (index != recipe_.lone_index) return identity();
    return from_fraction((Word{1} << 62) + (random(index)[0] >> 3));
  }

  Word valid() const { return std::min(recipe_.size, recipe_.lone_end); }

  Word highest() const {
    return recipe_.key_limit != 0 ? recipe_.key_limit - 1 : highest_bits(recipe_.type);
  }

  /// So many items below the highest integer, or below the float 1, where a narrower type would
  /// round them all to one value.
  Word below_top(Word steps) const {
    const Word top = is_float(recipe_.type) ? from_integer(1) : highest();
    return top - std::min(steps, top);
  }

  /// Uniform items, and among floats this one in their last third.
  Word with_one(Word special, Word index) const {
    const bool is_there = is_float(recipe_.type) && index == valid() * 2 / 3;
    return is_there ? special : from_fraction(random(index)[0]);
  }

  /// Each second item is the negative of the one before, so every tile adds up to zero.
  Word cancelling(Word index) const {
    const Word item = from_fraction(random(index / 2)[0]);
    if (index % 2 == 0 || item == 0 || recipe_.key_limit != 0) return item;
    return is_float(recipe_.type) ? item | sign_bit(recipe_.type) : -item & all_bits(recipe_.type);
  }

  /// The highest items all fall to one thread of a strided loop, and the lowest to the next.
  Word strided(Word index) const {
    constexpr Word stride = 256;
    const Word quarter = index % stride == 0 ? 3 : index % stride == 1 ? 0 : 1 + index % 2;
    return from_fraction(quarter << 62 | random(index)[0] >> 2);
  }

  /// Three values. The lowest and the highest are rare, and absent from the first third, so that
  /// the first of them lies in a later tile than the first.
  Word tied(Word index) const {
    const Word pick = index < recipe_.size / 3 ? 1 : random(index)[0] % 16;
    const Word third = pick == 0 || pick == 2 ? pick : 1;
    return from_fraction(third * (word_max / 3) + random(third, 1)[0] / 3);
  }

  /// +0, and floats of either sign with a zero exponent. Integers get the same bits.
  Word denormal(Word index) const {
    const auto [pick, digits] = random(index);
    const ElementType type = recipe_.type;
    const ElementType like = bytes_of(type) == 4 ? ElementType::f32 : ElementType::f64;
    const bool has_fraction = is_float(type) || !is_narrow(type);
    const Word bits =
        has_fraction ? fraction_bits(is_float(type) ? type : like) : bits_of(type) / 2;
    const Word magnitude = pick % 4 == 0 ? 0 : digits >> (64 - bits);
    if (recipe_.key_limit != 0 || magnitude == 0) return from_integer(magnitude);
    return magnitude | (pick >> 63) * sign_bit(recipe_.type);
  }

  Word extreme_float(Word pick) const {
    const ElementType type = recipe_.type;
    const Word normal = least_normal_bits(type);
    const Word large = std::min(bits_near(type, 0x1p90), highest_bits(type));
    const Word quiet_nan = infinity_bits(type) | normal / 2;
    const std::array<Word, 8> values{0,     from_integer(1),     1,        normal / 2, normal,
                                     large, infinity_bits(type), quiet_nan};
    return values.at(pick % values.size()) | (pick >> 63) * sign_bit(type);
  }

  /// Every fourth key lies past the limit, and would look valid if it were cut to fewer bits.
  Word stray(Word index) const {
    const auto [fraction, pick] = random(index);
    if (recipe_.key_limit == 0 || !recipe_.has_stray_keys || pick % 4 != 0)
      return from_fraction(fraction);
    return std::max<Word>(Word{1} << (8 + pick / 4 % 24), recipe_.key_limit);
  }

  Word extreme(Word index) const {
    const Word pick = random(index)[0];
    if (recipe_.key_limit != 0 && recipe_.has_stray_keys && pick % 8 >= 6)
      return pick % 2 == 0 ? recipe_.key_limit : low_half;
    if (recipe_.key_limit != 0) return pick % 2 * (recipe_.key_limit - 1);
    if (is_float(recipe_.type)) return extreme_float(pick);
    const Word sign = sign_bit(recipe_.type);
    const std::array<Word, 8> values{0,        1,        sign - 1,     sign,
                                     sign + 1, low_half, word_max - 1, word_max};
    return values.at(pick % values.size());
  }

  Recipe recipe_;
  Word step_;
  Scene scene_;
};

template <class RunAt>
Array tabulate(ElementType type, std::size_t size, const RunAt& run_at) {
  Array array(type, size);
  for_each_block(size, [&](Block block) {
    for (std::size_t i = block.begin; i < block.end;) {
      const auto [item, end] = run_at(i);
      for (; i < std::min<Word>(end, block.end); ++i) array.set_bits(i, item);
    }
  });
  return array;
}

}  // namespace

Array generate(const Recipe& recipe) {
  const Generator generator(recipe);
  return tabulate(recipe.type, recipe.size, [&](Word index) { return generator.run_at(index); });
}

Array resampled(const Array& items, std::size_t size) {
  const Generator random({.type = ElementType::u64, .size = size});
  return tabulate(items.type(), size, [&](Word index) {
    return Run{items.bits(random.run_at(index).item % items.size()), index + 1};
  });
}

Array counting_numbers(ElementType type, std::size_t size) {
  return tabulate(type, size, [](Word index) { return Run{index, index + 1}; });
}

}  // namespace gpuprim
