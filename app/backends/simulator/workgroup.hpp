#pragma once

#include <deque>

#include "backends/simulator/subgroup.hpp"

namespace gpuprim::simulator {

/// The registers and the shared memory on which one workgroup after another runs.
class Workgroup {
 public:
  Workgroup(Run& run, std::size_t step, const Grid& grid);
  Workgroup(const Workgroup&) = delete;
  Workgroup& operator=(const Workgroup&) = delete;
  ~Workgroup() = default;

  void start(std::uint32_t index_in_grid);
  /// Runs its subgroups in random order, until all have ended or one pauses other than at a
  /// barrier.
  Pause run();
  /// Of the subgroup that ran last.
  Access last_access() const { return last_->last_access(); }

 private:
  Range range_for(const Variable& variable);
  /// Returns false if all the subgroups have ended.
  bool pass_barrier();

  GroupState state_;
  /// Of the shared variables and the push constants. Ranges point into these.
  std::deque<std::vector<std::byte>> bytes_;
  std::deque<Storage> storages_;
  std::vector<Subgroup> subgroups_;
  std::vector<Subgroup*> ready_;
  const Subgroup* last_ = nullptr;
};

}  // namespace gpuprim::simulator
