#include "measure/inspection.hpp"

#include <cstring>

#include "data/number_text.hpp"
#include "data/order.hpp"
#include "data/parallel.hpp"

namespace gpuprim {
namespace {

struct Differences {
  std::uint64_t count = 0;
  std::size_t first = 0;
  std::uint64_t first_bits = 0;

  /// `later` must lie after everything added so far.
  void add(const Differences& later) {
    if (count == 0) {
      *this = later;
    } else {
      count += later.count;
    }
  }
};

/// `piece` holds the stretch's items from `start` on.
template <class Bits>
Differences compare_piece(const Stretch& stretch, std::span<const std::byte> piece,
                          std::size_t start, std::uint64_t poison_bits) {
  const bool untouched = stretch.kind == Stretch::Kind::untouched;
  const auto low = stretch.expected.low.items<const Bits>();
  const auto high = stretch.expected.high.items<const Bits>();
  const std::size_t size = piece.size() / sizeof(Bits);
  std::vector<Differences> blocks(block_count(size));
  for_each_block(size, [&](Block block) {
    Differences found;
    for (std::size_t i = block.begin; i < block.end; ++i) {
      Bits bits = 0;
      std::memcpy(&bits, &piece[i * sizeof(Bits)], sizeof(Bits));
      const std::size_t at = start + i;
      const bool right = untouched
                             ? bits == poison_bits
                             : bits == low[at] || is_between(stretch.type, bits, low[at], high[at]);
      if (!right) found.add({1, at, bits});
    }
    blocks[block.index] = found;
  });
  Differences all;
  for (const Differences& block : blocks) all.add(block);
  return all;
}

std::string expected_text(const Stretch& stretch, std::size_t index, std::uint64_t poison_bits) {
  if (stretch.kind == Stretch::Kind::untouched) return item_text(stretch.type, poison_bits);
  const std::string low = item_text(stretch.type, stretch.expected.low.bits(index));
  const std::string high = item_text(stretch.type, stretch.expected.high.bits(index));
  return low == high ? low : fmt::format("{} to {}", low, high);
}

std::string_view cause(const Stretch& stretch, bool still_poison) {
  if (stretch.kind == Stretch::Kind::input) return " (the input was overwritten)";
  if (stretch.kind == Stretch::Kind::output) return still_poison ? " (it was never written)" : "";
  return stretch.first_byte < 0 ? " (a write before the buffer's start)"
                                : " (a write past the end of the buffer's valid part)";
}

}  // namespace

void inspect(Backend& backend, const Stretch& stretch, std::uint32_t poison) {
  const std::uint32_t item_bytes = bytes_of(stretch.type);
  const std::uint64_t poison_bits = (std::uint64_t{poison} << 32 | poison) & all_bits(stretch.type);
  const auto compare =
      item_bytes == 4 ? compare_piece<std::uint32_t> : compare_piece<std::uint64_t>;
  Differences found;
  std::size_t items = 0;
  backend.download(stretch.region, [&](std::span<const std::byte> piece) {
    found.add(compare(stretch, piece, items, poison_bits));
    items += piece.size() / item_bytes;
  });
  if (found.count == 0) return;

  const Mismatch mismatch{
      .buffer = stretch.buffer,
      .index = stretch.first_byte / item_bytes + static_cast<std::int64_t>(found.first),
      .expected = expected_text(stretch, found.first, poison_bits),
      .actual = item_text(stretch.type, found.first_bits),
      .differing = found.count};
  throw WrongOutput(
      fmt::format("{}[{}] is {}, expected {}{}; {} of {} items differ", mismatch.buffer,
                  mismatch.index, mismatch.actual, mismatch.expected,
                  cause(stretch, found.first_bits == poison_bits), found.count, items),
      mismatch);
}

void inspect_pairing(const Array& values, const Array& input, const Array& sorted) {
  std::vector<bool> seen(values.size());
  Differences found;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t source = values.bits(i);
    if (source < seen.size() && !seen[source] && input.bits(source) == sorted.bits(i)) {
      seen[source] = true;
    } else {
      found.add({1, i, source});
    }
  }
  if (found.count == 0) return;
  const Mismatch mismatch{
      "values", static_cast<std::int64_t>(found.first),
      "an unused value of the key " + item_text(sorted.type(), sorted.bits(found.first)),
      std::to_string(found.first_bits), found.count};
  throw WrongOutput(fmt::format("values[{}] is {}, expected {}; {} of {} items differ", found.first,
                                mismatch.actual, mismatch.expected, found.count, values.size()),
                    mismatch);
}

Array download_array(Backend& backend, Region region, ElementType type) {
  Array array(type, region.bytes / bytes_of(type));
  std::span<std::byte> rest = array.bytes();
  backend.download(region, [&](std::span<const std::byte> piece) {
    std::ranges::copy(piece, rest.begin());
    rest = rest.subspan(piece.size());
  });
  return array;
}

}  // namespace gpuprim
