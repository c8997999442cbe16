#include "backends/simulator/storage.hpp"

#include <cstring>

#include "plan/plan.hpp"

namespace gpuprim::simulator {
namespace {

/// The part of a scalar that lies in one word.
struct Piece {
  std::uint64_t word;
  std::uint32_t bit_in_word;
  std::uint32_t bit_in_scalar;
  std::uint32_t bits;
};

template <class Visit>
void each_piece(std::uint64_t offset, std::uint32_t bytes, const Visit& visit) {
  for (std::uint32_t done = 0; done < bytes;) {
    const std::uint32_t in_word = (offset + done) % 4;
    const std::uint32_t size = std::min(bytes - done, 4 - in_word);
    visit(Piece{(offset + done) / 4, 8 * in_word, 8 * done, 8 * size});
    done += size;
  }
}

/// A write that leaves the value as it is harms nobody.
bool conflicts(const Access& earlier, const Access& later, bool changes) {
  if ((earlier.bytes & later.bytes) == 0 || (earlier.is_atomic() && later.is_atomic()))
    return false;
  if (later.writes()) return changes;
  return earlier.writes() && earlier.kind != Access::Kind::agreed_write;
}

/// 0 within a subgroup, 1 within a workgroup, and else 2.
int distance_between(const Access& one, const Access& other, const GroupOrder& order) {
  if (one.group != other.group) return 2;
  return order.subgroup_of(one.thread) == order.subgroup_of(other.thread) ? 0 : 1;
}

}  // namespace

Storage::Storage(std::string name, Space space, std::span<std::byte> bytes,
                 std::uint64_t defined_bytes)
    : name_(std::move(name)),
      space_(space),
      bytes_(bytes),
      defined_bytes_(defined_bytes),
      pages_(ceil_div(bytes.size(), 4 * page_words)) {}

void Storage::reset() {
  for (std::unique_ptr<Page>& page : pages_) page.reset();
}

Storage::Page& Storage::new_page(std::uint64_t index) {
  Page& page = *(pages_[index] = std::make_unique<Page>());
  for (std::uint64_t word = 0; word < page_words; ++word)
    page[word].undefined = 4 * (index * page_words + word) < defined_bytes_ ? 0 : ~0U;
  return page;
}

Word Storage::read(std::uint64_t offset, std::uint32_t bytes) const {
  Word value = 0;
  // A size that the compiler knows makes this one instruction.
  if (bytes == 4) {
    std::memcpy(&value, &bytes_[offset], 4);
  } else {
    std::memcpy(&value, &bytes_[offset], bytes);
  }
  return value;
}

Doubt Storage::doubt(std::uint64_t offset, std::uint32_t bytes) {
  Doubt found;
  each_piece(offset, bytes, [&](const Piece& piece) {
    const Shadow& word = shadow(piece.word);
    const Word bits = word.undefined >> piece.bit_in_word & mask_of(piece.bits);
    if (bits != 0)
      found = {found.bits | bits << piece.bit_in_scalar, word.origin,
               static_cast<Doubt::Cause>(word.cause)};
  });
  return found;
}

bool Storage::write(std::uint64_t offset, std::uint32_t bytes, Word value, const Doubt& doubt) {
  const Word changed_bits = read(offset, bytes) ^ value;
  bool changes = changed_bits != 0;
  if (changes) std::memcpy(&bytes_[offset], &value, bytes);
  each_piece(offset, bytes, [&](const Piece& piece) {
    Shadow& word = shadow(piece.word);
    const std::uint32_t own = mask_of(piece.bits) << piece.bit_in_word;
    const std::uint32_t undefined = doubt.bits >> piece.bit_in_scalar << piece.bit_in_word & own;
    changes = changes || (word.undefined & own) != undefined;
    // A shader stores a narrow item by putting the rest of its word back as it was.
    const bool is_whole_bytes = (undefined & 0x0101'0101) * 0xFF == undefined;
    const bool only_puts_back =
        is_whole_bytes && undefined != own && (undefined & ~word.undefined) == 0 &&
        (changed_bits & doubt.bits) == 0 && doubt.cause == Doubt::Cause::memory;
    word.undefined = (word.undefined & ~own) | undefined;
    if (undefined == 0 || only_puts_back) return;
    word.origin = doubt.site;
    word.cause = static_cast<std::uint32_t>(doubt.cause);
  });
  return changes;
}

std::optional<Access> Storage::record(std::uint64_t offset, std::uint32_t bytes, Access access,
                                      bool changes, const GroupOrder& order) {
  std::optional<Access> rival;
  each_piece(offset, bytes, [&](const Piece& piece) {
    access.bytes = mask_of(piece.bits / 8) << piece.bit_in_word / 8;
    if (!rival) rival = record_in(shadow(piece.word), access, changes, order);
  });
  return rival;
}

std::optional<Access> Storage::record_in(Shadow& word, const Access& access, bool changes,
                                         const GroupOrder& order) const {
  for (const Access& earlier : word.accesses) {
    if (conflicts(earlier, access, changes) && !order.orders(earlier, access.thread, space_))
      return earlier;
  }
  Access& last_write = word.accesses.front();
  if (access.kind != Access::Kind::write) keep_among_readers(word, access, order);
  if (changes || (access.kind == Access::Kind::atomic_write && last_write.is_atomic())) {
    last_write = access;
  } else if (access.writes() && last_write.kind == Access::Kind::write &&
             !order.orders(last_write, access.thread, space_)) {
    last_write.kind = Access::Kind::agreed_write;
  }
  return std::nullopt;
}

void Storage::keep_among_readers(Shadow& word, const Access& access,
                                 const GroupOrder& order) const {
  auto& [last_write, first, second] = word.accesses;
  const auto is_superseded = [&](const Access& kept) {
    return kept.kind == Access::Kind::none || order.orders(kept, access.thread, space_);
  };
  if (is_superseded(first)) {
    first = access;
  } else if (distance_between(first, access, order) > distance_between(first, second, order) ||
             is_superseded(second)) {
    second = access;
  }
}

std::optional<Storage::Undefined> Storage::first_undefined_store(std::uint64_t end) const {
  for (std::uint64_t word = 0; 4 * word < std::min(end, size()); ++word) {
    const std::unique_ptr<Page>& page = pages_[word / page_words];
    if (!page) continue;
    const Shadow& found = (*page)[word % page_words];
    if (found.undefined != 0 && found.origin != 0)
      return Undefined{4 * word,
                       {found.undefined, found.origin, static_cast<Doubt::Cause>(found.cause)},
                       found.accesses.front().site};
  }
  return std::nullopt;
}

}  // namespace gpuprim::simulator
