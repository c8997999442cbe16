// Top-k of a whole input. A sample gives a threshold that somewhat more than k items reach, one
// pass lists those candidates, and a rank sort orders them.
#include <bit>
#include <numeric>

#include "base/errors.hpp"
#include "primitives/sort/plans.hpp"
#include "primitives/top_k/algorithms.hpp"
#include "primitives/top_k/sample.hpp"

namespace gpuprim {
namespace {

struct Threshold {
  std::uint32_t groups = 0;
  /// With 1, a dispatch of its own draws the sample. With 0, every workgroup draws it.
  std::uint32_t presample = 0;
  /// 1 makes the candidates too few, 2 too many for their room, and 3 only the favourites too few.
  std::uint32_t missample = 0;

  void bind(const Binder& bind) {
    bind(groups, grid_bound("groups", 1, {128, 256, 512, 1024}));
    bind(presample, {"presample", 0, 1, {1, 0}});
    bind(missample, fault_hook("missample", 3));
  }
};

class ThresholdSteps {
 public:
  ThresholdSteps(PlanBuilder& builder, const TopK& top, const Shape& shape)
      : builder_(&builder),
        top_(top),
        shape_(shape),
        items_(std::max<std::uint64_t>(builder.capacity(), 1)),
        k_(std::clamp<std::uint64_t>(top.k, 1, items_)),
        entry_bytes_(2ULL * bytes_of(widened(top.type))),
        constants_(entry_constants(top)) {
    constexpr std::uint32_t most_k = 11000;
    constexpr std::uint32_t least_workgroup = 32;
    if (k_ > most_k) throw Unsupported("threshold takes a k of at most 11,000");
    if (shape.workgroup < least_workgroup)
      throw Unsupported("threshold needs a workgroup of {} or more", least_workgroup);
    // Its way out has a loop over all the items.
    const std::uint64_t most_items = std::uint64_t{4000} * ranking_shape().workgroup;
    if (builder.device().is_cpu_driver() && items_ > most_items)
      throw Unsupported(
          "threshold takes at most {} items on a CPU device, which may cut long loops short",
          most_items);
  }

  void rank_all() const {
    const std::uint32_t gaps = ranking_gaps(items_);
    add_ranks("rank_all", gaps, ceil_div(items_, gaps - 1), {});
  }

  void rank_candidates(const Threshold& settings) {
    // Each workgroup compares all pairs of teams, so they are few.
    constexpr std::uint32_t least_teams = 64;
    const std::uint32_t team =
        std::clamp(std::bit_floor(shape_.workgroup / least_teams), 1U, shape_.subgroup);
    const std::uint32_t teams = shape_.workgroup / team;
    const ThresholdSample sample = sample_for(teams, settings);
    constants_.insert({{"TEAM", team},
                       {"TEAMS", teams},
                       {"STRIDE", sample.stride},
                       {"STRICT_RANK", sample.strict_rank},
                       {"LENIENT_RANK", sample.lenient_rank},
                       {"MOST_CANDIDATES", sample.most_candidates},
                       {"PRESAMPLE", settings.presample}});
    NamedArguments arguments{{"source", builder_->port("input")}};
    if (settings.presample != 0) add_sample(arguments);
    const NamedArguments lists{
        {"candidates", entries("candidates", 2 * sample.most_candidates)},
        {"sizes", builder_->add_buffer("sizes", BufferRole::persistent, 2ULL * quad_bytes)}};
    arguments.insert(arguments.end(), lists.begin(), lists.end());
    builder_->require_shared_memory(shape_.library_shared_bytes() + (teams + 4) * entry_bytes_);
    builder_->dispatch("candidates", shape_.kernel(path_of("candidates"), constants_),
                       strided_extent(items_, shape_.tile(), settings.groups), arguments);
    add_ranks("rank", ranking_gaps(sample.likely_favourites),
              builder_->device().multiprocessors_or_guess(), lists);
  }

 private:
  static std::string path_of(const std::string& kernel) {
    return "top_k/threshold/" + kernel + ".comp";
  }
  Slice entries(const std::string& name, std::uint64_t count) const {
    return builder_->add_buffer(name, BufferRole::scratch, count * entry_bytes_);
  }

  ThresholdSample sample_for(std::uint32_t teams, const Threshold& settings) const {
    // On an H200, a multiprocessor takes as long to draw an item as to rank one.
    const double sample_cost = settings.presample != 0 ? 0.05 : 1;
    ThresholdSample sample = choose_threshold_sample(items_, k_, teams, sample_cost);
    if (settings.missample == 1) sample.strict_rank = sample.lenient_rank = 1;
    if (settings.missample == 2) sample.most_candidates = k_;
    if (settings.missample == 3) sample.strict_rank = 1;
    return sample;
  }

  /// It has a subgroup for each thread of a tile, in small workgroups that spread over the device.
  void add_sample(NamedArguments& arguments) const {
    const Shape shape =
        fit_shape(builder_->device(), std::gcd(shape_.workgroup, 128U), 1, shape_.subgroup);
    arguments.emplace_back("samples", entries("samples", shape_.workgroup));
    builder_->dispatch_fixed("sample", shape.kernel(path_of("sample"), constants_),
                             shape_.workgroup / shape.subgroups(), arguments);
  }

  /// Latency bounds the ranking, so it is wide. A small tile keeps it small, for quick checks.
  Shape ranking_shape() const {
    const std::uint32_t most =
        std::min(builder_->device().limits.max_workgroup, shape_.workgroup >= 128 ? 1024U : 256U);
    return fit_shape(builder_->device(), std::bit_floor(most), 2, shape_.subgroup);
  }
  std::uint32_t ranking_gaps(std::uint64_t count) const {
    return std::min(gaps_for(builder_->device(), count, ranking_shape().workgroup), 256U);
  }

  void add_ranks(const std::string& kernel, std::uint32_t gaps, std::uint32_t groups,
                 NamedArguments arguments) const {
    constexpr std::uint32_t way_out_shared_bytes = 1024;
    const Shape shape = ranking_shape();
    // The owned keys and their tree are entries, which take twice the room of keys.
    builder_->require_shared_memory(ranking_bytes(top_.type, shape, gaps) + gaps * entry_bytes_ +
                                    way_out_shared_bytes);
    Constants constants = constants_;
    constants["TREE_LEVELS"] = std::countr_zero(gaps);
    arguments.insert(arguments.end(), {{"k", top_.k},
                                       {"source", builder_->port("input")},
                                       {"result", builder_->port("output")},
                                       {"result_index", builder_->port("values")}});
    builder_->dispatch_fixed("rank", shape.kernel(path_of(kernel), constants), groups, arguments);
  }

  PlanBuilder* builder_;
  TopK top_;
  Shape shape_;
  std::uint64_t items_;
  std::uint32_t k_;
  std::uint64_t entry_bytes_;
  Constants constants_;
};

void plan_threshold(PlanBuilder& builder, const TopK& top, const Shape& shape,
                    Threshold& settings) {
  ThresholdSteps steps(builder, top, shape);
  // Ranking so few items for each multiprocessor is quicker than another dispatch.
  constexpr std::uint64_t most_unsampled = 130;
  if (settings.missample == 0 &&
      builder.capacity() <= most_unsampled * builder.device().multiprocessors_or_guess()) {
    settings.presample = 0;
    steps.rank_all();
  } else {
    steps.rank_candidates(settings);
  }
}

}  // namespace

Algorithm top_k_by_threshold() {
  return with_settings<Threshold>({.name = "threshold",
                                   .parameters = tile_parameters({4, 8, 16}),
                                   .stresses = {{{"groups", "3"}, {"missample", "3"}}}},
                                  plan_threshold);
}

std::vector<Params> top_k_rare_paths() {
  // clang-format off
  std::vector<Params> paths{
      // A sample by every workgroup, and by a dispatch of its own.
      {{"n", "40000"}, {"type", "f32"}, {"k", "700"}, {"distribution", "normal"}, {"presample", "0"}},
      {{"n", "70000"}, {"type", "u64"}, {"k", "300"}, {"distribution", "sorted"}, {"presample", "1"}},
      {{"n", "70000"}, {"type", "i32"}, {"k", "300"}, {"distribution", "few-unique"}, {"presample", "1"}},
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
