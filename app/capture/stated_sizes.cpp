#include "capture/stated_sizes.hpp"

#include "shaders/instructions.hpp"

namespace gpuprim::capture {
namespace {

/// A size may be given in items, in bytes, in vectors of four or as the last index.
bool spells(std::uint64_t word, std::uint64_t size) {
  return word == size || word == 4 * size || 4 * word == size || word + 1 == size;
}

/// Its push constants, its small buffers, and the first words of the others.
Words parameters_of(const Trace& trace, const Operation& dispatch) {
  constexpr std::uint64_t most_small_bytes = 1024;
  Words words = dispatch.words;
  for (const Use& use : dispatch.uses) {
    if (!use.before || !use.is_unchanged() || use.kind == UseKind::grid) continue;
    const Span span = use.span.bytes() <= most_small_bytes ? use.span : use.span.first(16);
    std::ranges::copy(trace.words(*use.before, span), std::back_inserter(words));
  }
  return words;
}

}  // namespace

bool is_told(const Trace& trace, const Match& match, const Numbers& given, std::uint64_t size) {
  const auto is_factor = [&](std::uint64_t word) {
    return spells(word, size) || (size % word == 0 && given.contains(size / word));
  };
  return std::ranges::any_of(given, is_factor) ||
         std::ranges::any_of(match.steps, [&](std::size_t step) {
           return has(parameters_of(trace, trace.operations[step]), size);
         });
}

bool is_built_in(const Trace& trace, const Match& match, std::uint64_t size) {
  bool is_there = false;
  for (const std::size_t step : match.steps) {
    const auto& pipeline = trace.operations[step].pipeline;
    if (!pipeline) continue;
    for (const auto& [id, value] : pipeline->shader.constants) is_there |= value == size;
    for_each_instruction(pipeline->code, [&](spv::Op op, std::span<const std::uint32_t> words) {
      is_there |= (op == spv::OpConstant || op == spv::OpSpecConstant) && words.size() > 2 &&
                  words[2] == size;
    });
  }
  return is_there;
}

}  // namespace gpuprim::capture
