#include "planner/baseline_plan.hpp"

#include <limits>

#include "base/errors.hpp"
#include "planner/planner.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

std::string name_in_plan(const Params& renamed, const std::string& name) {
  return renamed.contains(name) ? renamed.at(name) : name;
}

/// Makes scratch of the buffers that the call overwrites. If its result ends up where it began, it
/// must begin in the other buffers. Returns the Plan's names for the call's buffers.
Params give_up_inputs(Plan& plan, const Baseline& baseline, bool ends_in_input) {
  Params renamed = baseline.renamed;
  for (const auto& [from, to] : baseline.ping_pong) {
    Buffer& source = plan.buffers[*plan.find(name_in_plan(renamed, from))];
    Buffer& target = plan.buffers[*plan.find(name_in_plan(renamed, to))];
    source.role = BufferRole::scratch;
    if (!ends_in_input) continue;
    std::swap(source.starts_as, target.starts_as);
    std::swap(source.words, target.words);
    renamed[from] = target.name;
    renamed[to] = source.name;
  }
  return renamed;
}

LibraryFunction with_count(const LibraryFunction& function, const Case& subject) {
  if (!function) return {};
  return [function, count = subject.valid_count()](LibraryCall& call) {
    call.count = static_cast<int>(count);
    return function(call);
  };
}

Plan plan_baseline(const Case& subject, const Device& device, const Baseline& baseline,
                   const DryRun& dry_run) {
  const LibraryFunction counted = with_count(baseline.call, subject);
  const LibraryNeeds needs = dry_run(counted);
  if (needs.obstacle != nullptr) throw Unsupported("{}", needs.obstacle);
  PlanBuilder builder = builder_with_ports(subject, device);
  builder.add_buffer("temporary", BufferRole::scratch, ceil_div(needs.scratch_bytes, 4) * 4);
  Plan plan = std::move(builder.plan());
  plan.buffers.insert(plan.buffers.end(), baseline.own_buffers.begin(), baseline.own_buffers.end());
  const Params renamed = give_up_inputs(plan, baseline, needs.ends_in_input);
  std::erase_if(plan.buffers,
                [&](const Buffer& buffer) { return has(baseline.missing_outputs, buffer.name); });
  plan.library_call = [counted, needs, renamed](LibraryCall& call) {
    call.scratch = call.find("temporary");
    call.scratch_bytes = needs.scratch_bytes;
    call.find = [&renamed, find = call.find](const char* name) {
      return find(name_in_plan(renamed, name).c_str());
    };
    return counted(call);
  };
  plan.params["algorithm"] = baseline.name;
  plan.before_library_call = with_count(baseline.before, subject);
  plan.after_library_call = with_count(baseline.after, subject);
  plan.library_waits_for_device = needs.waits_for_device;
  plan.leeway = {.sum_depth = 256 + subject.n() / baseline.items_per_addition,
                 .takes_any_tie = baseline.takes_any_tie,
                 .rounds_bins = true};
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
  std::string obstacle;
  for (const Baseline& baseline : primitive.baselines(subject, inputs)) {
    try {
      plans.push_back(plan_baseline(subject, device, baseline, dry_run));
    } catch (const Unsupported& reason) {
      obstacle = reason.what();
    }
  }
  if (plans.empty()) throw Unsupported("{}", obstacle);
  return plans;
}

}  // namespace gpuprim
