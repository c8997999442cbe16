#include "capture/array_cache.hpp"

#include "data/random.hpp"

namespace gpuprim::capture {
namespace {

constexpr std::uint64_t most_cached_bytes = 1 << 29;

}  // namespace

Array ArrayCache::items_of(const View& view, ElementType type, std::uint64_t count) {
  count = std::min(count, view.room / bytes_of(type));
  effort_ += count + head_items;
  const Key key{view.snapshot, view.span.begin, type, count};
  if (const auto known = arrays_.find(key); known != arrays_.end()) return known->second;
  if (array_bytes_ > most_cached_bytes) {
    arrays_.clear();
    array_bytes_ = 0;
  }
  array_bytes_ += count * bytes_of(type) + sizeof(key);
  return arrays_[key] = trace_->read(view.snapshot, view.first(count * bytes_of(type)), type);
}

std::uint64_t ArrayCache::checksum_of(const View& view, ElementType type, std::uint64_t count) {
  const auto [known, is_new] =
      checksums_.try_emplace({view.snapshot, view.span.begin, type, count});
  if (!is_new) return known->second;
  const Array items = items_of(view, type, count);
  for (std::size_t i = 0; i < items.size(); ++i) known->second += mixed(items.bits(i));
  return known->second;
}

bool holds_item(const Array& items, std::uint64_t bits) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items.bits(i) == bits) return true;
  }
  return false;
}

}  // namespace gpuprim::capture
