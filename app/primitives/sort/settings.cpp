#include "primitives/sort/settings.hpp"

#include "primitives/sort/layout.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {
namespace {

/// kernels/sort/top_digits/segments.glsl has one bit of a word for each of a thread's items.
constexpr std::uint32_t most_local_sort_items = 31;
constexpr std::uint32_t most_rounds = 16;

Parameter look_back_depth() { return {"window", 1, sort_layout::deepest_look_back, {4, 16}}; }
Parameter switch_named(const std::string& name) { return {name, 0, 1, {0, 1}}; }

/// How a tile is staged goes with the tile's size, and rules out the `rival` way of staging it.
Parameter staging(const std::string& name, std::uint32_t most,
                  std::vector<std::uint32_t> candidates, const std::string& rival = "") {
  return {.name = name,
          .most = most,
          .candidates = std::move(candidates),
          .lapses_with = {"items", rival}};
}

void bind_onesweep(Onesweep& settings, const Binder& bind) {
  settings.ChainedScan::bind(bind);
  bind(settings.atomic_ranks, switch_named("atomic_ranks"));
  bind(settings.aligned_runs, switch_named("aligned_runs"));
  bind(settings.pair_rounds, staging("rounds", most_rounds, {0, 2, 4}, "aligned_runs"));
  bind(settings.local_sort_items, {"finish_items", 0, most_local_sort_items, {0, 11}});
  bind(settings.local_sort_workgroup, {"finish_workgroup", 0, 1024, {256, 512}});
  bind(settings.misrank, fault_hook("misrank", 1));
  bind(settings.misjudge, fault_hook("misjudge", 1));
}

}  // namespace

// A 32-bit mask has a bit for each pass, so a 64-bit key needs digits of at least 2 bits.
void Digits::bind(const Binder& bind) { bind(digit_bits, {"digit_bits", 2, 11}); }

void Digits::fit_to_buckets(const Case& subject) {
  constexpr std::uint64_t least_bits = 4;
  const Sort sort = subject;
  if (sort.buckets == 0 || subject.chosen("digit_bits")) return;
  const std::uint64_t width = std::max<std::uint64_t>(sort.bits.width(), least_bits);
  digit_bits = ceil_div(width, ceil_div(width, digit_bits));
}

void ChainedScan::bind(const Binder& bind) {
  LookBack::bind(bind);
  Digits::bind(bind);
  bind(window, look_back_depth());
}

void Onesweep::bind(const Binder& bind) {
  bind_onesweep(*this, bind);
  bind(key_rounds, staging("late_stage", most_rounds, {0, 2}));
}

void BucketOnesweep::bind(const Binder& bind) { bind_onesweep(*this, bind); }

void RowOnesweep::bind(const Binder& bind) {
  Waiting::bind(bind);
  Digits::bind(bind);
  bind(window, look_back_depth());
  bind(atomic_ranks, switch_named("atomic_ranks"));
}

void Counting::bind(const Binder& bind) {
  ChainedScan::bind(bind);
  bind(stages_late, staging("late_stage", 1, {0, 1}));
  bind(pair_rounds, staging("rounds", most_rounds, {0, 2, 4}, "late_stage"));
}

void SampleSort::bind(const Binder& bind) {
  bind(count_limit, {"count_limit", 0, 1 << 30});
  bind(has_stand_in, {"stand_in", 0, 1});
  bind(misjudge, fault_hook("misjudge", 1));
  bind(missample, fault_hook("missample", 1));
}

void Merge::bind(const Binder& bind) { bind(groups, grid_bound("groups", 1, {1024, 4096})); }

void Interpolation::bind(const Binder& bind) { bind(ways, {"ways", 2, 128, {8, 16, 32}}); }

void LongSegments::bind(const Binder& bind) {
  bind(workgroup, {"long_workgroup", 1, 1024, {256, 384}});
  bind(items, {"long_items", 1, 128, {11, 19}});
  onesweep.bind(bind);
}

void MergeOnesweep::bind(const Binder& bind) {
  Merge::bind(bind);
  bind(merges, {"merges", 1, 16, {2, 3, 4}});
  long_segments.bind(bind);
}

}  // namespace gpuprim
