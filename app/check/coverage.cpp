#include "check/coverage.hpp"

#include <fmt/core.h>

namespace gpuprim {

void Coverage::add(const Result& result, std::uint64_t items, bool may_fold) {
  if (result.status == Status::pass) largest_ = std::max(largest_, items);
  if (result.status == Status::skipped && may_fold) skipped_[result.id] = items;
}

void Coverage::add_too_slow(const std::string& primitive, std::uint64_t items) {
  std::uint64_t& least = too_slow_.emplace(primitive, items).first->second;
  least = std::min(least, items);
}

void Coverage::describe(Report& report) const {
  report.largest_n = largest_;
  std::erase_if(report.results, [&](const Result& result) {
    const auto skipped = skipped_.find(result.id);
    if (skipped == skipped_.end() || largest_ == 0 || skipped->second <= largest_) return false;
    add_distinct(report.left_out,
                 fmt::format("{}: over {} items: {}", result.primitive, largest_, result.message));
    return true;
  });
  for (const auto& [primitive, items] : too_slow_) {
    report.left_out.push_back(
        fmt::format("{}: cases from {} items on, which would take too long by the times of smaller "
                    "ones; give --n to run them",
                    primitive, items));
  }
}

}  // namespace gpuprim
