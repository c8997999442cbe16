#include "primitives/sort_plan.hpp"

#include <bit>

#include "data/errors.hpp"
#include "primitives/lookback.hpp"

namespace gpuprim {
namespace {

/// kernels/sort/digits.glsl maps the words before the bins.
constexpr std::uint32_t header_bytes = 256;
constexpr std::uint32_t histogram_groups = 528;
constexpr std::uint32_t histogram_bytes_per_thread = 64;

NamedArguments joined(NamedArguments arguments, const NamedArguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

/// What the two algorithms share: the passes, their buffers and their kernels' macros.
class SortPlan {
 public:
  SortPlan(PlanBuilder& builder, const Case& subject, const Shape& shape, const Tuning& tuning)
      : builder_(&builder), subject_(&subject), shape_(shape) {
    const BitRange bits = sorted_bits(subject);
    const std::uint32_t digit_bits = tuning.at("digit_bits");
    radix_ = 1U << digit_bits;
    // With no bits, one pass on an empty digit is the copy.
    passes_ = std::max<std::uint32_t>(ceil_div(bits.width(), digit_bits), 1);
    const std::uint32_t key_bytes = bytes_of(subject.type());
    const std::uint32_t value_bytes = subject.value_type() ? bytes_of(*subject.value_type()) : 0;
    if (shape.tile() > 0xFFFF) throw Unsupported("a sort's tile must hold under 65536 items");
    // kernels/sort/scatter.glsl maps this memory.
    const std::uint32_t counter_bytes = 4 * radix_ * shape.subgroups();
    const std::uint32_t stage_bytes = shape.tile() * std::max(key_bytes, value_bytes);
    builder.require_shared_memory(
        (value_bytes == 0 ? counter_bytes + stage_bytes : std::max(counter_bytes, stage_bytes)) +
        4 * radix_ + shape.library_shared_bytes());

    constants_ = element_constants(subject.type());
    constants_.insert({{"DIGIT_BITS", digit_bits},
                       {"PASSES", passes_},
                       {"DESCENDING", subject.is("order", "descending")},
                       {"CARGO_WORDS", value_bytes / 4},
                       {"ATOMIC_RANKS", 0},
                       {"MISRANK", 0},
                       {"ALIGNED_RUNS", 0}});
    shared_ = {{"low_bit", bits.width() == 0 ? 0 : bits.low}, {"key_bits", bits.width()}};
    add_route("keys", "input", "output", key_bytes);
    if (value_bytes != 0) add_route("values", "input_values", "values", value_bytes);
  }

  void add_onesweep(const Tuning& tuning) {
    Constants constants = lookback_constants(*builder_, shape_, tuning);

    const auto switch_on = [&](const std::string& name, bool applies) {
      const std::uint32_t value = applies ? tuning.at(name) : 0;
      constants[upper_case(name)] = value;
      builder_->plan().params[name] = std::to_string(value);
    };
    const bool has_values = subject_->value_type().has_value();
    // Atomic ranks are checked on the keys alone, which show only this much.
    switch_on("atomic_ranks", !has_values && !subject_->has("bits"));
    switch_on("misrank", constants.at("ATOMIC_RANKS") == 1);
    switch_on("aligned_runs", has_values && radix_ == shape_.workgroup && shape_.subgroup > 1);
    // Each tile's states take as much room as the bins.
    const std::uint32_t bin_bytes = 4 * passes_ * radix_;
    const Slice tables = add_tables(bin_bytes * (1 + tiles()));
    builder_->clear(tables, header_bytes + bin_bytes, bin_bytes, shape_.tile());
    add_histogram();
    add_prefix("prefix", 0, passes_);
    for (std::uint32_t pass = 0; pass < passes_; ++pass) {
      add_pass_step("scatter", kernel("onesweep", constants), pass, {});
    }
    add_offsets();
  }

  void add_count_scan_scatter() {
    add_tables(4 * passes_ * radix_);
    const NamedArguments counts{
        {"counts", builder_->add_buffer("counts", BufferRole::scratch, 4 * tiles() * radix_)},
        {"row_length", static_cast<std::uint32_t>(tiles())}};
    for (std::uint32_t pass = 0; pass < passes_; ++pass) {
      add_pass_step("count", kernel("count"), pass, counts);
      builder_->dispatch_fixed(fmt::format("scan {}", pass), kernel("scan_counts"), radix_,
                               joined(joined(shared_, counts), {{"pass", pass}}));
      add_prefix(fmt::format("prefix {}", pass), pass, 1);
      add_pass_step("scatter", kernel("scatter"), pass, counts);
    }
    add_offsets();
  }

 private:
  std::uint64_t tiles() const { return ceil_div(builder_->capacity(), shape_.tile()); }
  std::uint32_t buckets() const { return subject_->number("buckets"); }

  Kernel kernel(const std::string& name, Constants constants = {}) const {
    constants.insert(constants_.begin(), constants_.end());
    return shape_.kernel(fmt::format("sort/{}.comp", name), constants);
  }

  void add_route(const std::string& name, const std::string& input, const std::string& output,
                 std::uint32_t item_bytes) {
    const Slice spare = passes_ == 1 ? builder_->port(output)
                                     : builder_->add_buffer("spare " + name, BufferRole::scratch,
                                                            builder_->capacity() * item_bytes);
    routes_ = joined(routes_, {{name + "_in", builder_->port(input)},
                               {name + "_out", builder_->port(output)},
                               {name + "_spare", spare}});
  }

  Slice add_tables(std::uint64_t bytes) {
    const Slice tables = builder_->add_buffer("tables", BufferRole::scratch, header_bytes + bytes);
    shared_.emplace_back("tables", tables);
    return tables;
  }

  void add_histogram() {
    // Whole vectors, and no more items than the scatter's, so that small sorts spread out too.
    const std::uint32_t items = std::min<std::uint32_t>(
        ceil_div(shape_.items, 4) * 4, histogram_bytes_per_thread / bytes_of(subject_->type()));
    const Extent extent =
        strided_extent(builder_->capacity(), shape_.workgroup * items, histogram_groups);
    builder_->dispatch("histogram", kernel("histogram", {{"ITEMS", items}}), extent,
                       joined(shared_, {{"source", builder_->port("input")}}));
  }

  void add_prefix(const std::string& name, std::uint32_t first_pass, std::uint32_t passes) {
    // After a single pass, where the digits start is where the buckets do.
    const bool writes_offsets = subject_->has("buckets") && passes_ == 1;
    NamedArguments arguments = joined(shared_, {{"pass", first_pass}});
    if (writes_offsets) {
      arguments =
          joined(arguments, {{"offsets", builder_->port("offsets")}, {"buckets", buckets()}});
    }
    builder_->dispatch_fixed(name, kernel("prefix", {{"WRITES_OFFSETS", writes_offsets}}), passes,
                             arguments);
  }

  void add_pass_step(const std::string& name, const Kernel& step_kernel, std::uint32_t pass,
                     const NamedArguments& more) {
    builder_->dispatch(fmt::format("{} {}", name, pass), step_kernel, {shape_.tile()},
                       joined(joined(joined(shared_, routes_), more), {{"pass", pass}}));
  }

  void add_offsets() {
    if (!subject_->has("buckets") || passes_ == 1) return;
    builder_->dispatch_fixed("offsets", plain_kernel("sort/offsets.comp"),
                             ceil_div(buckets() + 1, plain_workgroup),
                             {{"sorted", builder_->port("output")},
                              {"offsets", builder_->port("offsets")},
                              {"buckets", buckets()}});
  }

  PlanBuilder* builder_;
  const Case* subject_;
  Shape shape_;
  std::uint32_t radix_;
  std::uint32_t passes_;
  Constants constants_;
  /// The arguments of every kernel that includes digits.glsl.
  NamedArguments shared_;
  NamedArguments routes_;
};

void plan_onesweep(PlanBuilder& builder, const Case& subject, const Shape& shape,
                   const Tuning& tuning) {
  SortPlan(builder, subject, shape, tuning).add_onesweep(tuning);
}

void plan_count_scan_scatter(PlanBuilder& builder, const Case& subject, const Shape& shape,
                             const Tuning& tuning) {
  SortPlan(builder, subject, shape, tuning).add_count_scan_scatter();
}

}  // namespace

BitRange sorted_bits(const Case& subject) {
  if (!subject.has("buckets")) return subject.bits();
  return {0, static_cast<std::uint32_t>(std::bit_width(subject.number("buckets") - 1))};
}

std::vector<Algorithm> sort_algorithms() {
  const std::vector<std::uint32_t> items{4, 6, 8, 12, 15, 19, 23, 30, 37, 46};
  // A mask with a bit for each pass sets the least width.
  const TuningParameter digit_bits{"digit_bits", 2, 8, {}};
  const auto onesweep = lookback_parameters({digit_bits,
                                             {"atomic_ranks", 0, 1, {0, 1}},
                                             {"aligned_runs", 0, 1, {0, 1}},
                                             {"misrank", 0, 1, {}}});
  return {{"onesweep",
           tile_parameters(items, onesweep),
           plan_onesweep,
           {stalled_tiles(),
            {{"atomic_ranks", "1"}, {"misrank", "1"}, {"values", "none"}, {"bits", ""}}}},
          {"count-scan-scatter", tile_parameters(items, {digit_bits}), plan_count_scan_scatter}};
}

}  // namespace gpuprim
