#include "planner/planner.hpp"

#include "base/errors.hpp"
#include "plan/simulated_devices.hpp"
#include "planner/workload.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {

Device Target::device_for(const Case& subject) const {
  return subject.is("backend", "simulator") ? simulated_at_every_size(device) : device;
}

Case Target::pin(Case subject) const {
  for (const auto& [name, value] : plan_case(subject, *this).params) {
    if (name == "algorithm" || is_whole_number(value)) subject.values[name] = value;
  }
  return subject;
}

std::optional<Case> Target::pinned(const Case& subject) const {
  try {
    return pin(subject);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

Plan plan_case(const Case& subject, const Target& target) {
  return std::move(subject.source->plans(subject, target).front());
}

PlanBuilder builder_with_ports(const Case& subject, const Stage& stage, const Device& device) {
  PlanBuilder builder(device);
  PlanBuilder::Ports ports;
  for (const Port& port : input_ports(subject)) {
    ports[port.name] = builder.add_buffer(port.name, BufferRole::input, port.bytes());
    builder.plan().buffers.back().starts_as = port.name;
    builder.plan().buffers.back().padding = port.padding();
  }
  begin_stage(builder, stage, ports);
  return builder;
}

void begin_stage(PlanBuilder& builder, const Stage& stage, PlanBuilder::Ports ports) {
  builder.end_stage();
  const BufferRole role = stage.is_last ? BufferRole::output : BufferRole::intermediate;
  for (const Port& port : stage.primitive->outputs(stage.subject)) {
    ports[port.name] = builder.add_buffer(stage.output_name(port.name), role, port.bytes());
    builder.plan().buffers.back().padding = port.padding();
  }
  builder.begin_stage(stage.label, stage.subject.n(), std::move(ports));
}

Case ceiling_of(const Case& subject) {
  const auto copy = std::ranges::find_if(all_primitives(), &Primitive::is_identity);
  return {.primitive = primitive_or_chain(copy->name),
          .source = built_in_kernels(),
          .values = {{"n", std::to_string(subject.valid_count())},
                     {"type", subject.values.at("type")},
                     {"cache", subject.values.at("cache")},
                     {"backend", "vulkan"}}};
}

}  // namespace gpuprim
