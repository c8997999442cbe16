#include "backends/simulator/dispatch.hpp"

#include <numeric>

#include "backends/simulator/workgroup.hpp"

namespace gpuprim::simulator {
namespace {

/// Workgroups start out of order only among so many neighbours. Over longer distances, a tile that
/// redoes the work of those before it would take quadratic time.
constexpr std::uint32_t start_window = 16;
constexpr std::size_t most_at_first = 3;
/// More start only for those that wait, as far as their registers fit in so much memory.
constexpr std::uint64_t most_register_bytes = 512 << 20;

Grid grid_of(Run& run, std::size_t step) {
  const Launch& launch = run.launch(step);
  const auto* slice = std::get_if<Slice>(&launch.step.groups);
  if (slice == nullptr) return std::get<Grid>(launch.step.groups);
  Storage& buffer = run.buffers().at(slice->buffer);
  // The dispatch itself is no line of the shader's.
  const std::uint32_t site = step << site_bits;
  Grid grid{};
  if (slice->offset + sizeof(grid) > buffer.size())
    run.fail(Finding::Kind::out_of_bounds, site, "the grid lies past the end of " + buffer.name());
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::uint64_t offset = slice->offset + 4 * axis;
    const Access writer = buffer.last_write(offset);
    if (buffer.doubt(offset, 4).bits != 0)
      run.fail(Finding::Kind::uninitialised, site,
               fmt::format("the grid's {} in {} is uninitialised", "xyz"[axis], buffer.name()));
    if (writer.writes() && !run.timeline().is_behind_barrier(writer))
      run.fail(Finding::Kind::race, writer.site,
               fmt::format("{} writes the grid of pass '{}', with no barrier between the passes",
                           run.party(writer), launch.step.name));
    grid[axis] = buffer.read(offset, 4);
  }
  return grid;
}

class Scheduler {
 public:
  Scheduler(Run& run, std::size_t step) : run_(&run), step_(step), grid_(grid_of(run, step)) {
    const Launch& launch = run.launch(step);
    constexpr std::uint64_t most_groups = 1ULL << 31;
    if (static_cast<double>(grid_[0]) * grid_[1] * grid_[2] >= most_groups)
      throw CaseError("pass '{}' has a grid of {} x {} x {}", launch.step.name, grid_[0], grid_[1],
                      grid_[2]);
    groups_ = grid_[0] * grid_[1] * grid_[2];
    const std::uint64_t register_bytes = std::uint64_t{launch.code->slot_count} * sizeof(Word) *
                                         std::max(launch.code->threads(), launch.lanes);
    most_resident_ =
        std::max<std::uint64_t>(most_register_bytes / register_bytes, most_at_first + 1);
  }

  void run() {
    const std::size_t at_first = 1 + run_->random()() % most_at_first;
    while (resident_.size() < at_first && has_unstarted()) admit(false);
    std::size_t current = 0;
    while (!resident_.empty()) {
      Workgroup& workgroup = *resident_[current];
      const Pause pause = workgroup.run();
      if (pause == Pause::ended) {
        replace(current);
      } else if (pause != Pause::yielded) {
        note_waiting(workgroup, pause);
      }
      // Nothing promises that another workgroup runs while this one polls.
      const bool stays = pause == Pause::polled && is_unfair_ && run_->warnings().empty();
      if (!stays && !resident_.empty()) current = run_->random()() % resident_.size();
    }
  }

 private:
  bool has_unstarted() const { return !window_.empty() || windowed_ < groups_; }

  std::uint32_t next_group(bool takes_lowest) {
    if (window_.empty()) {
      window_.resize(std::min(start_window, groups_ - windowed_));
      std::iota(window_.begin(), window_.end(), windowed_);
      windowed_ += window_.size();
      if (order_ == 0) std::ranges::reverse(window_);
      if (order_ == 1) std::ranges::shuffle(window_, run_->random());
    }
    if (takes_lowest) std::swap(*std::ranges::min_element(window_), window_.back());
    const std::uint32_t group = window_.back();
    window_.pop_back();
    return group;
  }

  void admit(bool takes_lowest) {
    resident_.emplace_back(std::make_unique<Workgroup>(*run_, step_, grid_))
        ->start(next_group(takes_lowest));
  }

  void replace(std::size_t ended) {
    fruitless_turns_ = 0;
    if (has_unstarted()) {
      resident_[ended]->start(next_group(!run_->warnings().empty()));
    } else {
      resident_.erase(resident_.begin() + static_cast<std::ptrdiff_t>(ended));
    }
  }

  /// If no workgroup gets anything done, one more starts.
  void note_waiting(const Workgroup& workgroup, Pause pause) {
    constexpr std::size_t patience = 16;
    constexpr std::size_t hopeless = 100'000;
    if (pause == Pause::stuck) run_->warn_of_waiting(workgroup.last_access());
    // Polling may be bounded, until it has been seen not to be.
    if (pause == Pause::polled && run_->warnings().empty()) return;
    fruitless_turns_ =
        std::exchange(changes_, run_->changes()) == run_->changes() ? fruitless_turns_ + 1 : 0;
    if (fruitless_turns_ < patience * resident_.size()) return;
    if (has_unstarted() && resident_.size() < most_resident_) {
      admit(true);
      fruitless_turns_ = 0;
    } else if (pause == Pause::stuck && fruitless_turns_ > hopeless) {
      throw CaseError("{} waits for ever, with {} workgroups running",
                      run_->party(workgroup.last_access()), resident_.size());
    }
  }

  Run* run_;
  std::size_t step_;
  Grid grid_;
  std::uint32_t groups_ = 0;
  std::size_t most_resident_ = 0;
  /// Ascending, shuffled or descending.
  std::uint64_t order_ = run_->random()() % 3;
  bool is_unfair_ = run_->random()() % 2 == 0;
  /// The workgroups that start next, from the back.
  std::vector<std::uint32_t> window_;
  std::uint32_t windowed_ = 0;
  std::vector<std::unique_ptr<Workgroup>> resident_;
  std::uint64_t changes_ = 0;
  std::size_t fruitless_turns_ = 0;
};

}  // namespace

void dispatch(Run& run, std::size_t step) {
  if (!run.launch(step).step.overlaps_previous) run.timeline().order_all();
  Scheduler(run, step).run();
}

}  // namespace gpuprim::simulator
