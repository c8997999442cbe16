#include "primitives/sort/baselines.hpp"

#include <atomic>
#include <bit>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "data/order.hpp"
#include "primitives/segments/baselines.hpp"
#include "primitives/sort/cub/calls.hpp"

namespace gpuprim {
namespace {

using Baselines = std::vector<Baseline>;
using RadixCall = LibraryFunction (*)(const Sort&, bool double_buffer);

LibraryFunction radix_call(const Sort& sort, bool double_buffer) {
  if (is_narrow(sort.key_type)) return GPUPRIM_CUB_CALL(cub_radix_sort_16, sort, double_buffer);
  if (bytes_of(sort.key_type) == 4) return GPUPRIM_CUB_CALL(cub_radix_sort_32, sort, double_buffer);
  return GPUPRIM_CUB_CALL(cub_radix_sort_64, sort, double_buffer);
}

LibraryFunction segmented_radix_call(const Sort& sort, bool double_buffer) {
  return GPUPRIM_CUB_CALL(cub_segmented_radix_sort, sort, double_buffer);
}

Params ping_pong_of(const Sort& sort) {
  Params pairs{{"input", "output"}};
  if (sort.value_type) pairs["input_values"] = "values";
  return pairs;
}

/// With and without DoubleBuffer. A name ends in the bits, as in `cub[0:45]`, unless they are all.
void add_radix_sorts(Baselines& all, const std::string& name, RadixCall call, const Sort& sort) {
  const std::string bits = sort.bits.width() == bits_of(sort.key_type)
                               ? ""
                               : fmt::format("[{}:{}]", sort.bits.low, sort.bits.high);
  all.push_back({call(sort, false), name + bits});
  // With no bits to sort on, it would do nothing where a copy is due.
  if (sort.bits.width() != 0)
    all.push_back({call(sort, true), name + "-double-buffer" + bits, ping_pong_of(sort)});
}

void add_merge_sort(Baselines& all, const std::string& name, const Sort& sort) {
  if (sort.bits.width() != 0)
    all.push_back({GPUPRIM_CUB_CALL(cub_merge_sort, sort), name + "-merge", ping_pong_of(sort)});
}

/// Each type and order would add to the time of a build.
void require_built(const Sort& sort) {
  const ElementType type = sort.key_type;
  if (is_narrow(type) && ((type != ElementType::u16 && !is_float(type)) || sort.descending ||
                          sort.value_type == ElementType::u64 || !sort.is_on_whole_keys)) {
    throw Unsupported(
        "for narrow keys, CUB is built for ascending sorts of whole u16, f16 and bf16 keys with no "
        "u64 values only");
  }
}

ElementType unsigned_like(ElementType float_type) {
  if (is_narrow(float_type)) return ElementType::u16;
  return bytes_of(float_type) == 4 ? ElementType::u32 : ElementType::u64;
}

/// The sort as a caller who knows the keys would ask for it. Floats that are never negative are in
/// the order of their bits, so they become integers.
Sort narrowed(Sort sort, const Array& keys) {
  sort.bits = bits_in_use(keys, sort.bits);
  const ElementType type = sort.key_type;
  if (is_float(type) && sort.bits.high < bits_of(type) && keys.bits(0) < sign_bit(type))
    sort.key_type = unsigned_like(type);
  return sort;
}

/// CUB is tuned for each type, so the sort as it was asked for can be the faster one.
void add_radix_sorts(Baselines& all, const std::string& name, RadixCall call, const Sort& sort,
                     const Sort& narrow) {
  if (narrow.key_type != sort.key_type) add_radix_sorts(all, name, call, sort);
  add_radix_sorts(all, name, call, narrow);
}

/// Plain sorts of keys that have their segment in their top bits. Neither the packing nor the
/// unpacking is timed.
Baselines packed_sorts(const Sort& sort, std::uint64_t items) {
  Sort packed = sort;
  packed.bits.high += std::bit_width(std::max<std::uint64_t>(sort.segments.count, 1) - 1);
  const ElementType type = packed.bits.high <= 32 ? ElementType::u32 : ElementType::u64;
  packed.key_type = type;
  Baselines all;
  add_radix_sorts(all, "cub-packed", radix_call, packed);
  add_merge_sort(all, "cub-packed", packed);
  for (Baseline& way : all) {
    way.renamed = {{"input", "packed keys"}, {"output", "sorted packed keys"}};
    way.own_buffers = {{.name = "segment keys", .bytes = 4 * items},
                       {.name = "sorted packed keys", .bytes = bytes_of(type) * items}};
    way.own_inputs = {{.name = "packed keys", .bytes = bytes_of(type) * items}};
    way.before = {GPUPRIM_CUB_CALL(cub_pack_keys, sort, type)};
    if (!sort.gives_indices) way.after = GPUPRIM_CUB_CALL(cub_unpack_keys, sort, type);
  }
  return all;
}

Baselines segmented_sorts(const Sort& sort, const Sort& narrow, std::uint64_t items) {
  if ((sort.key_type != ElementType::f32 && sort.key_type != ElementType::u32) ||
      sort.value_type == ElementType::u64 || sort.descending || !sort.is_on_whole_keys) {
    throw Unsupported(
        "for rows and segments, CUB is built for ascending sorts of whole u32 and f32 keys with no "
        "u64 values only");
  }
  Baselines all{{GPUPRIM_CUB_CALL(cub_segmented_sort, sort)}};
  // This one has a workgroup for each segment, and takes seconds for millions of short ones.
  constexpr std::uint64_t few_segments = 1 << 17;
  constexpr std::uint64_t long_segment = 2048;
  if (sort.segments.count <= std::max(few_segments, items / long_segment))
    add_radix_sorts(all, "cub-radix", segmented_radix_call, sort, narrow);
  std::ranges::move(packed_sorts(narrow, items), std::back_inserter(all));
  return all;
}

/// The indices are the values of a sort of pairs, and are made before the timed region.
void give_indices(Baseline& way, const Array& keys) {
  way.own_inputs.push_back({.name = "segment indices", .bytes = 4 * keys.size()});
  way.renamed.insert({{"input_values", "segment indices"}, {"values", "output"}});
  if (way.renamed.emplace("output", "sorted keys").second)
    way.own_buffers.push_back({.name = "sorted keys", .bytes = keys.size_bytes()});
}

}  // namespace

BitRange bits_in_use(const Array& keys, BitRange bits) {
  if (bits.width() == 0) return bits;
  std::atomic<std::uint64_t> differing = 0;
  for_each_block(keys.size(), [&](Block block) {
    std::uint64_t own = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) own |= keys.bits(i) ^ keys.bits(0);
    differing |= own;
  });
  const std::uint64_t used = differing & (~std::uint64_t{0} >> (64 - bits.width()) << bits.low);
  if (used == 0) return bits;
  return {static_cast<std::uint32_t>(std::countr_zero(used)),
          static_cast<std::uint32_t>(std::bit_width(used))};
}

Baselines sort_baselines(const Sort& sort, const Arrays& inputs) {
  const Array& keys = inputs.at("input");
  require_built(sort);
  require_plain_order(keys);
  const Sort narrow = narrowed(sort, keys);
  Baselines all;
  if (sort.segments.is_plain()) {
    add_radix_sorts(all, "cub", radix_call, sort, narrow);
    add_merge_sort(all, "cub", sort);
  } else {
    all = segmented_sorts(sort, narrow, keys.size());
  }
  for (Baseline& way : all) {
    if (sort.buckets != 0) way.missing_outputs = {"offsets"};
    if (sort.gives_indices) give_indices(way, keys);
    if (sort.gives_indices || !sort.segments.is_plain()) prepare_segments(way, sort.segments);
  }
  return all;
}

}  // namespace gpuprim
