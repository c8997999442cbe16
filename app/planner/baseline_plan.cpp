#include "planner/baseline_plan.hpp"

#include <limits>

#include "base/errors.hpp"
#include "planner/chain.hpp"
#include "planner/planner.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

/// Makes scratch of the inputs that the call overwrites. If its result ends up where it began, it
/// must begin in the outputs; the returned names then say which buffers have changed places.
Params give_up_inputs(Plan& plan, const std::vector<Port>& outputs, bool ends_in_input) {
  Params exchanged;
  for (const Port& output : outputs) {
    if (output.in_place_of.empty()) continue;
    Buffer& input = plan.buffers[*plan.find(output.in_place_of)];
    input.role = BufferRole::scratch;
    if (!ends_in_input) continue;
    std::swap(input.starts_as, plan.buffers[*plan.find(output.name)].starts_as);
    exchanged.insert({{input.name, output.name}, {output.name, input.name}});
  }
  return exchanged;
}

Plan plan_baseline(const Case& subject, const Device& device, const Baseline& baseline,
                   const DryRun& dry_run) {
  const LibraryFunction counted = [function = baseline.call,
                                   count = subject.valid_count()](LibraryCall& call) {
    call.count = static_cast<int>(count);
    return function(call);
  };
  const LibraryNeeds needs = dry_run(counted);
  PlanBuilder builder = builder_with_ports(subject, device);
  builder.add_buffer("temporary", BufferRole::scratch, ceil_div(needs.scratch_bytes, 4) * 4);
  Plan plan = std::move(builder.plan());
  Params exchanged;
  if (baseline.overwrites_inputs) {
    exchanged = give_up_inputs(plan, find_primitive(subject.primitive).outputs(subject),
                               needs.ends_in_input);
  }
  std::erase_if(plan.buffers,
                [&](const Buffer& buffer) { return has(baseline.missing_outputs, buffer.name); });
  plan.library_call = [counted, needs, exchanged](LibraryCall& call) {
    call.scratch = call.find("temporary");
    call.scratch_bytes = needs.scratch_bytes;
    call.find = [&exchanged, find = call.find](const char* name) {
      return find(exchanged.contains(name) ? exchanged.at(name).c_str() : name);
    };
    return counted(call);
  };
  plan.params["algorithm"] = baseline.name;
  // CUB states no depth. Its tiles hold over 1024 items, and a total may pass through them all.
  plan.leeway.sum_depth = 256 + subject.n() / 1024;
  return plan;
}

}  // namespace

std::vector<Plan> plan_baselines(const Case& subject, const Device& device, const Arrays& inputs,
                                 const DryRun& dry_run) {
  if (is_chain(subject.primitive))
    throw Unsupported("CUB has no chains: each of its calls needs the count on the host");
  if (subject.valid_count() > std::numeric_limits<int>::max())
    throw Unsupported("CUB is given a 32-bit signed count, its fastest, and this one is larger");
  const Primitive& primitive = find_primitive(subject.primitive);
  if (!primitive.baselines) throw Unsupported("CUB has no baseline for {}", primitive.name);
  std::vector<Plan> plans;
  for (const Baseline& baseline : primitive.baselines(subject, inputs))
    plans.push_back(plan_baseline(subject, device, baseline, dry_run));
  return plans;
}

}  // namespace gpuprim
