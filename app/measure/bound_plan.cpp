#include "measure/bound_plan.hpp"

#include <algorithm>

namespace gpuprim {

Region BufferPool::take(std::uint64_t bytes, const std::vector<Region>& taken) {
  auto piece = std::find_if(pieces_.lower_bound(bytes), pieces_.end(), [&](const auto& each) {
    return std::ranges::find(taken, each.second.get(), &Region::memory) == taken.end();
  });
  if (piece == pieces_.end()) piece = pieces_.emplace(bytes, backend_->allocate(bytes));
  return {piece->second.get(), 0, bytes};
}

BoundPlan::BoundPlan(Plan plan, BufferPool& pool)
    : backend_(&pool.backend()), plan_(std::move(plan)) {
  std::vector<Region> regions;
  for (const Buffer& buffer : plan_.buffers) {
    const std::size_t index = guarded_.size();
    const std::uint64_t bytes = buffer.bytes + 2 * guard_bytes;
    const bool persists = buffer.role == BufferRole::persistent;
    guarded_.push_back(persists ? allocate_own(bytes) : pool.take(bytes, guarded_));
    regions.push_back(from_start(index));
    if (persists) upload_words(buffer, region(index));
    if (buffer.starts_as_words()) {
      const Region original = allocate_own(buffer.bytes);
      constants_[index] = {upload_words(buffer, original), original};
    }
  }
  program_ = backend_->compile(plan_, regions);
}

Region BoundPlan::region(std::size_t buffer) const {
  return from_start(buffer).first(plan_.buffers.at(buffer).bytes);
}

Region BoundPlan::allocate_own(std::uint64_t bytes) {
  return {own_memory_.emplace_back(backend_->allocate(bytes)).get(), 0, bytes};
}

Array BoundPlan::upload_words(const Buffer& buffer, Region target) const {
  Array words(ElementType::u32, buffer.bytes / 4);
  std::ranges::fill(words.items<std::uint32_t>(), 0);
  std::ranges::copy(buffer.words, words.items<std::uint32_t>().begin());
  backend_->upload(target, words.bytes());
  return words;
}

}  // namespace gpuprim
