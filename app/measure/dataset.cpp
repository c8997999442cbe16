#include "measure/dataset.hpp"

#include <bit>

namespace gpuprim {

Dataset::Dataset(const Case& subject, Turn turn)
    : subject_(subject), workload_(subject, make_items(subject, turn), turn) {}

Dataset::Dataset(const Case& subject, const Dataset& source)
    : subject_(subject), workload_(subject, source.input("input")), residents_(source.residents_) {}

bool Dataset::sums_exactly() const {
  if (!subject_.is("distribution", "sparse")) return false;
  const std::optional<ItemRange> range = item_range_of(subject_);
  return !range || (range->holds(subject_.type(), 0) && range->high != 0);
}

const Reference& Dataset::reference(Leeway leeway) {
  // Depths are rounded up to a power of two so that similar Plans share their bounds.
  const bool is_rounded = rounds(subject_) && !sums_exactly();
  leeway.sum_depth = is_rounded ? std::bit_ceil(std::min(leeway.sum_depth, subject_.n())) : 0;
  if (!is_rounded) leeway.non_finite = NonFiniteSums::exact;
  if (!references_.contains(leeway)) references_.emplace(leeway, workload_.reference(leeway));
  return references_.at(leeway);
}

Region Dataset::resident(Backend& backend, const Array& array) {
  const Residents::key_type key(&backend, array.bytes().data());
  const auto [first, last] = residents_->equal_range(key);
  auto found = std::find_if(
      first, last, [&](const auto& entry) { return entry.second.array.size() >= array.size(); });
  if (found == last) {
    auto memory = backend.allocate(std::max<std::uint64_t>(in_whole_words(array.size_bytes()), 4));
    backend.upload({memory.get(), 0, array.size_bytes()}, array.bytes());
    found = residents_->emplace(key, Resident{array, std::move(memory)});
  }
  return {found->second.memory.get(), 0, array.size_bytes()};
}

}  // namespace gpuprim
