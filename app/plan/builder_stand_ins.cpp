// How a PlanBuilder puts two ways to do a stage into one Plan, so that the GPU chooses between
// them.
#include <algorithm>
#include <utility>

#include "plan/builder.hpp"

namespace gpuprim {

void PlanBuilder::overlap(std::size_t first, std::size_t second,
                          std::optional<std::size_t> leads_from) {
  const auto step_at = [&](std::size_t index) {
    return plan_.steps.begin() + static_cast<std::ptrdiff_t>(index);
  };
  const auto next_barrier = [](auto step, auto end) {
    return std::find_if(step + 1, end, [](const Step& each) { return !each.overlaps_previous; });
  };
  auto own = step_at(first);
  for (auto other = step_at(second); own != other && other != plan_.steps.end();) {
    const auto own_end = next_barrier(own, other);
    const auto others_end = next_barrier(other, plan_.steps.end());
    const bool leads = leads_from && other >= step_at(second + *leads_from);
    (leads ? own : other)->overlaps_previous = true;
    std::rotate(leads ? own : own_end, other, others_end);
    own = own_end + (others_end - other);
    other = others_end;
  }
}

void PlanBuilder::begin_stand_in(Slice count, std::size_t beside, bool is_indirect,
                                 std::uint32_t least_count) {
  stand_ins_.push_back({beside, plan_.steps.size(), ports_, is_indirect, least_count});
  ports_["count"] = count;
  planning_.reset();
}

void PlanBuilder::end_stand_in() {
  const StandIn stand_in = stand_ins_.back();
  stand_ins_.pop_back();
  // The first step is the one that plans the grids, and so is never empty.
  overlap(stand_in.beside, stand_in.first_step,
          stand_in.is_indirect ? std::optional<std::size_t>(1) : std::nullopt);
  ports_ = stand_in.ports;
  planning_.reset();
}

void PlanBuilder::begin_small_count(std::uint32_t most) {
  small_count_ = {std::exchange(capacity_, most)};
}

void PlanBuilder::end_small_count() {
  const std::uint32_t most =
      std::exchange(capacity_, std::exchange(small_count_, std::nullopt).value().capacity);
  begin_stand_in(port("count"), first_step_, true, most + 1);
}

void PlanBuilder::add_count_macros(Kernel& kernel, Slice count) const {
  kernel.macros["COUNT_ON_DEVICE"] = "1";
  // An indirect step has a count of its own, and no workgroups if it is idle.
  if (count != port("count") || (stand_ins_.empty() && !small_count_)) return;
  kernel.macros["LEAST_COUNT"] =
      fmt::format("{}u", small_count_ ? 0 : stand_ins_.back().least_count);
  kernel.macros["MOST_COUNT"] = fmt::format("{}u", small_count_ ? capacity_ : Extent::unbounded);
}

}  // namespace gpuprim
