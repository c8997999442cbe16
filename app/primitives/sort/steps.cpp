#include "primitives/sort/steps.hpp"

#include "base/errors.hpp"
#include "primitives/sort/histogram_shape.hpp"

namespace gpuprim {

SortSteps::SortSteps(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                     std::uint32_t digit_bits, std::uint32_t rounds)
    : builder_(&builder),
      problem_(problem),
      shape_(shape),
      key_bytes_(bytes_of(problem.key_type)),
      value_bytes_(problem.value_type ? bytes_of(*problem.value_type) : 0),
      radix_(1U << digit_bits),
      // With no bits to sort on, one pass on an empty digit copies the input to the output.
      passes_(std::max<std::uint32_t>(ceil_div(problem.bits.width(), digit_bits), 1)),
      rounds_(rounds),
      constants_(element_constants(problem.key_type)) {
  if (digit_bits > 8 && rounds == 0)
    throw Unsupported("digits of over 8 bits need values and rounds");
  const BitRange bits = problem.bits;
  arguments_ = {{"low_bit", bits.width() == 0 ? 0 : bits.low + pad_bits(problem.key_type)},
                {"key_bits", bits.width()}};
  constants_.insert({{"DIGIT_BITS", digit_bits},
                     {"PASSES", passes_},
                     {"DESCENDING", problem.descending},
                     {"SORT_VALUE_WORDS", value_bytes_ / 4},
                     {"INDEX_VALUES", problem.gives_indices},
                     {"PACKS_INDICES", 0},
                     {"INTERLEAVED", is_interleaved()},
                     {"WRITES_OFFSETS", 0},
                     {"ATOMIC_RANKS", 0},
                     {"MISRANK", 0},
                     {"FILLS_KEYS", 0}});
  // In a single pass each digit is a bucket, so the digits' starts are the buckets' offsets.
  if (problem.buckets != 0 && passes_ == 1) {
    define("WRITES_OFFSETS", 1);
    share("offsets", builder.port("offsets"));
    share("buckets", problem.buckets);
  }
  const Slice input = builder.port("input");
  const Slice output = builder.port("output");
  if (problem.gives_indices) {
    const std::uint32_t bits_below_top_digit = (passes_ - 1) * digit_bits;
    if (rounds == 0 && key_bytes_ == 4 &&
        builder.capacity() <= std::uint64_t{1} << bits_below_top_digit)
      define("PACKS_INDICES", 1);
    // The last pass stores no keys, and with interleaved pairs no other pass uses the output.
    const Slice keys = is_interleaved() ? output : builder.add_item_buffer("keys", key_bytes_);
    add_ping_pong("keys", input, keys, key_bytes_);
    add_ping_pong("values", output, output, value_bytes_);  // The first pass reads no values.
    return;
  }
  add_ping_pong("keys", input, output, key_bytes_);
  if (has_values())
    add_ping_pong("values", builder.port("input_values"), builder.port("values"), value_bytes_);
}

Slice SortSteps::share_buffer(const std::string& argument, const std::string& name, BufferRole role,
                              const sort_layout::Layout& layout) {
  const Slice buffer = builder_->add_buffer(name, role, layout.bytes);
  share(argument, buffer);
  constants_.insert(layout.macros.begin(), layout.macros.end());
  return buffer;
}

Kernel SortSteps::kernel(const std::string& name, const Constants& more) const {
  return kernel(shape_, name, more);
}

Kernel SortSteps::kernel(const Shape& shape, const std::string& name, Constants more) const {
  more.insert(constants_.begin(), constants_.end());
  return shape.kernel(fmt::format("sort/{}.comp", name), more);
}

NamedArguments SortSteps::arguments(const NamedArguments& more) const {
  NamedArguments all = arguments_;
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Constants SortSteps::scatter_constants(sort_layout::ScatterOptions options) const {
  // The kernels keep local ranks in 16 bits.
  if (shape_.tile() > 0xFFFF) throw Unsupported("a sort's tile must hold under 65536 items");
  if (has_values()) options.rounds = rounds_;
  const std::uint32_t staged_words =
      rounds_ == 0 ? item_words() : ceil_div(key_bytes_, 4) + value_bytes_ / 4;
  sort_layout::Layout memory = sort_layout::scatter_memory(shape_, radix_, staged_words, options);
  builder_->require_shared_memory(memory.bytes);
  memory.macros["ALIGNED_RUNS"] = options.aligned_runs ? 1 : 0;
  return memory.macros;
}

void SortSteps::add_pass_step(const std::string& name, const Kernel& kernel, std::uint32_t pass,
                              std::optional<WrittenGrid> grids) const {
  const std::string step = fmt::format("{} {}", name, pass);
  const NamedArguments all = arguments({{"pass", pass}});
  if (grids) {
    const Slice place = grids->place + std::uint64_t{quad_bytes} * pass;
    builder_->dispatch_indirect(step, kernel, {place, grids->writer}, all);
  } else {
    builder_->dispatch(step, kernel, {shape_.tile()}, all);
  }
}

void SortSteps::add_histogram(sort_layout::StateBlock states, Constants constants,
                              NamedArguments more) {
  const std::uint64_t capacity = builder_->capacity();
  share_buffer("tables", "tables", BufferRole::scratch,
               sort_layout::tables(radix_, states, builder_->room()));
  share_buffer("global_histogram", "totals", BufferRole::persistent,
               sort_layout::global_histogram(radix_, passes_));
  const HistogramShape histogram = histogram_shape(*this);
  constants["BIN_COPIES"] = histogram.bin_copies;
  more.emplace_back("source", builder_->port("input"));
  builder_->dispatch("histogram", kernel(histogram.shape, "common/histogram", constants),
                     strided_extent(capacity, histogram.shape.tile(), histogram.groups),
                     arguments(more));
}

WrittenGrid SortSteps::add_histogram_with_grids(sort_layout::StateBlock states) {
  const Slice grids = builder_->add_buffer("scatter grids", BufferRole::scratch,
                                           std::uint64_t{quad_bytes} * passes_);
  const Slice finished = builder_->add_buffer("finished", BufferRole::persistent, 4);
  add_histogram(states,
                {{"WRITES_GRIDS", 1},
                 {"HANDLES_IDLING", 1},
                 {"SCATTER_TILE", shape_.tile()},
                 {"MAX_ROW", builder_->device().limits.max_groups[0]}},
                {{"grids", grids}, {"finished", finished}});
  return {grids, builder_->last_step()};
}

void SortSteps::add_bucket_offsets() const {
  if (problem_.buckets == 0 || passes_ == 1) return;
  const std::uint32_t buckets = problem_.buckets;
  builder_->dispatch_fixed(
      "offsets",
      plain_kernel("sort/common/bucket_offsets.comp", element_constants(problem_.key_type)),
      ceil_div(buckets + 1, plain_workgroup),
      {{"sorted", builder_->port("output")},
       {"offsets", builder_->port("offsets")},
       {"buckets", buckets}});
}

void SortSteps::add_ping_pong(const std::string& name, Slice input, Slice output,
                              std::uint32_t item_bytes) {
  share(name + "_in", input);
  share(name + "_out", output);
  if (is_interleaved()) item_bytes = key_bytes_ + value_bytes_;
  // A single pass goes straight from the input to the output.
  share(name + "_alternate",
        passes_ == 1 ? output : builder_->add_item_buffer("spare " + name, item_bytes));
}

}  // namespace gpuprim
