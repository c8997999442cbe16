#include "plan/plan.hpp"

#include <algorithm>

namespace gpuprim {

std::optional<std::size_t> Plan::find(const std::string& name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) return std::nullopt;
  return found - buffers.begin();
}

std::size_t Step::push_bytes() const {
  std::size_t bytes = 0;
  for (const Argument& argument : arguments) {
    const std::size_t size = std::holds_alternative<Slice>(argument) ? 8 : 4;
    bytes = ceil_div(bytes, size) * size + size;
  }
  return bytes;
}

std::uint64_t Plan::bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes;
  return total;
}

std::uint64_t Plan::scratch_bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.role != BufferRole::input && buffer.role != BufferRole::output) {
      total += buffer.bytes;
    }
  }
  return total;
}

}  // namespace gpuprim
