#include "backends/cub/plans.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "backends/cub/cub.hpp"
#include "data/order.hpp"
#include "data/parallel.hpp"
#include "primitives/planner.hpp"

namespace gpuprim {
namespace {

using cub_calls::Call;

cudaError_t invoke(const Case& subject, Call& call) {
  if (subject.primitive == "scan") return cub_calls::scan(call);
  if (subject.primitive == "reduce" && !finds_index(call.op)) return cub_calls::reduce(call);
  throw Unsupported("CUB has no baseline for {}", subject.primitive);
}

Call call_for(const LibraryCall& library) {
  const Case& subject = library.subject;
  return {.type = subject.type(),
          .count = static_cast<int>(subject.valid_count()),
          .op = subject.has("op") ? subject.op() : Operator::sum,
          .inclusive = subject.is("mode", "inclusive")};
}

bool has_nan_or_negative_zero(const Array& input) {
  std::atomic<bool> found = false;
  with_type(input.type(), [&]<class T>(T /*zero*/) {
    const auto items = input.items<const T>();
    for_each_block(items.size(), [&](Block block) {
      for (const T item : items.subspan(block.begin, block.end - block.begin)) {
        if (std::isnan(item) || (item == 0 && std::signbit(item))) found = true;
      }
    });
  });
  return found;
}

void require_same_meaning(const Case& subject, const Array& input) {
  if (subject.valid_count() > std::numeric_limits<int>::max()) {
    throw Unsupported("CUB is given a 32-bit signed count, its fastest, and this one is larger");
  }
  if (is_float(subject.type()) && !subject.sums_floats() && has_nan_or_negative_zero(input)) {
    throw Unsupported("the input has -0 or NaN, which CUB does not order by totalOrder");
  }
}

Plan plan_call(const LibraryCall& library, const Device& device) {
  const Case& subject = library.subject;
  Call call = call_for(library);
  cub_calls::require_success(invoke(subject, call));
  PlanBuilder builder = builder_with_ports(subject, device);
  builder.add_buffer("temporary", BufferRole::scratch, ceil_div(call.scratch_bytes, 4) * 4);
  Plan plan = std::move(builder.plan());
  plan.library_call = library;
  plan.params["algorithm"] = "cub";
  // CUB states no depth. Its tiles hold over 1024 items, and a total may pass through them all.
  plan.sum_depth = 256 + subject.n() / 1024;
  return plan;
}

}  // namespace

std::vector<Plan> cub_plans(const Case& subject, const Device& device, const Array& input) {
  require_same_meaning(subject, input.prefix(subject.valid_count()));
  return {plan_call({subject}, device)};
}

void cub_calls::enqueue(const Plan& plan, const std::vector<void*>& buffers, cudaStream_t stream) {
  if (!plan.library_call) return;
  const auto buffer = [&](const char* name) {
    const auto index = plan.find(name);
    return index ? buffers[*index] : nullptr;
  };
  Call call = call_for(*plan.library_call);
  call.input = buffer("input");
  call.output = buffer("output");
  call.scratch = buffer("temporary");
  call.scratch_bytes = plan.buffers.back().bytes;
  call.stream = stream;
  require_success(invoke(plan.library_call->subject, call));
}

void cub_calls::require_success(cudaError_t error) {
  if (error != cudaSuccess) throw DeviceLost("CUDA: {}", cudaGetErrorString(error));
}

}  // namespace gpuprim
