#include "measure/inspection.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"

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

/// Even where any value will do, one must have been written.
bool is_allowed(ElementType type, std::uint64_t bits, std::uint64_t low, std::uint64_t high,
                bool is_poison) {
  return bits == low ||
         (is_between(type, bits, low, high) && !(is_poison && is_whole_range(type, low, high)));
}

/// `piece` holds the range's items from `start` on.
template <class Bits>
Differences compare_piece(const CheckedRange& range, std::span<const std::byte> piece,
                          std::size_t start, std::uint64_t poison_bits) {
  const bool untouched = range.kind == CheckedRange::Kind::poison;
  const auto low = range.expected.low.items<const Bits>();
  const auto high = range.expected.high.items<const Bits>();
  const std::size_t size = piece.size() / sizeof(Bits);
  std::vector<Differences> blocks(block_count(size));
  for_each_block(size, [&](Block block) {
    Differences found;
    for (std::size_t i = block.begin; i < block.end; ++i) {
      Bits bits = 0;
      std::memcpy(&bits, &piece[i * sizeof(Bits)], sizeof(Bits));
      const std::size_t at = start + i;
      const bool is_poison = bits == poison_bits;
      const bool right =
          untouched ? is_poison : is_allowed(range.type, bits, low[at], high[at], is_poison);
      if (!right) found.add({1, at, bits});
    }
    blocks[block.index] = found;
  });
  Differences all;
  for (const Differences& block : blocks) all.add(block);
  return all;
}

std::string expected_text(const CheckedRange& range, std::size_t index, std::uint64_t poison_bits) {
  if (range.kind == CheckedRange::Kind::poison) return item_text(range.type, poison_bits);
  if (is_whole_range(range.type, range.expected.low.bits(index), range.expected.high.bits(index)))
    return "any value";
  const std::string low = item_text(range.type, range.expected.low.bits(index));
  const std::string high = item_text(range.type, range.expected.high.bits(index));
  // These ranges wrap round through the NaNs.
  if (low == "inf" && high == "-inf") return "an infinity or a NaN";
  if (low == "inf" && high.ends_with("nan")) return "inf or a NaN";
  if (high == "-inf" && low.ends_with("nan")) return "-inf or a NaN";
  return low == high ? low : fmt::format("{} to {}", low, high);
}

std::string cause(const CheckedRange& range, bool still_poison) {
  if (range.kind == CheckedRange::Kind::unchanged) return fmt::format(" ({})", range.cause);
  if (range.kind == CheckedRange::Kind::output)
    return still_poison ? " (it was never written)" : "";
  return range.first_byte < 0 ? " (a write before the buffer's start)"
                              : " (a write past the end of the buffer's valid part)";
}

[[noreturn]] void report(const CheckedRange& range, const Objection& objection,
                         std::uint64_t actual_bits, std::uint64_t poison_bits) {
  const std::uint32_t item_bytes = bytes_of(range.type);
  const Mismatch mismatch{
      .buffer = range.buffer,
      .index = range.first_byte / item_bytes + static_cast<std::int64_t>(objection.index),
      .expected = objection.expected,
      .actual = item_text(range.type, actual_bits),
      .differing = objection.wrong_items};
  throw WrongOutput(fmt::format("{}[{}] is {}, expected {}{}; {} of {} items differ",
                                mismatch.buffer, mismatch.index, mismatch.actual, mismatch.expected,
                                cause(range, actual_bits == poison_bits), mismatch.differing,
                                range.region.bytes / item_bytes),
                    mismatch);
}

}  // namespace

void inspect(Backend& backend, const CheckedRange& range, std::uint32_t poison) {
  const std::uint64_t poison_bits = (std::uint64_t{poison} << 32 | poison) & all_bits(range.type);
  if (range.expected.verifier) {
    const Array actual = download_array(backend, range.region, range.type);
    if (const auto objection = range.expected.verifier(actual))
      report(range, *objection, actual.bits(objection->index), poison_bits);
    return;
  }
  const std::uint32_t item_bytes = bytes_of(range.type);
  const auto compare = std::array{compare_piece<std::uint8_t>, compare_piece<std::uint16_t>,
                                  compare_piece<std::uint32_t>, compare_piece<std::uint64_t>}
                           .at(std::countr_zero(item_bytes));
  Differences found;
  std::size_t items = 0;
  backend.download(range.region, [&](std::span<const std::byte> piece) {
    found.add(compare(range, piece, items, poison_bits));
    items += piece.size() / item_bytes;
  });
  if (found.count == 0) return;
  report(range, {found.first, expected_text(range, found.first, poison_bits), found.count},
         found.first_bits, poison_bits);
}

void inspect_pairs(Backend& backend, const CheckedRange& range, const CheckedRange& partner,
                   std::uint32_t poison) {
  const Array actual = download_array(backend, range.region, range.type);
  const Array beside = download_array(backend, partner.region, partner.type);
  if (const auto objection = range.expected.pairing(actual, beside))
    report(range, *objection, actual.bits(objection->index), poison);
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
