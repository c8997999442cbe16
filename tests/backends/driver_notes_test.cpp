#include "backends/vulkan/vulkan.hpp"
#include "fixtures.hpp"
#include "planner/planner.hpp"

namespace gpuprim::test {

// It compiles a kernel and runs none, so RADV's simulated GPUs will do.
TEST_CASE("RADV's notes on a kernel hold its registers and its assembly" *
          doctest::test_suite("device")) {
  const Vulkan vulkan({.queue = "auto"});
  const Device& device = vulkan.devices().front();
  const Plan plan = plan_case(case_of("copy", {{"n", "100"}}), {device, choices_for(device)});
  const std::string notes = vulkan.open(device)->driver_notes(plan.steps.front().kernel);
  const bool is_radv = lower_case(device.driver).starts_with("radv");
  CHECK((notes.find("VGPRs: ") != std::string::npos) == is_radv);
  CHECK((notes.find("s_endpgm") != std::string::npos) == is_radv);
}

}  // namespace gpuprim::test
