#include "primitives/sort_steps.hpp"

#include <bit>

#include "base/errors.hpp"

namespace gpuprim {

BitRange sorted_bits(const Case& subject) {
  if (!subject.has("buckets")) return Sort(subject).bits;
  return {0, static_cast<std::uint32_t>(std::bit_width(Sort(subject).buckets - 1))};
}

SortSteps::SortSteps(PlanBuilder& builder, const Case& subject, const Shape& shape,
                     const Tuning& tuning)
    : builder_(&builder),
      subject_(&subject),
      shape_(shape),
      key_bytes_(bytes_of(subject.type())),
      value_bytes_(Sort(subject).value_type ? bytes_of(*Sort(subject).value_type) : 0),
      radix_(1U << tuning.at("digit_bits")),
      constants_(element_constants(subject.type())) {
  const BitRange bits = sorted_bits(subject);
  // With no bits, one pass on an empty digit is the copy.
  passes_ = std::max<std::uint32_t>(ceil_div(bits.width(), tuning.at("digit_bits")), 1);
  // After a single pass, where the digits start is where the buckets do.
  const bool writes_offsets = subject.has("buckets") && passes_ == 1;
  constants_.insert({{"DIGIT_BITS", tuning.at("digit_bits")},
                     {"PASSES", passes_},
                     {"DESCENDING", subject.is("order", "descending")},
                     {"CARGO_WORDS", value_bytes_ / 4},
                     {"WRITES_OFFSETS", writes_offsets},
                     {"ATOMIC_RANKS", 0},
                     {"MISRANK", 0},
                     {"ALIGNED_RUNS", 0},
                     {"FILLS_KEYS", 0},
                     {"TOP_SCATTERS", 0}});
  arguments_ = {{"low_bit", bits.width() == 0 ? 0 : bits.low}, {"key_bits", bits.width()}};
  if (writes_offsets) {
    share("offsets", builder.port("offsets"));
    share("buckets", Sort(subject).buckets);
  }
  add_route("keys", "input", "output", key_bytes_);
  if (has_values()) add_route("values", "input_values", "values", value_bytes_);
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

void SortSteps::require_scatter_memory(bool stages_while_ranking) const {
  if (shape_.tile() > 0xFFFF) throw Unsupported("a sort's tile must hold under 65536 items");
  // kernels/sort/scatter.glsl, store_by_run.glsl and fill.glsl map this memory.
  const std::uint32_t counter_bytes = 4 * radix_ * shape_.subgroups();
  const std::uint32_t stage_bytes = shape_.tile() * item_bytes();
  const std::uint32_t long_run_bytes = constants_.at("ALIGNED_RUNS") == 1 ? 256 : 0;
  const std::uint32_t start_bytes = constants_.at("FILLS_KEYS") == 1 ? 4 * radix_ + 4 : 0;
  builder_->require_shared_memory(
      (stages_while_ranking ? counter_bytes + stage_bytes : std::max(counter_bytes, stage_bytes)) +
      4 * radix_ + long_run_bytes + start_bytes + shape_.library_shared_bytes());
}

void SortSteps::add_offsets() const {
  if (!subject_->has("buckets") || passes_ == 1) return;
  const std::uint32_t buckets = Sort(*subject_).buckets;
  builder_->dispatch_fixed("offsets", plain_kernel("sort/offsets.comp"),
                           ceil_div(buckets + 1, plain_workgroup),
                           {{"sorted", builder_->port("output")},
                            {"offsets", builder_->port("offsets")},
                            {"buckets", buckets}});
}

void SortSteps::add_route(const std::string& name, const std::string& input,
                          const std::string& output, std::uint32_t item_bytes) {
  share(name + "_in", builder_->port(input));
  share(name + "_out", builder_->port(output));
  share(name + "_spare", passes_ == 1 ? builder_->port(output)
                                      : builder_->add_buffer("spare " + name, BufferRole::scratch,
                                                             builder_->capacity() * item_bytes));
}

}  // namespace gpuprim
