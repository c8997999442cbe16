#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/text.hpp"
#include "plan/library_call.hpp"

namespace gpuprim {

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

/// Every buffer has whole words, even if its last narrow item ends within one.
constexpr std::uint64_t in_whole_words(std::uint64_t bytes) { return ceil_div(bytes, 4) * 4; }

enum class BufferRole : std::uint8_t {
  /// Restored before each run, and must come back unchanged.
  input,
  /// Poisoned before each run, and verified after it.
  output,
  /// The same, for a stage of a chain that is not the last.
  intermediate,
  /// Poisoned before each run: the last run's state is already right, and would hide a missing
  /// clear.
  scratch,
  /// Zeroed once. The kernels must leave it ready for the next run.
  persistent,
  /// Holds its `words`. Like an input, it is restored before each run and must come back unchanged.
  constant,
};

struct Buffer {
  std::string name;
  BufferRole role = BufferRole::scratch;
  std::uint64_t bytes = 0;
  /// The input that this buffer starts each run as a copy of, if any.
  std::string starts_as;
  /// Or the words that it starts each run with. The rest are 0.
  std::vector<std::uint32_t> words;
  /// Whether an untimed call makes an input in it, which `--cache warm` then reads as it does
  /// others.
  bool is_prepared = false;
  /// The bytes of its last word that lie past its last item. Nothing may change a port's.
  std::uint32_t padding = 0;

  bool starts_as_words() const { return role == BufferRole::constant || !words.empty(); }
};

/// A place in one of the Plan's buffers.
struct Slice {
  std::size_t buffer = 0;
  std::uint64_t offset = 0;

  Slice operator+(std::uint64_t bytes) const { return {buffer, offset + bytes}; }
  bool operator==(const Slice&) const = default;
};

using Macros = std::map<std::string, std::string>;

/// What only a manifest's shaders have.
struct UserShader {
  std::string entry = "main";
  /// By specialization id.
  std::map<std::uint32_t, std::uint32_t> constants;
  std::vector<std::string> include_dirs;
  /// The files whose text goes before the shader's, and what to replace in them all.
  std::vector<std::string> preludes;
  Macros replacements;

  auto operator<=>(const UserShader&) const = default;
};

struct Kernel {
  /// Under kernels/ or, for a user's shader, anywhere.
  std::string path;
  Macros macros;
  /// The subgroup size that the pipeline requires, or 0.
  std::uint32_t pinned_subgroup = 0;
  /// The size of the subgroups that it expects to be full, pinned or not; 0 if it expects none.
  std::uint32_t full_subgroup = 0;
  std::optional<UserShader> user;
  /// Whether a built-in kernel has descriptors too, and not only addresses.
  bool has_descriptors = false;
  /// Whether it relies on robustBufferAccess.
  bool is_robust = false;
  /// If set, this binding of set 0 takes the words of shaders/loop_probe.hpp.
  std::optional<std::uint32_t> loop_probe;

  auto operator<=>(const Kernel&) const = default;
};

/// A push constant: a device address or a number.
using Argument = std::variant<Slice, std::uint32_t>;
using Grid = std::array<std::uint32_t, 3>;

/// The least that Vulkan promises.
inline constexpr std::uint32_t push_constant_bytes = 128;

struct DescriptorPlace {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;

  auto operator<=>(const DescriptorPlace&) const = default;
};

struct Binding {
  DescriptorPlace place;
  Slice slice;
  std::uint64_t bytes = 0;
  /// Unless this is set or the shader asks for the length, the range also takes in the guard after
  /// the buffer, where a write past the end can be seen.
  bool is_exact = false;
  /// Whether a manifest lists its content word by word.
  bool is_words = false;
};

/// A fill or a copy.
struct Transfer {
  std::string name;
  /// Without it, the target is filled with `word`.
  std::optional<Slice> from;
  std::uint32_t word = 0;
  Slice to;
  std::uint64_t bytes = 0;
};

struct Step {
  std::string name;
  Kernel kernel;
  /// A Slice holds the grid of an indirect dispatch.
  std::variant<Grid, Slice> groups;
  std::vector<Argument> arguments;
  /// It shares no data with the step before, so no barrier separates them.
  bool overlaps_previous = false;
  /// Its indirect grid was written together with an earlier step's, whose barrier made both
  /// visible.
  bool is_grid_visible = false;
  std::vector<Binding> bindings;
  /// Where in its manifest it is written.
  std::string place;
  /// The label of its stage, in a chain.
  std::string stage;

  /// The arguments as they are pushed: a 0 comes before an address wherever that aligns it to 8
  /// bytes.
  std::vector<Argument> pushed() const;
  std::size_t push_bytes() const;
  /// All `push_constant_bytes` of them, with zeros after the last argument.
  std::vector<std::uint32_t> push_words(
      const std::function<std::uint64_t(Slice)>& address_of) const;
};

enum class FloatRules : std::uint8_t {
  /// IEEE 754 totalOrder.
  total,
  /// −0 equals +0, and every NaN sorts last and wins a minimum or a maximum.
  numpy,
  /// The input has no NaN, infinity or −0.
  finite,
};
inline constexpr std::array<std::string_view, 3> float_rules_names{"total", "numpy", "finite"};

/// What a float sum must be once it meets an infinity or a NaN.
enum class NonFiniteSums : std::uint8_t {
  exact,
  /// An infinite sum may also be a NaN, as compensated sums make it, and a NaN an infinity.
  not_finite,
  /// The kernel would ask the device to preserve them, but the device cannot.
  anything,
};

/// The freedom that an implementation claims, which its reference must allow for.
struct Leeway {
  /// The most roundings that one item meets on its way into a float sum.
  std::uint64_t sum_depth = 0;
  /// If not, a sort's equal keys may carry their values in any order.
  bool is_stable = true;
  /// Whether an index may be that of any item which equals the right one, and not only the first.
  bool takes_any_tie = false;
  NonFiniteSums non_finite = NonFiniteSums::exact;
  FloatRules floats = FloatRules::total;
  /// Whether a float within rounding of the edge between two bins may be counted in either.
  bool rounds_bins = false;
  /// Whether the last of a histogram's even bins includes the top of the range.
  bool closes_last_bin = false;
  /// Whether the items that compact or top-k choose may come in any order.
  bool takes_any_order = false;

  auto operator<=>(const Leeway&) const = default;
};

/// Everything that one run of a case does on the device.
struct Plan {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  /// These run before and after the steps, and are not timed. Each of `after` copies to an output,
  /// and no further than the right answer reaches.
  std::vector<Transfer> before;
  std::vector<Transfer> after;
  /// If set, it runs in place of the steps. The backend gives it `find` and `stream`.
  LibraryFunction library_call;
  /// If set, these run before and after it, and are not timed.
  std::vector<LibraryFunction> before_library_call;
  LibraryFunction after_library_call;
  bool library_waits_for_device = false;
  /// The algorithm and its parameters, with `auto` resolved.
  Params params;
  Leeway leeway;

  std::optional<std::size_t> find(const std::string& name) const;
  /// Whether this step, or one that no barrier separates from it, has an indirect grid that the
  /// barrier before them must make visible.
  bool reads_grids_from(std::size_t step) const;
  bool is_robust() const;
  std::uint64_t bytes() const;
  /// All but the inputs and outputs.
  std::uint64_t scratch_bytes() const;
};

}  // namespace gpuprim
