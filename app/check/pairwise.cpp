#include "check/pairwise.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "data/generate.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_combinations = 1'000'000;

/// Every combination, in an order that depends on the seed alone.
std::vector<Combination> shuffled_product(const std::vector<std::size_t>& levels,
                                          std::uint64_t seed) {
  const std::size_t total = std::reduce(levels.begin(), levels.end(), 1UL, std::multiplies{});
  if (total > most_combinations)
    throw InputError("{} combinations are too many to cover; fix some axes or parameters", total);
  const Array random = generate({.type = ElementType::u64, .size = total, .seed = seed});
  std::vector<std::size_t> order(total);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return random.bits(index); });
  std::vector<Combination> all;
  for (std::size_t index : order) {
    Combination& combination = all.emplace_back();
    for (const std::size_t count : levels)
      combination.push_back(std::exchange(index, index / count) % count);
  }
  return all;
}

class PairSet {
 public:
  /// With `is_diagonal`, a level pairs only with itself.
  PairSet(const std::vector<std::size_t>& levels, bool is_diagonal)
      : starts_(levels.size() + 1), is_diagonal_(is_diagonal) {
    std::partial_sum(levels.begin(), levels.end(), starts_.begin() + 1);
    covered_.resize(starts_.back() * starts_.back());
  }

  std::size_t count_new(const Combination& combination) const {
    std::size_t count = 0;
    for_each_pair(combination, [&](std::size_t pair) { count += covered_[pair] ? 0 : 1; });
    return count;
  }
  void add(const Combination& combination) {
    for_each_pair(combination, [&](std::size_t pair) { covered_[pair] = true; });
  }

 private:
  /// A level also pairs with itself, so that a lone factor is covered too.
  template <class Visit>
  void for_each_pair(const Combination& combination, const Visit& visit) const {
    for (std::size_t i = 0; i < combination.size(); ++i) {
      for (std::size_t j = is_diagonal_ ? i : 0; j <= i; ++j) {
        visit((starts_[i] + combination[i]) * starts_.back() + starts_[j] + combination[j]);
      }
    }
  }

  std::vector<std::size_t> starts_;
  bool is_diagonal_;
  std::vector<bool> covered_;
};

std::vector<Combination> cover(const std::vector<std::size_t>& levels, PairSet pairs,
                               const std::function<bool(const Combination&)>& is_allowed,
                               std::uint64_t seed) {
  std::vector<Combination> remaining = shuffled_product(levels, seed);
  std::vector<Combination> chosen;
  // Greedy. A combination's worth only falls, so a sweep takes all that are worth the most.
  for (std::size_t worth = levels.size() * (levels.size() + 1) / 2; worth > 0; --worth) {
    std::erase_if(remaining, [&](const Combination& combination) {
      if (pairs.count_new(combination) < worth) return false;
      if (is_allowed(combination)) pairs.add(chosen.emplace_back(combination));
      return true;
    });
  }
  return chosen;
}

}  // namespace

std::vector<Combination> cover_pairs(const std::vector<std::size_t>& levels,
                                     const std::function<bool(const Combination&)>& is_allowed,
                                     std::uint64_t seed) {
  return cover(levels, {levels, false}, is_allowed, seed);
}

std::vector<Combination> cover_levels(const std::vector<std::size_t>& levels,
                                      const std::function<bool(const Combination&)>& is_allowed,
                                      std::uint64_t seed) {
  return cover(levels, {levels, true}, is_allowed, seed);
}

}  // namespace gpuprim
