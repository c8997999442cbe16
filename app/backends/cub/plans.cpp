#include "backends/cub/plans.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "backends/cub/cub.hpp"
#include "backends/cub/handles.hpp"
#include "data/order.hpp"
#include "data/parallel.hpp"
#include "primitives/chain.hpp"
#include "primitives/planner.hpp"
#include "primitives/sort/problem.hpp"

namespace gpuprim {
namespace {

using cub_calls::Call;

bool is_sort(const Case& subject) { return subject.primitive.ends_with("-sort"); }

cudaError_t invoke(const Case& subject, Call& call) {
  if (is_sort(subject)) {
    return bytes_of(call.type) == 4 ? cub_calls::sort_narrow_keys(call)
                                    : cub_calls::sort_wide_keys(call);
  }
  if (subject.primitive == "scan") return cub_calls::scan(call);
  if (subject.primitive == "compact") return cub_calls::compact(call);
  if (subject.primitive == "histogram") return cub_calls::histogram(call);
  if (subject.primitive == "run-length") return cub_calls::run_length(call);
  if (subject.primitive == "reduce")
    return finds_index(call.op) ? cub_calls::arg_reduce(call) : cub_calls::reduce(call);
  throw Unsupported("CUB has no baseline for {}", subject.primitive);
}

Call call_for(const LibraryCall& library) {
  const Case& subject = library.subject;
  const BitRange bits = sorted_bits(subject);
  return {.type = subject.type(),
          .count = static_cast<int>(subject.valid_count()),
          .op = subject.has("op") ? subject.op() : Operator::sum,
          .inclusive = subject.is("mode", "inclusive"),
          .descending = subject.is("order", "descending"),
          .value_bytes = subject.value_type() ? bytes_of(*subject.value_type()) : 0,
          .low_bit = static_cast<int>(bits.low),
          .high_bit = static_cast<int>(bits.high),
          .buckets = subject.buckets(),
          .below_bits = subject.has("below") ? subject.below_bits() : 0,
          .double_buffer = library.form == "cub-double-buffer",
          .float_levels = library.form == "cub-float-levels"};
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
  if (is_chain(subject.primitive)) {
    throw Unsupported("CUB has no chains: each of its calls needs the count on the host");
  }
  if (subject.has("op") && finds_index(subject.op()) && input.size() == 0) {
    throw Unsupported("with no items, CUB's argmin and argmax give another index");
  }
  if (subject.valid_count() > std::numeric_limits<int>::max()) {
    throw Unsupported("CUB is given a 32-bit signed count, its fastest, and this one is larger");
  }
  const bool orders_floats =
      is_float(subject.type()) && !subject.sums_floats() && subject.primitive != "run-length";
  if (subject.is("below", "nan")) {
    throw Unsupported("below is NaN, which CUB does not order by totalOrder");
  }
  if (orders_floats && has_nan_or_negative_zero(input)) {
    throw Unsupported("the input has -0 or NaN, which CUB does not order by totalOrder");
  }
}

/// Only the call itself says which buffer a DoubleBuffer sort ends in, so it is captured, not run.
bool ends_in_input(const Case& subject, Call call) {
  const auto scratch = cub_calls::make<cub_calls::DeviceMemory>(
      [&](void** made) { return cudaMalloc(made, call.scratch_bytes); });
  const auto stream = cub_calls::make<cub_calls::Stream>(cudaStreamCreate);
  call.input = call.input_values = call.output = call.second_output = call.scratch = scratch.get();
  call.stream = stream.get();
  cub_calls::capture(stream.get(), [&] { cub_calls::require_success(invoke(subject, call)); });
  return call.ended_in_input;
}

/// The inputs become scratch. If the sort ends where it began, it begins in the outputs.
void let_sort_overwrite_inputs(Plan& plan, bool in_outputs) {
  for (const auto& [input, output] : {std::pair("input", "output"), {"input_values", "values"}}) {
    const auto source = plan.find(input);
    const auto target = plan.find(output);
    if (!source || !target) continue;
    plan.buffers[*source].role = BufferRole::scratch;
    if (in_outputs) std::swap(plan.buffers[*source].starts_as, plan.buffers[*target].starts_as);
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
  plan.params["algorithm"] = library.form;
  if (call.double_buffer) let_sort_overwrite_inputs(plan, ends_in_input(subject, call));
  // CUB's sort gives no offsets, and is not charged for them.
  std::erase_if(plan.buffers, [](const Buffer& buffer) { return buffer.name == "offsets"; });
  // CUB states no depth. Its tiles hold over 1024 items, and a total may pass through them all.
  plan.sum_depth = 256 + subject.n() / 1024;
  return plan;
}

}  // namespace

std::vector<Plan> cub_plans(const Case& subject, const Device& device, const Array& input) {
  require_same_meaning(subject, input.prefix(subject.valid_count()));
  std::vector<Plan> forms{plan_call({subject}, device)};
  // With no bits to sort on, that form would do nothing where a copy is due.
  if (is_sort(subject) && sorted_bits(subject).width() != 0) {
    forms.push_back(plan_call({subject, "cub-double-buffer"}, device));
  }
  if (subject.primitive == "histogram")
    forms.push_back(plan_call({subject, "cub-float-levels"}, device));
  return forms;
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
  call.input_values = buffer("input_values");
  call.second_output = buffer(plan.find("counts") ? "counts" : "values");
  call.output_count = static_cast<std::uint32_t*>(buffer("output_count"));
  if (plan.buffers.front().starts_as.empty()) {
    std::swap(call.input, call.output);
    std::swap(call.input_values, call.second_output);
  }
  call.scratch = buffer("temporary");
  call.scratch_bytes = plan.buffers.back().bytes;
  call.stream = stream;
  require_success(invoke(plan.library_call->subject, call));
}

}  // namespace gpuprim
