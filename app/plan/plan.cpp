#include "plan/plan.hpp"

#include <algorithm>

namespace gpuprim {

std::optional<std::size_t> Plan::find(const std::string& name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) return std::nullopt;
  return found - buffers.begin();
}

std::uint64_t Plan::scratch_bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.role == BufferRole::scratch || buffer.role == BufferRole::persistent) {
      total += buffer.bytes;
    }
  }
  return total;
}

}  // namespace gpuprim
