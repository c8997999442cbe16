#include "backends/tally.hpp"

namespace gpuprim {

void Mailbox::renew() {
  const std::uint32_t ticket = next_poison(start.workgroups);
  start = {ticket, ticket, {ticket, ticket}};
  end = {~ticket, ~ticket, {~ticket, ~ticket}};
}

Reading Mailbox::read(std::uint32_t workgroups) const {
  if (end.workgroups - start.workgroups != workgroups) {
    throw NothingRan(
        "the device reported that it had finished, but it did not run the comparison of the "
        "outputs, so nothing is known of them");
  }
  return {.mismatch = end.mismatches != start.mismatches,
          .checksum = std::uint64_t{end.checksums[0] - start.checksums[0]} << 32 |
                      (end.checksums[1] - start.checksums[1])};
}

}  // namespace gpuprim
