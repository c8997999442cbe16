#include "measure/adapted_plan.hpp"

#include "planner/planner.hpp"
#include "planner/workload.hpp"

namespace gpuprim {
namespace {

/// For a step on the buffers of a finished Plan.
PlanBuilder builder_beside(const Plan& plan, std::uint64_t capacity, const Device& device) {
  PlanBuilder builder(device);
  PlanBuilder::Ports ports;
  if (const auto count = plan.find("count")) ports["count"] = {*count};
  builder.begin_stage("", capacity, ports);
  return builder;
}

void start_with(Plan& plan, const std::vector<Step>& steps) {
  plan.steps.front().overlaps_previous = false;
  plan.steps.insert(plan.steps.begin(), steps.begin(), steps.end());
}

}  // namespace

std::vector<Port> inputs_and_outputs(const Case& subject) {
  std::vector<Port> ports = input_ports(subject);
  std::ranges::move(subject.primitive->outputs(subject), std::back_inserter(ports));
  return ports;
}

Case with_capacity(Case subject, std::uint64_t capacity) {
  subject.values["n"] = std::to_string(capacity);
  if (subject.has("count")) subject.values["count"] = std::to_string(subject.valid_count());
  return subject;
}

bool scales_to(const Case& subject, std::uint64_t capacity) {
  if (subject.source != built_in_kernels()) return false;
  // A table that divides the items, such as segments' offsets, is made for one `n`.
  if (!layout_of(subject).empty() && saved_inputs(subject).size() > 1) return false;
  return std::ranges::equal(inputs_and_outputs(subject),
                            inputs_and_outputs(with_capacity(subject, capacity)),
                            [&](const Port& own, const Port& other) {
                              return other.capacity == own.capacity ||
                                     (own.capacity == subject.n() && other.capacity == capacity);
                            });
}

Step clamping_step(const Plan& plan, std::uint64_t capacity, const Device& device) {
  PlanBuilder builder = builder_beside(plan, capacity, device);
  builder.dispatch_fixed("clamp", plain_kernel("export/clamp.comp"), 1,
                         {{"clamped", Slice{plan.buffers.size()}}});
  return builder.plan().steps.front();
}

Plan fitted_to(Plan plan, const Case& smaller, const Device& device) {
  for (const Port& port : inputs_and_outputs(smaller)) {
    Buffer& buffer = plan.buffers.at(*plan.find(port.name));
    buffer.bytes = port.bytes();
    buffer.padding = port.padding();
  }
  const Argument count = Slice{*plan.find("count")};
  const Argument clamped = Slice{plan.buffers.size()};
  for (Step& step : plan.steps) std::ranges::replace(step.arguments, count, clamped);
  start_with(plan, {clamping_step(plan, smaller.n(), device)});
  plan.buffers.push_back({.name = "clamped count", .bytes = sizeof(std::uint32_t)});
  return plan;
}

std::vector<Port> in_place_outputs(const Case& subject) {
  const Primitive& primitive = *subject.primitive;
  if (subject.source != built_in_kernels() || !primitive.stages.empty() ||
      (primitive.yield != Yield::all_items && primitive.yield != Yield::indices))
    return {};
  std::vector<Port> outputs = primitive.outputs(subject);
  // Indices can take the place of keys of their own size.
  if (primitive.yield == Yield::indices && bytes_of(subject.type()) == bytes_of(outputs[0].type))
    outputs[0].in_place_of = "input";
  std::erase_if(outputs, [](const Port& port) { return port.in_place_of.empty(); });
  return outputs;
}

Step staging_step(const Plan& plan, const Port& output, const Device& device) {
  constexpr std::uint32_t bytes_per_thread = 32;
  PlanBuilder builder = builder_beside(plan, output.capacity, device);
  const Shape shape =
      fit_shape(device, plain_workgroup, bytes_per_thread / bytes_of(output.type), std::nullopt);
  builder.dispatch_fixed("stage " + output.in_place_of,
                         shape.kernel("copy/copy.comp", element_constants(output.type)),
                         ceil_div(output.capacity, shape.tile()),
                         {{"source", Slice{*plan.find(output.name)}},
                          {"target", Slice{*plan.find(output.in_place_of)}}});
  return builder.plan().steps.front();
}

Plan in_place(Plan plan, const Case& subject, const Device& device) {
  std::vector<Step> steps;
  for (const Port& output : in_place_outputs(subject)) {
    steps.push_back(staging_step(plan, output, device));
    steps.back().overlaps_previous = steps.size() > 1;
    Buffer& input = plan.buffers.at(*plan.find(output.in_place_of));
    plan.buffers.at(*plan.find(output.name)).starts_as = input.starts_as;
    input = {.name = input.name, .bytes = input.bytes};
  }
  start_with(plan, steps);
  return plan;
}

}  // namespace gpuprim
