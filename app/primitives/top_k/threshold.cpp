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
constexpr std::uint32_t way_out_shared_bytes = 1024;

/// More candidates take longer to rank, but need a smaller sample.
std::uint64_t wanted_candidates(std::uint64_t items, std::uint64_t k) {
  constexpr std::uint64_t handy_sample = 12000;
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
    constexpr std::uint64_t most_groups = 32;
    const Shape shape = wide_shape(1);
    const std::uint64_t samples_each = builder_->capacity() / stride_ / shape.workgroup;
    const std::uint32_t groups = std::min(std::bit_ceil(samples_each), most_groups);
    Constants constants = constants_;
    constants.insert({{"STRIDE", stride_},
                      {"RANK", threshold_rank},
                      {"GROUPS", groups},
                      {"MISSAMPLE", missample}});
    const Slice threshold = scratch("threshold", quad_bytes);
    builder_->dispatch_fixed(
        "threshold",
        merge_sort_kernel(*builder_, shape, "top_k/threshold/sample.comp", constants,
                          4ULL * (shape.workgroup + 12)),
        groups,
        {{"source", builder_->port("input")},
         {"threshold", threshold},
         {"entries", scratch("samples", std::uint64_t{quad_bytes} * shape.workgroup)},
         {"finished", builder_->add_buffer("finished", BufferRole::persistent, 4)}});
    return threshold;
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
    add_ranks(std::min(expected() * 5 / 4, most_candidates_), most_candidates_,
              {{"candidates", candidates}, {"indices", indices}, {"candidate_count", count}});
  }

  /// With no `candidates`, it ranks the whole input.
  void add_ranks(std::uint64_t likely_count, std::uint64_t most, NamedArguments candidates) const {
    const Shape shape = wide_shape(2);
    const std::uint32_t gaps =
        std::min(gaps_for(builder_->device(), likely_count, shape.workgroup), 256U);
    builder_->require_shared_memory(ranking_bytes(top_.type, shape, gaps) + way_out_shared_bytes);
    Constants constants = constants_;
    constants.insert({{"TREE_LEVELS", std::countr_zero(gaps)}, {"RANKS_ALL", candidates.empty()}});
    NamedArguments arguments = std::move(candidates);
    arguments.insert(arguments.end(), {{"k", k_},
                                       {"source", builder_->port("input")},
                                       {"result", builder_->port("output")},
                                       {"result_index", builder_->port("values")}});
    builder_->dispatch_fixed("rank", shape.kernel("top_k/threshold/rank.comp", constants),
                             ceil_div(most, gaps - 1), arguments);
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
  // Ranking so few items for each multiprocessor is quicker than two more dispatches.
  constexpr std::uint64_t most_unsampled = 230;
  const bool tests_a_fault = settings.missample != 0 || settings.stall != 0;
  if (!tests_a_fault &&
      builder.capacity() <= most_unsampled * builder.device().multiprocessors_or_guess()) {
    steps.add_ranks(builder.capacity(), builder.capacity(), {});
    return;
  }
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
      {{"n", "40000"}, {"type", "f32"}, {"k", "700"}, {"distribution", "normal"}},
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
