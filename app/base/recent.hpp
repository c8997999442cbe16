#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

namespace gpuprim {

/// Keeps the values used last. One that it drops lives on while anything else holds it.
template <class Key, class Value>
class Recent {
 public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  /// Null if it is not kept.
  std::shared_ptr<const Value> use(const Key& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++uses_;
    return found->second.value;
  }

  std::shared_ptr<const Value> keep(const Key& key, Value value) {
    auto kept = std::make_shared<const Value>(std::move(value));
    entries_[key] = {kept, ++uses_};
    if (entries_.size() > capacity_) {
      entries_.erase(std::ranges::min_element(
          entries_, {}, [](const auto& keyed) { return keyed.second.last_use; }));
    }
    return kept;
  }

 private:
  struct Entry {
    std::shared_ptr<const Value> value;
    std::uint64_t last_use = 0;
  };

  std::size_t capacity_;
  std::uint64_t uses_ = 0;
  std::map<Key, Entry> entries_;
};

}  // namespace gpuprim
