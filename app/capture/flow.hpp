#pragma once

// The flow of data between a trace's operations.

#include "capture/trace.hpp"

namespace gpuprim::capture {

/// Places in Trace::operations, in ascending order.
using Steps = std::vector<std::size_t>;

/// An array as one dispatch found it, or left it.
struct View {
  std::size_t step = 0;
  const Use* use = nullptr;
  Snapshot snapshot;
  /// Where the array seems to lie, and how many bytes it could have at most.
  Span span;
  std::uint64_t room = 0;
  /// Such as `f32`, if the shader says.
  std::string scalar;

  Span first(std::uint64_t bytes) const { return {span.begin, span.begin + bytes}; }
  /// With a span of the words that hold its first bytes.
  View cut_to(std::uint64_t bytes) const;
};

std::vector<View> views_before(const Trace& trace, std::size_t step);
/// Of what the dispatch writes, or with `all` of whatever it could.
std::vector<View> views_after(const Trace& trace, std::size_t step, bool all = false);

/// The operations whose results reach these, as far back as one primitive could plausibly start,
/// and these themselves.
Steps ancestors_of(const Trace& trace, const Steps& ends, std::size_t earliest = 0);

/// What these dispatches read that could be a primitive's input. An array that several of them find
/// unchanged is there once, for the first.
std::vector<View> inputs_among(const Trace& trace, const Steps& steps);

/// All the work that makes the outputs from the inputs. That includes what comes before the inputs
/// are first read, such as a clear, but not what makes the inputs.
Steps chain_between(const Trace& trace, const std::vector<View>& inputs,
                    const std::vector<View>& outputs);

/// Splits operations into the groups that exchange data within one submission.
std::vector<Steps> connected_parts(const Trace& trace, const Steps& steps);

std::size_t dispatches_in(const Trace& trace, const Steps& steps);

}  // namespace gpuprim::capture
