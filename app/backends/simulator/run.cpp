#include "backends/simulator/run.hpp"

namespace gpuprim::simulator {
namespace {

std::string_view verb_of(const Access& access) {
  if (access.is_atomic()) return access.writes() ? "changes it atomically" : "reads it atomically";
  return access.writes() ? "writes it" : "reads it";
}

}  // namespace

const Site& Run::site_at(std::uint32_t site) const {
  return launch(site >> site_bits).code->sites.at(site & mask_of(site_bits));
}

std::string Run::place(std::uint32_t site) const {
  const Site& found = site_at(site);
  return found.line == 0 ? "in " + found.file : fmt::format("at {}:{}", found.file, found.line);
}

std::string Run::party(const Access& access) const {
  return fmt::format("thread {} of workgroup {} {}", access.thread,
                     timeline_.index_in_grid(access.group), place(access.site));
}

void Run::fail(Finding::Kind kind, std::uint32_t site, const std::string& message) const {
  const Site& found = site_at(site);
  throw FaultFound({kind,
                    fmt::format("in pass '{}', {}", launch(site >> site_bits).step.name, message),
                    found.file, found.line});
}

void Run::fail_on_race(const Storage& storage, std::uint64_t offset, const Access& earlier,
                       const Access& later) const {
  const std::uint32_t earlier_step = earlier.site >> site_bits;
  std::string gap = "with no release and acquire between them";
  if (earlier_step != later.site >> site_bits) {
    gap = fmt::format("the first of them in pass '{}', with no barrier between the passes",
                      launch(earlier_step).step.name);
  } else if (earlier.group == later.group) {
    gap = fmt::format("with no barrier between them that orders {}",
                      storage.space() == Space::shared ? "shared memory" : "buffers");
  }
  fail(Finding::Kind::race, later.site,
       fmt::format("there is a race on byte {} of {}: {} {}, and {} {}, {}", offset, storage.name(),
                   party(earlier), verb_of(earlier), party(later), verb_of(later), gap));
}

void Run::fail_on_doubt(const Doubt& doubt, std::uint32_t site, const std::string& use) const {
  const std::string& variable = site_at(doubt.site).variable;
  std::string value = "a value that was read from uninitialised memory " + place(doubt.site);
  if (doubt.cause == Doubt::Cause::variable) {
    value = variable.empty() ? "an uninitialised value"
                             : fmt::format("the uninitialised variable '{}'", variable);
  } else if (doubt.cause == Doubt::Cause::inactive_lane) {
    value = "a value that was taken from an inactive or missing lane " + place(doubt.site);
  } else if (doubt.cause == Doubt::Cause::operation) {
    value = "the undefined result of a division by 0 or of a shift by the whole width or more " +
            place(doubt.site);
  }
  fail(doubt.cause == Doubt::Cause::inactive_lane ? Finding::Kind::inactive_lane
                                                  : Finding::Kind::uninitialised,
       site, fmt::format("{} {}", value, use));
}

void Run::warn_of_waiting(const Access& poll) {
  if (!warnings_.empty()) return;
  // It names no pass, because the schedule decides in which of a shader's passes it is first seen.
  const Site& site = site_at(poll.site);
  warnings_.push_back(
      {Finding::Kind::waits,
       fmt::format("a thread waits without bound {} for another workgroup, which Vulkan does not "
                   "promise to run meanwhile",
                   place(poll.site)),
       site.file, site.line});
}

}  // namespace gpuprim::simulator
