#pragma once

// A primitive's calls into CUB.

#include <string>
#include <tuple>

#include "base/text.hpp"
#include "data/array.hpp"
#include "plan/plan.hpp"

/// Binds a function of a `cub.cu` file to its arguments. A build without CUDA lacks those files,
/// and skips a case before it asks for the call.
#if GPUPRIM_HAS_CUB
#define GPUPRIM_CUB_CALL(function, ...) \
  [=](::gpuprim::LibraryCall& call) { return function(call, __VA_ARGS__); }
#else
#define GPUPRIM_CUB_CALL(function, ...) (std::tie(__VA_ARGS__), ::gpuprim::LibraryFunction())
#endif

namespace gpuprim {

/// One of CUB's ways to do a case. All that this version of CUB has are timed, and the fastest
/// counts. If it lacks a primitive's first way, the others would flatter us, so the case is
/// skipped.
struct Baseline {
  LibraryFunction call;
  /// The result gives this as its `algorithm`.
  std::string name = "cub";
  /// The buffers that it overwrites, each with the one that it alternates with.
  Params ping_pong;
  /// Outputs that CUB does not give, and is not charged for.
  Names missing_outputs;
  /// Buffers that only CUB needs: those that `before` fills for the call to read, and the others.
  std::vector<Buffer> own_inputs;
  std::vector<Buffer> own_buffers;
  /// The Plan's name for each buffer that the call and `ping_pong` know by another.
  Params renamed;
  /// Optional and untimed: the first fill `own_inputs`, and the last brings the call's results into
  /// the outputs' form. They know the buffers by the Plan's names.
  std::vector<LibraryFunction> before;
  LibraryFunction after;
  /// CUB states no depth for its sums. A total may pass through one addition for each this many
  /// items.
  std::uint64_t items_per_addition = 1024;
  bool takes_any_tie = false;
};

/// The same call, with one buffer as its `input` and its `output`.
Baseline in_place(Baseline baseline);

/// Throws Unsupported for a narrow type. Each would add to the time of a build.
void require_wide_items(ElementType type);

/// Throws Unsupported if the items include −0 or NaN, which CUB does not order by totalOrder.
void require_plain_order(const Array& items);

}  // namespace gpuprim
