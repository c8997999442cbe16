#include "measure/dataset.hpp"

#include <bit>

#include "data/generate.hpp"
#include "data/input_file.hpp"
#include "primitives/chain.hpp"
#include "primitives/reference.hpp"

namespace gpuprim {
namespace {

Array make_items(const Case& subject) {
  if (subject.has("input")) {
    const Array items = read_input_file(subject.paths.at("input"), subject.type());
    if (content_hash(items) != subject.input_hash) {
      throw CaseError("{} changed during the run", subject.paths.at("input"));
    }
    return items.prefix(subject.n());
  }
  return generate({.type = subject.type(),
                   .size = subject.n(),
                   .distribution = enum_named<Distribution>(
                       "distribution", subject.values.at("distribution"), distribution_names),
                   .seed = subject.number("seed"),
                   .buckets = subject.buckets(),
                   .has_stray_keys = std::ranges::none_of(
                       stage_primitives(subject.primitive),
                       [](const Primitive* stage) { return stage->check_input != nullptr; })});
}

}  // namespace

Dataset::Dataset(Case subject) : subject_(std::move(subject)) {
  inputs_["input"] = make_items(subject_);
  if (const auto type = subject_.value_type()) {
    inputs_["input_values"] = counting_numbers(*type, most_values(subject_));
  }
  if (subject_.has("count")) {
    inputs_["count"] = Array::of(ElementType::u32, {subject_.number("count")});
  }
  if (subject_.has("below")) {
    subject_ = with_median_resolved(subject_, input("input"));
    inputs_["below"] = Array::of(subject_.type(), {subject_.below_bits()});
  }
}

Dataset Dataset::for_copy(Case copy) const {
  Dataset other = *this;
  other.subject_ = std::move(copy);
  other.references_.clear();
  return other;
}

const Reference& Dataset::reference(std::uint64_t sum_depth) {
  // Depths are rounded up to a power of two so that similar Plans share their bounds.
  const bool rounds = subject_.sums_floats() && !subject_.is("distribution", "sparse");
  const std::uint64_t depth = rounds ? std::bit_ceil(std::min(sum_depth, subject_.n())) : 0;
  if (!references_.contains(depth)) {
    references_.emplace(depth, reference_of(subject_, input("input"), depth));
  }
  return references_.at(depth);
}

Region Dataset::resident(Backend& backend, const Array& array) {
  const Residents::key_type key(&backend, array.bytes().data());
  const auto [first, last] = residents_->equal_range(key);
  auto found = std::find_if(
      first, last, [&](const auto& entry) { return entry.second.array.size() >= array.size(); });
  if (found == last) {
    auto memory = backend.allocate(std::max<std::uint64_t>(array.size_bytes(), 4));
    backend.upload({memory.get(), 0, array.size_bytes()}, array.bytes());
    found = residents_->emplace(key, Resident{array, std::move(memory)});
  }
  return {found->second.memory.get(), 0, array.size_bytes()};
}

}  // namespace gpuprim
