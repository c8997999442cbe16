#include "measure/device_probes.hpp"

#include "measure/inspection.hpp"
#include "plan/builder.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

/// The lanes that really run together, which some drivers misreport.
std::uint32_t count_lanes(Backend& backend, const Shape& shape) {
  const std::uint64_t bytes = std::uint64_t{4} * shape.workgroup;
  const auto memory = backend.allocate(bytes);
  const Region lanes{memory.get(), 0, bytes};
  const Plan plan{.steps = {make_step("count lanes", shape.kernel("harness/count_lanes.comp"),
                                      Grid{1, 1, 1}, {{"lanes", Slice{}}, {"capacity", 0U}})}};
  const auto program = backend.compile(plan, {lanes});
  backend.record({.fills = {{lanes, 0}}, .program = program.get()})->run();
  const Array counts = download_array(backend, lanes, ElementType::u32);
  return std::ranges::max(counts.items<std::uint32_t>());
}

void measure_subgroups(Backend& backend, SubgroupSupport& support) {
  if (support.measured == 0) return;
  support.measured = count_lanes(backend, {plain_workgroup, 1, support.reported});
  if (support.measured == 0) throw NothingRan("no lanes ran");
  std::erase_if(support.pinnable, [&](std::uint32_t size) {
    // A workgroup of just one subgroup would hide any larger size that the driver runs instead.
    const std::uint32_t subgroups =
        std::min(plain_workgroup / size, support.max_pinned_per_workgroup);
    return count_lanes(
               backend,
               {.workgroup = size * subgroups, .items = 1, .subgroup = size, .pinned = true}) !=
           size;
  });
}

/// Only the last word differs from what is expected.
bool finds_a_difference(Backend& backend) {
  constexpr std::uint64_t bytes = 8000;
  const auto memory = backend.allocate(bytes);
  const Region words{memory.get(), 0, bytes};
  const auto nothing = backend.compile({}, {});
  const Sample sample{.fills = {{words.first(bytes - 4), 1}, {words.after(bytes - 4), 2}},
                      .program = nothing.get(),
                      .expected_fills = {{words, 1}}};
  return backend.record(sample)->run().mismatch;
}

}  // namespace

void probe_device(Backend& backend, Device& device) {
  try {
    measure_subgroups(backend, device.subgroup);
    if (finds_a_difference(backend)) return;
  } catch (const NothingRan&) {
    throw NoDevice("it accepts work, but runs no lanes of a test kernel");
  }
  throw NoDevice("a test of its comparison missed a difference that was put there");
}

bool flushes_denormals(Backend& backend) {
  const auto memory = backend.allocate(12);
  const Region words{memory.get(), 0, 12};
  const Plan plan{
      .steps = {make_step("compare floats", plain_kernel("harness/compare_floats.comp", {}),
                          Grid{1, 1, 1}, {{"words", Slice{}}, {"capacity", 0U}})}};
  const auto program = backend.compile(plan, {words});
  // The first word is the least denormal, and the second is +0.
  backend.record({.fills = {{words.first(4), 1}, {words.after(4), 0}}, .program = program.get()})
      ->run();
  return download_array(backend, words, ElementType::u32).bits(2) == 1;
}

}  // namespace gpuprim
