#include "backends/simulator/workgroup.hpp"

namespace gpuprim::simulator {

Workgroup::Workgroup(Run& run, std::size_t step, const Grid& grid)
    : state_{.run = &run,
             .launch = &run.launch(step),
             .first_site = static_cast<std::uint32_t>(step << site_bits),
             .grid = grid} {
  const Code& code = *state_.launch->code;
  for (const Variable& variable : code.variables) state_.variables.push_back(range_for(variable));
  for (std::uint32_t index = 0; index < ceil_div(code.threads(), state_.launch->lanes); ++index)
    subgroups_.emplace_back(state_, index);
}

Range Workgroup::range_for(const Variable& variable) {
  const Launch& launch = *state_.launch;
  if (variable.storage == spv::StorageClassPushConstant) {
    const auto pushed = std::as_bytes(std::span(launch.push_words));
    std::vector<std::byte>& bytes = bytes_.emplace_back(pushed.begin(), pushed.end());
    return {&storages_.emplace_back("the push constants", Space::shared, bytes, bytes.size()), 0,
            bytes.size()};
  }
  if (variable.storage == spv::StorageClassWorkgroup) {
    const std::string name =
        variable.name.empty() ? "a shared variable" : fmt::format("shared '{}'", variable.name);
    std::vector<std::byte>& bytes = bytes_.emplace_back(variable.bytes);
    return {&storages_.emplace_back(name, Space::shared, bytes,
                                    variable.starts_as_zero ? bytes.size() : 0),
            0, bytes.size()};
  }
  const auto bound = launch.descriptors.find(variable.place);
  if (bound == launch.descriptors.end()) return {};
  const auto [buffer, offset, bytes] = bound->second;
  return {&state_.run->buffers().at(buffer), offset, bytes, launch.step.kernel.is_robust};
}

void Workgroup::start(std::uint32_t index_in_grid) {
  const Launch& launch = *state_.launch;
  const auto [width, height, depth] = state_.grid;
  state_.id = {index_in_grid % width, index_in_grid / width % height,
               index_in_grid / width / height};
  state_.order.emplace(state_.run->timeline(), index_in_grid, launch.code->threads(), launch.lanes);
  for (Storage& storage : storages_) storage.reset();
  for (std::size_t index = 0; index < state_.variables.size(); ++index) {
    if (launch.code->variables[index].starts_as_zero) state_.variables[index].storage->zero();
  }
  for (Subgroup& subgroup : subgroups_) {
    subgroup.start();
    ready_.push_back(&subgroup);
  }
}

Pause Workgroup::run() {
  while (!ready_.empty() || pass_barrier()) {
    std::swap(ready_[state_.run->random()() % ready_.size()], ready_.back());
    last_ = ready_.back();
    const Pause pause = ready_.back()->run();
    if (pause != Pause::ended && pause != Pause::at_barrier) return pause;
    ready_.pop_back();
  }
  return Pause::ended;
}

bool Workgroup::pass_barrier() {
  const auto waiting = std::ranges::find_if_not(subgroups_, &Subgroup::has_ended);
  if (waiting == subgroups_.end()) return false;
  for (Subgroup& other : subgroups_) {
    ready_.push_back(&other);
    if (!other.has_ended() && other.next_instruction() == waiting->next_instruction()) continue;
    const Run& run = *state_.run;
    const std::string absent = other.has_ended()
                                   ? fmt::format("thread {} has ended", other.last_access().thread)
                                   : run.party(other.last_access()) + " is at another";
    run.fail(
        Finding::Kind::divergent_barrier, waiting->last_access().site,
        fmt::format("{} waits at a barrier, but {}", run.party(waiting->last_access()), absent));
  }
  state_.order->meet();
  return true;
}

}  // namespace gpuprim::simulator
