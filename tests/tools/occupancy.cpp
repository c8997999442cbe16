// Compiles every default pipeline for the first device, runs none, and prints registers and spills.
// It exits 1 if any spills. scripts/occupancy runs it on AMD GPUs that are only simulated.
#include <fmt/core.h>

#include <set>

#include "backends/vulkan/vulkan.hpp"
#include "planner/planner.hpp"
#include "primitives/catalogue.hpp"
#include "subjects.hpp"

namespace gpuprim::test {
namespace {

/// Each value of each axis that can be listed, at a small size and a large one, and with a count at
/// a size between. Each variant axis takes its edge values at the large size.
std::vector<Case> default_cases(std::uint32_t subgroup) {
  std::vector<Case> cases;
  for (const Primitive& primitive : all_primitives()) {
    Params flags{{"n", "1e4,1e8"}, {"subgroup", std::to_string(subgroup)}};
    for (const Axis* axis : primitive.axes) {
      const Names& values =
          primitive.choices.contains(axis->name) ? primitive.choices.at(axis->name) : axis->choices;
      if (!values.empty()) flags[axis->name] = join(values, ",");
    }
    std::ranges::move(cases_of(primitive.name, flags), std::back_inserter(cases));
    for (const Axis* axis : primitive.axes) {
      if (axis->reach == Axis::Reach::ordinary) continue;
      Params variant = flags;
      variant["n"] = "1e8";
      variant[axis->name] = join(axis->edge_values, ",");
      std::ranges::move(cases_of(primitive.name, variant), std::back_inserter(cases));
    }
    flags["count"] = "1";
    flags["n"] = "2e5";
    std::ranges::move(cases_of(primitive.name, flags), std::back_inserter(cases));
  }
  return cases;
}

struct Extremes {
  std::size_t pipelines = 0;
  std::uint32_t registers = 0;
  std::uint32_t spills = 0;
};

/// By the kernel's file.
std::map<std::string, Extremes> compile_all(Backend& backend, const Device& device,
                                            std::uint32_t subgroup) {
  const std::vector<Choice> choices = choices_for(device);
  std::set<Kernel> kernels;
  for (const Case& subject : default_cases(subgroup)) {
    for (const Step& step : plan_case(subject, {device, choices}).steps)
      kernels.insert(step.kernel);
  }
  backend.prepare({kernels.begin(), kernels.end()});
  std::map<std::string, Extremes> files;
  for (const Kernel& kernel : kernels) {
    const auto [registers, spills] =
        backend.compile({.steps = {{.kernel = kernel}}}, {})->occupancy(0);
    if (!registers || !spills) throw NoDevice("the driver does not count registers and spills");
    Extremes& file = files[kernel.path];
    file = {file.pipelines + 1, std::max(file.registers, *registers),
            std::max(file.spills, *spills)};
  }
  return files;
}

int run() {
  const Vulkan vulkan({.queue = "auto"});
  const Device& device = vulkan.devices().front();
  const auto backend = vulkan.open(device);
  bool spills = false;
  std::set sizes(device.subgroup.pinnable.begin(), device.subgroup.pinnable.end());
  sizes.insert(device.subgroup.reported);
  for (const std::uint32_t subgroup : sizes) {
    fmt::print("\n{}, {} lanes\n{:40}{:>10}{:>16}{:>13}\n", device.name, subgroup, "kernel",
               "pipelines", "most registers", "most spills");
    for (const auto& [path, file] : compile_all(*backend, device, subgroup)) {
      fmt::print("{:40}{:10}{:16}{:13}\n", path, file.pipelines, file.registers, file.spills);
      spills = spills || file.spills != 0;
    }
  }
  return spills ? 1 : 0;
}

}  // namespace
}  // namespace gpuprim::test

int main() {
  try {
    return gpuprim::test::run();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
