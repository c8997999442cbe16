#pragma once

#include <optional>
#include <string>

#include "backends/backend.hpp"
#include "measure/result.hpp"
#include "primitives/expected.hpp"

namespace gpuprim {

class WrongOutput : public std::runtime_error {
 public:
  WrongOutput(const std::string& message, Mismatch found)
      : std::runtime_error(message), mismatch(std::move(found)) {}

  Mismatch mismatch;
};

/// What one range of a buffer must hold after a run.
struct CheckedRange {
  /// In the order in which they are reported.
  enum class Kind : std::uint8_t { output, unchanged, poison };

  Kind kind;
  std::string buffer;
  Region region;
  /// Where it starts in the buffer. The guard before the buffer is negative.
  std::int64_t first_byte = 0;
  ElementType type = ElementType::u32;
  /// Unused for `poison`.
  Expected expected;
  /// Its buffer's place in the Plan.
  std::size_t buffer_index = 0;
  /// For `unchanged`: what a difference means.
  std::string cause;
};

/// Compares every item on the host, or asks the range's Verifier, and throws WrongOutput if any
/// differs.
void inspect(Backend& backend, const CheckedRange& range, std::uint32_t poison);

/// The same for what the range's `pairing` demands of it and its partner together.
void inspect_pairs(Backend& backend, const CheckedRange& range, const CheckedRange& partner,
                   std::uint32_t poison);

Array download_array(Backend& backend, Region region, ElementType type);

}  // namespace gpuprim
