#include <limits>

#include "base/errors.hpp"
#include "planner/planner.hpp"

namespace gpuprim {
namespace {

std::string name_in(const Params& renamed, const std::string& name) {
  return renamed.contains(name) ? renamed.at(name) : name;
}

/// Makes scratch of the buffers that the call overwrites. If its result ends up where it began, it
/// must begin in the other buffers. Returns the buffers that so change places.
Params give_up_inputs(Plan& plan, const Baseline& baseline, bool ends_in_input) {
  Params exchanged;
  for (const auto& [from, to] : baseline.ping_pong) {
    Buffer& source = plan.buffers[*plan.find(name_in(baseline.renamed, from))];
    Buffer& target = plan.buffers[*plan.find(name_in(baseline.renamed, to))];
    source.role = BufferRole::scratch;
    if (!ends_in_input) continue;
    std::swap(source.starts_as, target.starts_as);
    std::swap(source.is_prepared, target.is_prepared);
    exchanged[source.name] = target.name;
    exchanged[target.name] = source.name;
  }
  return exchanged;
}

/// Gives the function the case's count, and the buffers under other names.
LibraryFunction bound(const LibraryFunction& function, const Case& subject,
                      const Params& renamed = {}) {
  if (!function) return {};
  return [function, renamed, count = subject.valid_count()](LibraryCall& call) {
    call.count = static_cast<int>(count);
    const auto find = call.find;
    call.find = [&](const char* name) { return find(name_in(renamed, name).c_str()); };
    const int error = function(call);
    call.find = find;
    return error;
  };
}

/// `plan` has the case's ports.
Plan plan_baseline(Plan plan, const Case& subject, const Baseline& baseline,
                   const LibraryNeeds& needs) {
  std::erase_if(plan.buffers,
                [&](const Buffer& buffer) { return has(baseline.missing_outputs, buffer.name); });
  // Vulkan's limit on the size of a buffer does not bind these.
  plan.buffers.push_back({.name = "temporary", .bytes = needs.scratch_bytes});
  plan.buffers.insert(plan.buffers.end(), baseline.own_buffers.begin(), baseline.own_buffers.end());
  for (const Buffer& input : baseline.own_inputs)
    plan.buffers.emplace_back(input).is_prepared = true;
  for (Buffer& buffer : plan.buffers) buffer.bytes = in_whole_words(buffer.bytes);

  const Params exchanged = give_up_inputs(plan, baseline, needs.ends_in_input);
  plan.library_call =
      [timed = bound(bound(baseline.call, subject, baseline.renamed), subject, exchanged),
       needs](LibraryCall& call) {
        call.scratch = call.find("temporary");
        call.scratch_bytes = needs.scratch_bytes;
        return timed(call);
      };
  for (const LibraryFunction& step : baseline.before)
    plan.before_library_call.push_back(bound(step, subject, exchanged));
  plan.after_library_call = bound(baseline.after, subject);
  plan.library_waits_for_device = needs.waits_for_device;
  plan.params["algorithm"] = baseline.name;
  plan.leeway = {.sum_depth = 256 + subject.n() / baseline.items_per_addition,
                 .takes_any_tie = baseline.takes_any_tie,
                 .rounds_bins = true};
  return plan;
}

class CubBaselines final : public KernelSource {
 public:
  const std::vector<Algorithm>& algorithms(const Primitive& /*primitive*/) const override {
    return none_;
  }

  std::vector<Plan> plans(const Case& subject, const Target& target) const override {
    const Primitive& primitive = *subject.primitive;
    if (!target.dry_run) throw Unsupported("CUB has no Vulkan kernels");
    if (!primitive.stages.empty())
      throw Unsupported("CUB has no chains: each of its calls needs the count on the host");
    if (subject.valid_count() > std::numeric_limits<int>::max())
      throw Unsupported("CUB is given a 32-bit signed count, its fastest, and this one is larger");
    if (!primitive.baselines) throw Unsupported("CUB has no baseline for {}", primitive.name);
    // This refuses a size before its input is made.
    PlanBuilder ports = builder_with_ports(subject, stages_of(subject).front(), target.device);
    std::vector<Plan> all;
    for (const Baseline& baseline : primitive.baselines(subject, target.inputs())) {
      const LibraryNeeds needs =
          target.dry_run(bound(baseline.call, subject), !baseline.ping_pong.empty());
      if (needs.obstacle == nullptr)
        all.push_back(plan_baseline(ports.plan(), subject, baseline, needs));
      if (all.empty()) throw Unsupported("{}", needs.obstacle);
    }
    return all;
  }

 private:
  std::vector<Algorithm> none_;
};

}  // namespace

std::shared_ptr<const KernelSource> cub_baselines() {
  static const auto source = std::make_shared<const CubBaselines>();
  return source;
}

}  // namespace gpuprim
