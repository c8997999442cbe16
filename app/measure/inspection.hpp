#pragma once

#include <optional>
#include <string>

#include "backends/backend.hpp"
#include "measure/result.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

class WrongOutput : public std::runtime_error {
 public:
  WrongOutput(const std::string& message, Mismatch found)
      : std::runtime_error(message), mismatch(std::move(found)) {}

  Mismatch mismatch;
};

/// What one stretch of a buffer must hold after a run.
struct Stretch {
  enum class Kind : std::uint8_t {
    output,
    /// The values of an unstable sort, which only the host can judge.
    unordered_output,
    input,
    untouched
  };

  Kind kind;
  std::string buffer;
  Region region;
  /// Where it starts in the buffer. The guard before the buffer is negative.
  std::int64_t first_byte = 0;
  ElementType type = ElementType::u32;
  /// For the kinds but `untouched`, which must still hold the poison.
  Expected expected;
  /// Its buffer's place in the Plan.
  std::size_t buffer_index = 0;
};

/// Compares every item on the host, and throws WrongOutput if any differs.
void inspect(Backend& backend, const Stretch& stretch, std::uint32_t poison);

/// For a sort that need not be stable: throws WrongOutput unless each value appears once, beside
/// the key that it came with. `sorted` is the keys, which have been verified.
void inspect_pairing(const Array& values, const Array& input, const Array& sorted);

Array download_array(Backend& backend, Region region, ElementType type);

}  // namespace gpuprim
