#include "os/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t huge_page = 2 << 20;

/// The number after the word `label` in a file of words and numbers; with no label, the first.
std::optional<std::uint64_t> read_number(const char* path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t available_bytes() {
  std::uint64_t available = std::numeric_limits<std::uint64_t>::max();
  if (const auto kib = read_number("/proc/meminfo", "MemAvailable:")) available = *kib * 1024;
  const auto limit = read_number("/sys/fs/cgroup/memory.max");
  const auto used = read_number("/sys/fs/cgroup/memory.stat", "anon");
  if (limit && used) available = std::min(available, *limit - std::min(*limit, *used));
  // Lavapipe 25 crashes if it cannot map what it allocates, so the address space counts too.
  const auto mapped_kib = read_number("/proc/self/status", "VmSize:");
  if (rlimit space{}; mapped_kib && getrlimit(RLIMIT_AS, &space) == 0)
    available = std::min(available, space.rlim_cur - std::min(space.rlim_cur, *mapped_kib * 1024));
  return available;
}

}  // namespace

void require_host_memory(std::uint64_t bytes) {
  if (bytes < 8 * huge_page) return;
  if (const std::uint64_t available = available_bytes(); bytes > available) {
    throw Unsupported("out of host memory: needed {} more, with {} available",
                      byte_size_text(bytes), byte_size_text(available));
  }
}

std::shared_ptr<void> allocate_host_memory(std::uint64_t bytes) {
  require_host_memory(bytes);
  const std::uint64_t alignment = bytes < huge_page ? 64 : huge_page;
  const std::uint64_t rounded = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) {
    throw Unsupported("out of host memory: needed {} more", byte_size_text(bytes));
  }
  // Faulting in small pages would take longer than computing what goes in them.
  if (alignment == huge_page) madvise(memory, rounded, MADV_HUGEPAGE);
  return {memory, std::free};
}

}  // namespace gpuprim
