#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

#include "data/element_type.hpp"

namespace gpuprim {

/// Items of one type on the host. Copies share the items, which are written once, by their maker.
class Array {
 public:
  Array() = default;
  /// Leaves the items unset. Throws Unsupported if the host has no room for them.
  Array(ElementType type, std::size_t size);
  /// From bit patterns.
  static Array of(ElementType type, std::initializer_list<std::uint64_t> bits);

  ElementType type() const { return type_; }
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * bytes_of(type_); }
  /// At most the first `size` items.
  Array prefix(std::size_t size) const;
  /// All but the first `size` items.
  Array after(std::size_t size) const;

  template <class T>
  std::span<T> items() const {
    return {static_cast<T*>(storage_.get()), size_bytes() / sizeof(T)};
  }
  std::span<std::byte> bytes() const { return items<std::byte>(); }

  std::uint64_t bits(std::size_t index) const {
    if (bytes_of(type_) == 4) return at<std::uint32_t>(index);
    if (bytes_of(type_) == 8) return at<std::uint64_t>(index);
    return bytes_of(type_) == 2 ? at<std::uint16_t>(index) : at<std::uint8_t>(index);
  }
  /// Drops the bits that an item has no room for.
  void set_bits(std::size_t index, std::uint64_t bits) const {
    if (bytes_of(type_) == 4) {
      at<std::uint32_t>(index) = static_cast<std::uint32_t>(bits);
    } else if (bytes_of(type_) == 8) {
      at<std::uint64_t>(index) = bits;
    } else if (bytes_of(type_) == 2) {
      at<std::uint16_t>(index) = static_cast<std::uint16_t>(bits);
    } else {
      at<std::uint8_t>(index) = static_cast<std::uint8_t>(bits);
    }
  }

 private:
  template <class T>
  T& at(std::size_t index) const {
    return static_cast<T*>(storage_.get())[index];
  }

  ElementType type_ = ElementType::u32;
  std::size_t size_ = 0;
  std::shared_ptr<void> storage_;
};

}  // namespace gpuprim
