#include "primitives/histogram/even_bins.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/config.hpp>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"
#include "data/item_value.hpp"
#include "data/order.hpp"
#include "primitives/histogram/range.hpp"

namespace gpuprim {
namespace {

bool is_small_integer(long double number) {
  return number == std::floor(number) && std::abs(number) <= 0x1p64L;
}

/// For integers between whole ends, it is the lowest integer of the bin, which is exact.
long double edge_of(Range range, std::uint32_t bin, std::uint32_t buckets, ElementType type) {
  if (bin == buckets) return range.high;
  if (is_float(type) || !is_small_integer(range.low) || !is_small_integer(range.high))
    return range.low + (range.high - range.low) * bin / buckets;
  const auto low = static_cast<boost::int128_type>(range.low);
  const auto width = static_cast<boost::int128_type>(range.high) - low;
  const boost::int128_type lowest = low + (width * bin + buckets - 1) / buckets;
  return static_cast<long double>(lowest);
}

/// What to_ordered() in kernels/lib/element.glsl makes of the item with this rank.
std::uint64_t key_at(ElementType type, std::uint64_t rank) {
  return rank_of(widened(type), bits_at_rank(type, rank) << pad_bits(type));
}

void add_key(NamedArguments& arguments, const std::string& name, std::uint64_t key) {
  arguments.emplace_back(name + "_low", static_cast<std::uint32_t>(key));
  arguments.emplace_back(name + "_high", static_cast<std::uint32_t>(key >> 32));
}

std::uint32_t float_bits(long double number) { return to_bits(static_cast<float>(number)); }

}  // namespace

EvenBins::EvenBins(const Case& subject) : type_(subject.type()) {
  const Range range = range_of(subject);
  const std::uint32_t buckets = subject.number("buckets");
  for (std::uint32_t bin = 0; bin <= buckets; ++bin)
    edges_.push_back(edge_of(range, bin, buckets, type_));
}

long double EvenBins::value_at(std::uint64_t rank) const {
  return value_of(type_, bits_at_rank(type_, rank));
}

std::uint64_t EvenBins::rank_from(long double edge) const {
  const std::uint64_t near = bits_near(type_, std::clamp(edge, value_of(type_, lowest_bits(type_)),
                                                         value_of(type_, highest_bits(type_))));
  std::uint64_t rank = rank_of(type_, near);
  if (rank < all_bits(type_) && value_at(rank) < edge) ++rank;
  if (rank > 0 && value_at(rank - 1) >= edge) --rank;  // −0 equals +0
  return rank;
}

std::vector<std::uint64_t> EvenBins::counts_below(const Array& items, long double shift,
                                                  bool is_closed) const {
  std::vector<long double> edges = edges_;
  for (std::size_t bin = 1; bin < edges.size() - (is_closed ? 1 : 0); ++bin)
    edges[bin] = std::clamp(edges[bin] + shift, edges_.front(), edges_.back());
  std::vector<std::uint64_t> counts(edges.size());
  std::mutex mutex;
  for_each_block(items.size(), [&](Block block) {
    std::vector<std::uint64_t> own(edges.size());
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const long double value = value_of(type_, items.bits(i));
      if (value >= edges.front() && value < edges.back())
        ++own[std::ranges::upper_bound(edges, value) - edges.begin()];
      if (is_closed && value == edges.back()) ++own.back();
    }
    const std::scoped_lock lock(mutex);
    std::ranges::transform(counts, own, counts.begin(), std::plus{});
  });
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

Expected EvenBins::counts(const Array& items, const Leeway& leeway) const {
  const std::vector<std::uint64_t> below = counts_below(items, 0, leeway.closes_last_bin);
  const Array bins(ElementType::u32, below.size() - 1);
  for (std::size_t bin = 0; bin < bins.size(); ++bin)
    bins.set_bits(bin, below[bin + 1] - below[bin]);
  Expected expected = Expected::exactly(bins);
  if (!leeway.rounds_bins || !is_float(type_)) return expected;

  // A subtraction, a scale and a product each round, and Vulkan's division may be 2.5 ulp off. An
  // item just below HI may so be rounded out of the last bin, as CUB does.
  const long double ulp = type_ == ElementType::f64 ? 0x1p-52L : 0x1p-23L;
  const long double smallest_normal = value_of(type_, least_normal_bits(type_));
  const long double error =
      6 * ulp * (std::abs(edges_.front()) + std::abs(edges_.back())) + smallest_normal;
  const std::vector<std::uint64_t> least = counts_below(items, -error, leeway.closes_last_bin);
  const std::vector<std::uint64_t> most = counts_below(items, error, leeway.closes_last_bin);
  if (least == most) return expected;
  expected.verifier = [least, most](const Array& actual) -> std::optional<Objection> {
    std::uint64_t earlier = 0;
    for (std::size_t bin = 0; bin < actual.size(); earlier += actual.bits(bin++)) {
      const std::uint64_t low = std::max(least[bin + 1], earlier) - earlier;
      const std::uint64_t high = most[bin + 1] - earlier;
      if (actual.bits(bin) < low || actual.bits(bin) > high)
        return Objection{bin,
                         low == high ? std::to_string(low) : fmt::format("{} to {}", low, high), 1};
    }
    return std::nullopt;
  };
  return expected;
}

void EvenBins::adapt(const Array& items, const Case& subject) const {
  const bool is_hard =
      subject.is("distribution", "extremes") || subject.is("distribution", "strays");
  const bool avoids_specials = subject.source->domain.needs_finite_input && is_float(type_);
  const std::uint64_t lowest = rank_from(edges_.front());
  const std::uint64_t end = rank_from(edges_.back());
  for_each_block(items.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      std::uint64_t rank = rank_of(type_, items.bits(i));
      if (is_hard && i % 2 == 1) {
        // The outer edges get half of these, whatever the number of bins.
        const std::size_t turn = i / 2;
        const std::size_t inner = (turn / 6 * 7919 + rank) % edges_.size();
        const std::size_t outer = turn / 6 % 2 * (edges_.size() - 1);
        rank = rank_from(edges_[turn % 2 == 0 ? outer : inner]) + turn % 3 - 1;
      } else if (!is_hard && !is_float(type_)) {
        rank = lowest + static_cast<std::uint64_t>(boost::uint128_type{rank} * (end - lowest) >>
                                                   bits_of(type_));
      }
      const std::uint64_t bits = bits_at_rank(type_, rank & all_bits(type_));
      items.set_bits(i, avoids_specials && !is_plain_number(type_, bits) ? 0 : bits);
    }
  });
}

void EvenBins::describe(PlanBuilder& builder, Constants& constants,
                        NamedArguments& arguments) const {
  const std::uint32_t buckets = edges_.size() - 1;
  std::uint64_t lowest = rank_from(edges_.front());
  std::uint64_t highest = rank_from(edges_.back());
  if (highest > 0 && value_at(highest) >= edges_.back()) --highest;
  if (value_at(lowest) < edges_.front() || value_at(highest) >= edges_.back()) {
    lowest = 1;  // No item has a bin.
    highest = 0;
  }
  add_key(arguments, "lowest", key_at(type_, lowest));
  add_key(arguments, "highest", key_at(type_, highest));
  const auto inner = std::span(edges_).subspan(1, buckets - 1);
  const std::uint32_t last_bin = std::ranges::upper_bound(inner, value_at(highest)) - inner.begin();
  arguments.emplace_back("last_bin", last_bin);

  arguments.emplace_back(
      "edges",
      builder.add_buffer("edges", BufferRole::constant,
                         ceil_div(buckets * std::uint64_t{bytes_of(widened(type_))}, 16) * 16));
  std::vector<std::uint32_t>& words = builder.plan().buffers.back().words;
  for (std::uint32_t bin = 0; bin < buckets; ++bin) {
    const std::uint64_t key = key_at(type_, rank_from(edges_[bin]));
    words.push_back(key);
    if (bytes_of(type_) == 8) words.push_back(key >> 32);
  }

  // Within these limits no float overflows, and a flushed denormal moves the estimate by far less
  // than its few roundings, each of up to 2^-23 of the number of bins.
  const long double width = edges_.back() - edges_.front();
  const bool can_subtract = type_ != ElementType::f64 || builder.device().limits.float64;
  const long double scale = buckets / width;
  // An f16 denormal is not so small.
  const long double margin =
      buckets * 0x1p-20L + (type_ == ElementType::f16 ? scale * 0x1p-13L : 0);
  constants["ESTIMATES"] =
      can_subtract && width > 0x1p-90L && width < 0x1p90L && margin < 1 ? 1 : 0;
  if (constants["ESTIMATES"] == 0) return;
  const long double unit = is_float(type_) ? 1 : 1U << pad_bits(type_);
  const long double bias =
      std::clamp<long double>((value_at(lowest) - edges_.front()) * scale, 0, buckets);
  arguments.insert(arguments.end(), {{"scale", float_bits(scale / unit)},
                                     {"bias", float_bits(bias)},
                                     {"margin", float_bits(margin)}});
}

}  // namespace gpuprim
