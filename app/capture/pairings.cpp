#include "capture/pairings.hpp"

#include <ranges>

namespace gpuprim::capture {
namespace {

constexpr std::size_t most_hints = 32;
/// A buffer up to this size holds parameters, and so may the start of a larger one.
constexpr std::uint64_t parameter_bytes = 256;

bool looks_like_floats(const Array& items) {
  std::size_t plain = 0;
  for (const std::uint32_t bits : items.items<const std::uint32_t>()) {
    const std::uint32_t exponent = bits >> 23 & 0xFF;
    plain += exponent > 127 - 40 && exponent < 127 + 40 ? 1 : 0;
    if (bits != 0 && exponent == 0) return false;
  }
  return plain > items.size() * 3 / 4;
}

std::vector<ElementType> likely_types(const Candidate& candidate, const View& input,
                                      const Array& head, const Hints& hints) {
  using enum ElementType;
  const Primitive& primitive = candidate.primitive();
  std::vector types{u32, i32, f32};
  if (hints.has_narrow_numbers) types.insert(types.end(), {u16, i16, f16, bf16, u8, i8});
  if (hints.has_wide_numbers || keeps_size(primitive.yield))
    types.insert(types.end(), {u64, i64, f64});
  std::erase_if(types, [&](ElementType type) {
    return !primitive.has_axis("type") && type != candidate.base.type() &&
           !primitive.also_takes("type", std::string(name_of(type)));
  });
  // Many sorts declare words, and take them for floats.
  const bool holds_floats =
      (input.scalar == "u32" || input.scalar.empty()) && looks_like_floats(head);
  const std::string likeliest = holds_floats ? "f32" : input.scalar;
  std::ranges::stable_partition(types,
                                [&](ElementType type) { return name_of(type) == likeliest; });
  return types;
}

/// Each divisor may be the length of a row, or their number.
Numbers row_lengths(std::uint64_t n, const Numbers& divisors) {
  Numbers lengths{n};
  for (const std::uint64_t divisor : divisors) {
    if (divisor != 0 && n % divisor == 0) lengths.insert({divisor, n / divisor});
  }
  lengths.erase(lengths.upper_bound(least_items), lengths.end());
  return lengths;
}

}  // namespace

Hints::Hints(const Trace& trace, const Steps& steps) {
  const auto add = [](Numbers& numbers, const auto& words) {
    for (const std::uint32_t word : words) {
      if (word != 0 && numbers.size() < most_hints) numbers.insert(word);
    }
  };
  for (const std::size_t step : steps) {
    const Operation& dispatch = trace.operations[step];
    if (!dispatch.pipeline) continue;
    has_wide_numbers |= dispatch.pipeline->has_wide_numbers;
    has_narrow_numbers |= dispatch.pipeline->has_narrow_numbers;
    add(given, dispatch.words);
    add(built_in, std::views::values(dispatch.pipeline->shader.constants));
    const auto [x, y, z] = dispatch.groups;
    add(built_in, std::array{x, y, y * z, x * y * z});
    for (const Use& use : dispatch.uses) {
      const bool has_header = use.declared != nullptr && use.declared->members.size() > 1;
      const bool is_small = use.span.bytes() <= parameter_bytes;
      if (!use.before || (!is_small && !has_header)) continue;
      const std::uint64_t declared = has_header ? use.declared->members.back().offset + 4 : 16;
      add(given, trace.words(*use.before, use.span.first(std::min(declared, parameter_bytes))));
    }
  }
}

std::uint64_t written_bytes(const View& output) {
  const std::optional<Span>& changed = output.use->changed;
  if (!changed || !changed->overlaps(output.span)) return output.span.bytes();
  return std::min(changed->end, output.span.end) - output.span.begin;
}

bool may_pair(ArrayCache& cache, const Candidate& candidate, const View& input,
              const View& output) {
  const Yield yield = candidate.primitive().yield;
  if (input.room < 4 * least_items || (keeps_size(yield) && output.room < 4 * least_items))
    return false;
  // Padding aside, an answer is no larger than its input, unless it counts that into bins.
  if (yield != Yield::bins && written_bytes(output) > 4 * input.room + 4096) return false;
  const auto& reader = cache.trace().operations[input.step].pipeline;
  if (yield != Yield::totals || (reader && reader->has_narrow_numbers)) return true;
  // The first total that includes an item is that item.
  const std::uint64_t first = cache.items_of(input, ElementType::u32, 1).bits(0);
  return holds_item(cache.items_of(output, ElementType::u32, 3), first);
}

std::vector<Pairing> pairings_of(ArrayCache& cache, const Candidate& candidate, const View& input,
                                 const View& output, const Hints& hints) {
  const Yield yield = candidate.primitive().yield;
  std::vector<Pairing> all;
  for (const ElementType type :
       likely_types(candidate, input, cache.items_of(input, ElementType::u32, head_items), hints)) {
    const std::uint64_t width = bytes_of(type);
    Numbers sizes = hints.given;
    sizes.insert(input.span.bytes() / width);
    if (keeps_size(yield)) {
      const std::uint64_t answer_width = yield == Yield::indices ? 4 : width;
      sizes.insert({output.span.bytes() / answer_width, written_bytes(output) / answer_width});
      if (yield == Yield::totals && is_narrow(type))
        sizes.insert({output.span.bytes() / 4, written_bytes(output) / 4});
    }
    Numbers divisors = hints.given;
    divisors.insert(hints.built_in.begin(), hints.built_in.end());
    divisors.insert({output.span.bytes() / 4, output.span.bytes() / width});
    if (candidate.length == nullptr) divisors.clear();
    for (const std::uint64_t n : sizes) {
      if (n < least_items || n > input.room / width) continue;
      for (const std::uint64_t row : row_lengths(n, divisors))
        all.push_back({&input, &output, type, n, row});
    }
  }
  return all;
}

}  // namespace gpuprim::capture
