#include "measure/trial.hpp"

#include <algorithm>

namespace gpuprim {

Region BufferPool::take(std::uint64_t bytes, const std::vector<Region>& taken) {
  auto piece = std::find_if(pieces_.lower_bound(bytes), pieces_.end(), [&](const auto& each) {
    return std::ranges::find(taken, each.second.get(), &Region::memory) == taken.end();
  });
  if (piece == pieces_.end()) piece = pieces_.emplace(bytes, backend_->allocate(bytes));
  return {piece->second.get(), 0, bytes};
}

Trial::Trial(Plan plan, BufferPool& pool) : backend_(&pool.backend()), plan_(std::move(plan)) {
  std::vector<Region> regions;
  for (const Buffer& buffer : plan_.buffers) {
    const std::uint64_t bytes = buffer.bytes + 2 * guard_bytes;
    const bool persists = buffer.role == BufferRole::persistent;
    guarded_.push_back(
        persists ? Region{persistent_.emplace_back(backend_->allocate(bytes)).get(), 0, bytes}
                 : pool.take(bytes, guarded_));
    regions.push_back(region(regions.size()));
    if (persists) {
      std::vector<std::uint32_t> words = buffer.initial;
      words.resize(buffer.bytes / 4);
      backend_->upload(regions.back(), std::as_bytes(std::span(words)));
    }
  }
  program_ = backend_->compile(plan_, regions);
}

Region Trial::region(std::size_t buffer) const {
  return guarded(buffer).after(guard_bytes).first(plan_.buffers.at(buffer).bytes);
}

}  // namespace gpuprim
