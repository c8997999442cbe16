#include "check/shrink.hpp"

namespace gpuprim {

std::uint64_t shrink_size(std::uint64_t failing, const std::function<bool(std::uint64_t)>& fails) {
  std::uint64_t passing = 0;
  for (std::uint64_t size = 1; size < failing; size = 2 * size + 1) {
    (fails(size) ? failing : passing) = size;
  }
  while (passing + 1 < failing) {
    const std::uint64_t middle = (passing + failing) / 2;
    (fails(middle) ? failing : passing) = middle;
  }
  return failing;
}

}  // namespace gpuprim
