// Top-k for a large k. A sample gives a threshold that a few times k items reach, one pass lists
// those candidates, and a rank sort orders them.
#include <bit>

#include "base/errors.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/common/merge_sort.hpp"
#include "primitives/sort/plans.hpp"
#include "primitives/top_k/algorithms.hpp"

namespace gpuprim {
namespace {

/// The threshold is the sample with this rank. The candidates are then under 0.4 times or over 2.25
/// times as many as expected on fewer than one random input in ten million.
constexpr std::uint32_t threshold_rank = 48;
constexpr std::uint32_t entry_bytes = 16;
constexpr std::uint32_t way_out_shared_bytes = 1024;

/// More candidates take longer to rank, but need a smaller sample.
std::uint64_t wanted_candidates(std::uint64_t items, std::uint64_t k) {
  constexpr std::uint64_t handy_sample = 6000;
  return std::max(k * 5 / 2,
                  std::clamp<std::uint64_t>(items * threshold_rank / handy_sample, 1024, 8192));
}

struct Threshold : LookBack {
  std::uint32_t missample = 0;

  void bind(const Binder& bind) {
    LookBack::bind(bind);
    bind(missample, fault_hook("missample", 2));
  }
};

class ThresholdSteps {
 public:
  ThresholdSteps(PlanBuilder& builder, const TopK& top, const Shape& shape)
      : builder_(&builder),
        top_(top),
        shape_(shape),
        k_(std::min<std::uint64_t>(top.k, builder.capacity())),
        stride_(ceil_div(wanted_candidates(builder.capacity(), k_), threshold_rank)),
        most_candidates_(
            std::min(expected() * 9 / 4, std::max<std::uint64_t>(builder.capacity(), 1))),
        constants_(entry_constants(top)) {
    if (most_candidates_ > most_ranked_items)
      throw Unsupported("threshold takes a k of at most 11,000");
    // Its way out has a loop over all the items.
    const std::uint64_t most_items = std::uint64_t{4000} * wide_shape(1).workgroup;
    if (builder.device().is_cpu_driver() && builder.capacity() > most_items)
      throw Unsupported(
          "threshold takes at most {} items on a CPU device, which may cut long loops short",
          most_items);
    constants_["MOST_CANDIDATES"] = most_candidates_;
  }

  /// Returns the threshold's place.
  Slice add_sample(std::uint32_t missample) const {
    constexpr std::uint32_t most_samples_each = 8;
    constexpr std::uint32_t least_kept = 16;
    const Shape shape = wide_shape(1);
    // A multiprocessor loads scattered items slowly, so once there are several, there are many.
    const std::uint64_t samples_each = builder_->capacity() / stride_ / shape.workgroup;
    const std::uint32_t groups =
        samples_each < most_samples_each
            ? 1
            : std::bit_floor(std::min<std::uint64_t>(samples_each, shape.workgroup / least_kept));
    const auto add = [&](const std::string& name, std::uint32_t its_groups,
                         const std::string& source, Slice from) {
      const std::uint32_t kept = its_groups == 1 ? 0 : shape.workgroup / its_groups;
      Constants constants = constants_;
      constants.insert({{"STRIDE", stride_},
                        {"RANK", threshold_rank},
                        {"KEPT", kept},
                        {"READS_ENTRIES", source == "entries_in"},
                        {"MISSAMPLE", missample}});
      const Slice entries =
          scratch(name, std::uint64_t{entry_bytes} * std::max(kept * its_groups, 1U));
      builder_->dispatch_fixed(name,
                               merge_sort_kernel(*builder_, shape, "top_k/threshold/sample.comp",
                                                 constants, 4ULL * (shape.workgroup + 8)),
                               its_groups, {{source, from}, {"entries_out", entries}});
      return entries;
    };
    const Slice input = builder_->port("input");
    if (groups == 1) return add("threshold", 1, "source", input);
    return add("threshold", 1, "entries_in", add("sample", groups, "source", input));
  }

  void add_candidates_and_ranks(Slice threshold, LookBack& settings) const {
    const Slice source = builder_->port("input");
    const Slice candidates = scratch("candidates", most_candidates_ * bytes_of(top_.type));
    const Slice indices = scratch("indices", most_candidates_ * 4);
    const Slice count = scratch("candidate count", 4);
    builder_->require_shared_memory(shape_.library_shared_bytes());
    Constants constants = lookback_constants(*builder_, shape_, settings);
    constants.insert(constants_.begin(), constants_.end());
    constants["RUN_LENGTH"] = 0;
    builder_->dispatch("candidates", shape_.kernel("select/lookback.comp", constants),
                       {shape_.tile()},
                       {{"source", source},
                        {"threshold", threshold},
                        {"target", candidates},
                        {"indices", indices},
                        {"target_count", count},
                        {"states", add_tile_states(*builder_, shape_)}});

    const Shape shape = wide_shape(2);
    const std::uint32_t gaps =
        std::min(gaps_for(builder_->device(), std::min(expected() * 5 / 4, most_candidates_),
                          shape.workgroup),
                 256U);
    builder_->require_shared_memory(ranking_bytes(top_.type, shape, gaps) + way_out_shared_bytes);
    constants = constants_;
    constants["TREE_LEVELS"] = std::countr_zero(gaps);
    builder_->dispatch_fixed("rank", shape.kernel("top_k/threshold/rank.comp", constants),
                             ceil_div(most_candidates_, gaps - 1),
                             {{"k", k_},
                              {"source", source},
                              {"candidates", candidates},
                              {"indices", indices},
                              {"candidate_count", count},
                              {"result", builder_->port("output")},
                              {"result_index", builder_->port("values")}});
  }

 private:
  std::uint64_t expected() const { return std::uint64_t{stride_} * threshold_rank; }
  Slice scratch(const std::string& name, std::uint64_t bytes) const {
    return builder_->add_buffer(name, BufferRole::scratch, bytes);
  }
  /// For the kernels that are bound by latency. A small tile keeps them small, for quick checks.
  Shape wide_shape(std::uint32_t items) const {
    const std::uint32_t most =
        std::min(builder_->device().limits.max_workgroup, shape_.workgroup >= 128 ? 1024U : 256U);
    return fit_shape(builder_->device(), std::bit_floor(most), items, shape_.subgroup);
  }

  PlanBuilder* builder_;
  TopK top_;
  Shape shape_;
  std::uint32_t k_;
  /// One item of so many is sampled.
  std::uint32_t stride_;
  std::uint64_t most_candidates_;
  Constants constants_;
};

void plan_threshold(PlanBuilder& builder, const TopK& top, const Shape& shape,
                    Threshold& settings) {
  const ThresholdSteps steps(builder, top, shape);
  steps.add_candidates_and_ranks(steps.add_sample(settings.missample), settings);
}

}  // namespace

Algorithm top_k_by_threshold() {
  return with_settings<Threshold>({.name = "threshold",
                                   .parameters = tile_parameters({4, 8, 16, 32}),
                                   .stresses = {{{"stall", "2"}, {"patience", "2"}}}},
                                  plan_threshold);
}

std::vector<Params> top_k_rare_paths() {
  // clang-format off
  std::vector<Params> paths{
      // A sample by one workgroup, and by several.
      {{"n", "20000"}, {"type", "f32"}, {"k", "700"}, {"distribution", "normal"}},
      {{"n", "70000"}, {"type", "u64"}, {"k", "300"}, {"distribution", "sorted"}},
      {{"n", "70000"}, {"type", "i32"}, {"k", "300"}, {"distribution", "few-unique"}},
      // The way out, after too few candidates and after too many.
      {{"n", "9001"}, {"type", "f32"}, {"k", "700"}, {"distribution", "few-unique"}, {"missample", "1"}},
      {{"n", "9001"}, {"type", "i64"}, {"k", "300"}, {"distribution", "uniform"}, {"missample", "2"}},
      {{"n", "9001"}, {"type", "u32"}, {"k", "300"}, {"distribution", "zipf"}, {"missample", "2"}}};
  // clang-format on
  for (Params& path : paths)
    path.insert({{"algorithm", "threshold"}, {"workgroup", "64"}, {"items", "4"}});
  return paths;
}

}  // namespace gpuprim
