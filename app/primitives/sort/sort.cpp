// The contracts of radix-sort and bucket-sort.
#include "primitives/sort/sort.hpp"

#include <bit>

#include "base/errors.hpp"
#include "data/order.hpp"
#include "primitives/common/buckets.hpp"
#include "primitives/common/values.hpp"
#include "primitives/segments/segments.hpp"
#include "primitives/sort/algorithms.hpp"
#include "primitives/sort/baselines.hpp"
#include "primitives/sort/contract.hpp"
#include "primitives/sort/reference.hpp"

namespace gpuprim {
namespace {

/// A sort that takes no values carries the keys' indices.
bool carries_indices(const Case& subject) { return !subject.primitive->has_axis("values"); }

BitRange bits_axis_of(const Case& subject) {
  if (!subject.has("bits")) return {0, bits_of(subject.type())};
  const Names ends = split(subject.values.at("bits"), ':');
  return {static_cast<std::uint32_t>(std::stoul(ends[0])),
          static_cast<std::uint32_t>(std::stoul(ends[1]))};
}

Names parse_bit_range(const std::string& text) {
  const Names ends = split(text, ':');
  if (ends.size() != 2) throw InputError("{} is not LO:HI, such as 8:24", in_quotes(text));
  const std::uint64_t low = evaluate(ends[0], 0, 64);
  return {fmt::format("{}:{}", low, evaluate(ends[1], low, 64))};
}

const Axis& bits_axis() {
  static const Axis axis{
      .name = "bits",
      .help = "LO:HI sorts unsigned keys on bits [LO, HI) alone",
      .parse = parse_bit_range,
      .in_profiles = Axis::InProfiles::unless_default,
      .edge_values = {"", "0:0", "0:24", "5:18", "8:64"},
      .brief_values = {"", "3:14"},
      .unset_value =
          [](const Case& subject) { return fmt::format("0:{}", bits_of(subject.type())); },
      .variables =
          [](const Case& subject) {
            const BitRange bits = bits_axis_of(subject);
            return Variables{{"low_bit", bits.low}, {"high_bit", bits.high}};
          }};
  return axis;
}

void settle_bits(Case& subject) {
  if (!subject.has("bits")) return;
  const ElementType type = subject.type();
  const BitRange bits = bits_axis_of(subject);
  // A manifest's `supports` may name the whole key in this way for any type.
  if (bits.low == 0 && bits.high == bits_of(type)) {
    subject.values.erase("bits");
  } else if (!is_unsigned(type)) {
    throw InputError("bits needs an unsigned key (u8, u16, u32 or u64), not {}", name_of(type));
  } else if (bits.high > bits_of(type)) {
    throw InputError("bits {} reaches past the {} bits of {}", subject.values.at("bits"),
                     bits_of(type), name_of(type));
  }
}

void settle_buckets(const Case& subject) {
  const std::uint64_t most = all_bits(subject.type()) + 1;
  if (subject.number("buckets") > most && is_narrow(subject.type()))
    throw InputError("{} keys fill at most {} buckets", name_of(subject.type()), most);
}

void require_keys_below_buckets(const Sort& sort, const Array& keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.bits(i) >= sort.buckets) {
      throw InputError("the key at index {} is {}, but with {} buckets keys go up to {}", i,
                       keys.bits(i), sort.buckets, sort.buckets - 1);
    }
  }
}

std::vector<ExtraInput> extra_inputs(const Case& subject) {
  const auto type = Sort(subject).value_type;
  std::vector<ExtraInput> inputs = segment_inputs(subject);
  if (type) inputs.insert(inputs.begin(), values_input(*type, subject.n()));
  return inputs;
}

std::vector<Port> outputs(const Case& subject) {
  const Sort sort = subject;
  std::vector<Port> ports{output_per_item(subject)};
  if (sort.value_type) ports.push_back(values_output(*sort.value_type, subject.n()));
  if (sort.buckets != 0) ports.push_back({"offsets", ElementType::u32, sort.buckets + 1});
  return ports;
}

void require_verifiable(const Sort& sort, const Leeway& leeway) {
  if (!leeway.is_stable && sort.buckets == 0 && !sort.is_on_whole_keys)
    throw Unsupported("an unstable sort is verified on whole keys only");
}

Primitive any_sort() {
  return {.adapt_recipe = adapt_sort_recipe,
          .extra_inputs = extra_inputs,
          .outputs = outputs,
          .reference = sort_reference,
          .check_leeway = require_verifiable,
          .has_numpy_rules = true,
          .baselines = sort_baselines,
          .scrutiny = {.is_slow_on_software = true, .is_surveyed = true}};
}

}  // namespace

Sort::Sort(const Case& subject)
    : key_type(subject.type()),
      value_type(carries_indices(subject) ? ElementType::u32 : carried_type(subject)),
      descending(subject.is("order", "descending")),
      buckets(subject.has("buckets") ? subject.number("buckets") : 0),
      bits(buckets == 0 ? bits_axis_of(subject)
                        : BitRange{0, static_cast<std::uint32_t>(std::bit_width(buckets - 1))}),
      is_on_whole_keys(!subject.has("bits")),
      gives_indices(carries_indices(subject)),
      kept(subject.primitive->has_axis("k") ? subject.number("k") : ~0U),
      segments(subject) {}

const Axis& order_axis() {
  static const Axis axis{
      .name = "order",
      .default_value = "ascending",
      .help = "of radix-sort and argsort, and of top-k, where the default is descending",
      .choices = {"ascending", "descending"},
      .in_profiles = Axis::InProfiles::unless_default,
      .variables = [](const Case& subject) {
        return Variables{{"descending", subject.is("order", "descending")}};
      }};
  return axis;
}

/// A sort's identity is the key that sorts last, which kernels also use as padding.
void adapt_sort_recipe(const Sort& sort, Recipe& recipe) {
  recipe.identity = bits_at_rank(sort.key_type, sort.descending ? 0 : all_bits(sort.key_type));
  if (sort.buckets == 0) return;
  recipe.key_limit = sort.buckets;
  recipe.has_stray_keys = false;
}

Primitive radix_sort_primitive() {
  Primitive sort = any_sort();
  sort.name = "radix-sort";
  sort.summary =
      "output has the input's keys in `order`, stably. With bits LOW:HIGH, only bits LOW to HIGH - "
      "1 are compared. With values, the key at place i of the sort's input takes input_values[i] "
      "along to values.";
  sort.summary += segments_summary;
  sort.axes = {&type_axis(), &values_axis(), &order_axis(),
               &bits_axis(), &row_axis(),    &segments_axis()};
  sort.settle = [](Case& subject) {
    settle_bits(subject);
    settle_segments(subject);
  };
  sort.algorithms = radix_sort_algorithms();
  sort.algorithms.push_back(narrow_counting_algorithm());
  sort.scrutiny.rare_paths = radix_sort_rare_paths();
  return sort;
}

Primitive bucket_sort_primitive() {
  Primitive sort = any_sort();
  sort.name = "bucket-sort";
  sort.summary =
      "output has the input's keys, which must be less than `buckets`, in ascending order, stably. "
      "With values, the key at place i of the sort's input takes input_values[i] along to values. "
      "offsets has where each bucket starts, and then the number of items.";
  sort.axes = {&values_axis(), &buckets_axis()};
  sort.defaults = {{"type", "u32"}, {"values", "u32"}};
  sort.other_values = {{"type", {"u16", "u8"}}};
  sort.settle = settle_buckets;
  sort.check_input = require_keys_below_buckets;
  sort.input_rule = "keys below buckets";
  sort.algorithms = bucket_sort_algorithms();
  sort.scrutiny.rare_paths = bucket_sort_rare_paths();
  return sort;
}

}  // namespace gpuprim
