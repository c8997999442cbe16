#include "data/array.hpp"

#include <algorithm>

#include "os/memory.hpp"

namespace gpuprim {

Array::Array(ElementType type, std::size_t size)
    : type_(type), size_(size), storage_(allocate_host_memory(size_bytes())) {}

Array Array::of(ElementType type, std::initializer_list<std::uint64_t> bits) {
  Array array(type, bits.size());
  std::size_t index = 0;
  for (const std::uint64_t item : bits) array.set_bits(index++, item);
  return array;
}

Array Array::prefix(std::size_t size) const {
  Array shorter = *this;
  shorter.size_ = std::min(size, size_);
  return shorter;
}

Array Array::after(std::size_t size) const {
  Array rest = *this;
  rest.size_ = size_ - std::min(size, size_);
  rest.storage_ = {storage_, bytes().last(rest.size_bytes()).data()};
  return rest;
}

}  // namespace gpuprim
