#include "primitives/sort/steps.hpp"

#include "base/errors.hpp"

namespace gpuprim {

SortSteps::SortSteps(PlanBuilder& builder, const Sort& problem, const Shape& shape,
                     std::uint32_t digit_bits)
    : builder_(&builder),
      problem_(problem),
      shape_(shape),
      key_bytes_(bytes_of(problem.key_type)),
      value_bytes_(problem.value_type ? bytes_of(*problem.value_type) : 0),
      radix_(1U << digit_bits),
      // With no bits to sort on, one pass on an empty digit copies the input to the output.
      passes_(std::max<std::uint32_t>(ceil_div(problem.bits.width(), digit_bits), 1)),
      constants_(element_constants(problem.key_type)) {
  const BitRange bits = problem.bits;
  arguments_ = {{"low_bit", bits.width() == 0 ? 0 : bits.low}, {"key_bits", bits.width()}};
  constants_.insert({{"DIGIT_BITS", digit_bits},
                     {"PASSES", passes_},
                     {"DESCENDING", problem.descending},
                     {"SORT_VALUE_WORDS", value_bytes_ / 4},
                     {"INDEX_VALUES", problem.gives_indices},
                     {"PACKS_INDICES", 0},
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
    if (key_bytes_ == 4 && builder.capacity() <= std::uint64_t{1} << bits_below_top_digit)
      define("PACKS_INDICES", 1);
    const std::uint64_t bytes = builder.capacity() * key_bytes_;
    add_ping_pong("keys", input, builder.add_buffer("keys", BufferRole::scratch, bytes),
                  key_bytes_);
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
  sort_layout::Layout memory = sort_layout::scatter_memory(shape_, radix_, item_words(), options);
  builder_->require_shared_memory(memory.bytes);
  memory.macros["ALIGNED_RUNS"] = options.aligned_runs ? 1 : 0;
  return memory.macros;
}

void SortSteps::add_pass_step(const std::string& name, const Kernel& kernel,
                              std::uint32_t pass) const {
  builder_->dispatch(fmt::format("{} {}", name, pass), kernel, {shape_.tile()},
                     arguments({{"pass", pass}}));
}

void SortSteps::add_histogram(sort_layout::StateBlock states) {
  // Each workgroup adds all its bins to the global histogram with atomics. A small sort therefore
  // gets few workgroups, and a tile size that gives each of them about two tiles.
  constexpr std::uint64_t least_groups = 128;
  constexpr std::uint64_t most_groups = 528;
  constexpr std::uint64_t items_per_group = 16384;
  constexpr std::uint32_t most_bytes_per_thread = 64;
  const std::uint64_t capacity = builder_->capacity();
  share_buffer("tables", "tables", BufferRole::scratch,
               sort_layout::tables(radix_, states, capacity));
  share_buffer("global_histogram", "totals", BufferRole::persistent,
               sort_layout::global_histogram(radix_, passes_));
  Shape shape = shape_;
  const std::uint64_t rows = builder_->row_count();
  const std::uint64_t vectors = ceil_div(capacity * rows, std::uint64_t{4} * shape.workgroup);
  shape.items = std::clamp<std::uint64_t>(4 * ceil_div(vectors, 2 * least_groups), 4,
                                          most_bytes_per_thread / key_bytes_);
  const std::uint32_t groups =
      ceil_div(std::clamp(capacity * rows / items_per_group, least_groups, most_groups), rows);
  builder_->dispatch("histogram", kernel(shape, "common/histogram", {}),
                     strided_extent(capacity, shape.tile(), groups),
                     arguments({{"source", builder_->port("input")}}));
}

void SortSteps::add_bucket_offsets() const {
  if (problem_.buckets == 0 || passes_ == 1) return;
  const std::uint32_t buckets = problem_.buckets;
  builder_->dispatch_fixed("offsets", plain_kernel("sort/common/bucket_offsets.comp"),
                           ceil_div(buckets + 1, plain_workgroup),
                           {{"sorted", builder_->port("output")},
                            {"offsets", builder_->port("offsets")},
                            {"buckets", buckets}});
}

void SortSteps::add_ping_pong(const std::string& name, Slice input, Slice output,
                              std::uint32_t item_bytes) {
  share(name + "_in", input);
  share(name + "_out", output);
  // A single pass goes straight from the input to the output.
  share(name + "_alternate", passes_ == 1
                                 ? output
                                 : builder_->add_buffer("spare " + name, BufferRole::scratch,
                                                        builder_->capacity() * item_bytes));
}

}  // namespace gpuprim
