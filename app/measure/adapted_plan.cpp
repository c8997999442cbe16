#include "measure/adapted_plan.hpp"

#include "planner/planner.hpp"
#include "planner/workload.hpp"

namespace gpuprim {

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
  return std::ranges::equal(
      inputs_and_outputs(subject), inputs_and_outputs(with_capacity(subject, capacity)),
      [&](const Port& own, const Port& other) {
        return other.capacity == own.capacity ||
               (own.capacity == subject.n() && other.capacity == capacity);
      });
}

std::optional<std::size_t> count_bound_of(const Plan& plan, const Step& step) {
  const std::optional<std::size_t> count = plan.find("count");
  if (step.kernel.user || !count || plan.buffers[*count].role != BufferRole::input)
    return std::nullopt;
  const Names members = split(step.kernel.macros.at("ARGUMENTS"), ';');
  const auto place_of = [&](const char* member) -> std::size_t {
    return std::ranges::find(members, member) - members.begin();
  };
  if (!has(members, "Address count") ||
      step.arguments.at(place_of("Address count")) != Argument(Slice{*count}))
    return std::nullopt;
  return place_of("uint capacity");
}

Plan fitted_to(Plan plan, const Case& smaller) {
  for (const Port& port : inputs_and_outputs(smaller))
    plan.buffers.at(*plan.find(port.name)).bytes = port.bytes();
  for (Step& step : plan.steps) {
    if (const auto place = count_bound_of(plan, step)) {
      auto& bound = std::get<std::uint32_t>(step.arguments.at(*place));
      bound = std::min<std::uint64_t>(bound, smaller.n());
    }
  }
  return plan;
}

std::vector<Port> in_place_outputs(const Case& subject) {
  const Primitive& primitive = *subject.primitive;
  if (subject.source != built_in_kernels() || !primitive.stages.empty() ||
      primitive.yield != Yield::all_items)
    return {};
  std::vector<Port> outputs = primitive.outputs(subject);
  std::erase_if(outputs, [](const Port& port) { return port.in_place_of.empty(); });
  return outputs;
}

Step staging_step(const Plan& plan, const Port& output, const Device& device) {
  constexpr std::uint32_t bytes_per_thread = 32;
  PlanBuilder builder(device);
  PlanBuilder::Ports ports;
  if (const auto count = plan.find("count")) ports["count"] = {*count};
  builder.begin_stage("", output.capacity, ports);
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
  plan.steps.front().overlaps_previous = false;
  plan.steps.insert(plan.steps.begin(), steps.begin(), steps.end());
  return plan;
}

}  // namespace gpuprim
