#include <boost/config.hpp>
#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>

#include "data/errors.hpp"
#include "data/order.hpp"
#include "data/parallel.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/sort/algorithms.hpp"

namespace gpuprim {
namespace {

/// An item's place in the wanted order, then in the input. No two are equal, so any sort of them
/// is the stable sort. As one number, the library sorts them without branches.
std::uint64_t entry_of(std::uint32_t rank, std::uint32_t index) {
  return std::uint64_t{rank} << 32 | index;
}
boost::uint128_type entry_of(std::uint64_t rank, std::uint32_t index) {
  return boost::uint128_type{rank} << 64 | index;
}
std::uint32_t index_of(auto entry) { return static_cast<std::uint32_t>(entry); }

template <class Rank>
Reference stable_sort(const Case& subject, const Array& input) {
  using Entry = decltype(entry_of(Rank(), 0));
  const ElementType type = input.type();
  const BitRange bits = subject.bits();
  const std::uint64_t mask = bits.width() == 0 ? 0 : ~0ULL >> (64 - bits.width()) << bits.low;
  const bool descending = subject.is("order", "descending");
  const Array storage(ElementType::u64, input.size() * sizeof(Entry) / 8);
  const auto entries = storage.items<Entry>();
  for_each_block(input.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::uint64_t rank = rank_of(type, input.bits(i)) & mask;
      entries[i] = entry_of(static_cast<Rank>(descending ? mask - rank : rank),
                            static_cast<std::uint32_t>(i));
    }
  });
  boost::sort::block_indirect_sort(entries.data(), entries.data() + entries.size(), core_count());

  const Array keys(type, input.size());
  const auto value_type = subject.value_type();
  const Array values = value_type ? Array(*value_type, input.size()) : Array();
  for_each_block(input.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      keys.set_bits(i, input.bits(index_of(entries[i])));
      if (value_type) values.set_bits(i, index_of(entries[i]));
    }
  });
  return {{"output", Expected::exactly(keys)}, {"values", Expected::exactly(values)}};
}

Reference reference(const Case& subject, const Array& input, std::uint64_t /*sum_depth*/) {
  Reference expected = bytes_of(input.type()) == 4 ? stable_sort<std::uint32_t>(subject, input)
                                                   : stable_sort<std::uint64_t>(subject, input);
  if (!subject.has("buckets")) return expected;
  const auto sorted = expected.at("output").low.items<const std::uint32_t>();
  const Array offsets(ElementType::u32, subject.buckets() + 1);
  for (std::uint32_t bucket = 0; bucket < offsets.size(); ++bucket) {
    offsets.set_bits(bucket, std::ranges::lower_bound(sorted, bucket) - sorted.begin());
  }
  expected["offsets"] = Expected::exactly(offsets);
  return expected;
}

std::vector<Port> outputs(const Case& subject) {
  std::vector<Port> ports = one_output_per_item(subject);
  if (const auto type = subject.value_type()) ports.push_back({"values", *type, subject.n()});
  if (subject.has("buckets")) {
    ports.push_back({"offsets", ElementType::u32, subject.buckets() + 1});
  }
  return ports;
}

void require_keys_below_buckets(const Case& subject, const Array& input) {
  const std::uint64_t buckets = subject.buckets();
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (input.bits(i) >= buckets) {
      throw InputError("the key at index {} is {}, but with {} buckets keys go up to {}", i,
                       input.bits(i), buckets, buckets - 1);
    }
  }
}

void settle_bits(Case& subject) {
  if (!subject.has("bits")) return;
  const ElementType type = subject.type();
  if (!is_unsigned(type)) throw InputError("bits needs a u32 or u64 key, not {}", name_of(type));
  if (subject.bits().high > bits_of(type)) {
    throw InputError("bits {} reaches past the {} bits of {}", subject.values.at("bits"),
                     bits_of(type), name_of(type));
  }
  if (subject.bits().width() == bits_of(type)) subject.values.erase("bits");
}

}  // namespace

Primitive radix_sort_primitive() {
  return {.name = "radix-sort",
          .axes = {"type", "values", "order", "bits"},
          .algorithms = radix_sort_algorithms(),
          .outputs = outputs,
          .reference = reference,
          .settle = settle_bits};
}

Primitive bucket_sort_primitive() {
  return {.name = "bucket-sort",
          .axes = {"values", "buckets"},
          .defaults = {{"type", "u32"}, {"values", "u32"}},
          .algorithms = bucket_sort_algorithms(),
          .outputs = outputs,
          .reference = reference,
          .check_input = require_keys_below_buckets};
}

}  // namespace gpuprim
