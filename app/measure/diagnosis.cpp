#include "measure/diagnosis.hpp"

#include "data/number_text.hpp"
#include "data/order.hpp"
#include "measure/device_probes.hpp"
#include "measure/sampler.hpp"
#include "shaders/loop_probe.hpp"

namespace gpuprim {
namespace {

std::uint64_t flushed(ElementType type, std::uint64_t bits) {
  return is_float(type) && (bits & infinity_bits(type)) == 0 ? 0 : bits;
}

/// The input with zeros for its denormals. Nothing if it has none, or if the answer is a sum, whose
/// bounds allow for them already.
std::optional<Array> without_denormals(const Dataset& dataset) {
  const Array& items = dataset.input("input");
  if (!is_float(items.type()) || rounds(dataset.subject())) return std::nullopt;
  const Array plain(items.type(), items.size());
  bool has_denormals = false;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::uint64_t bits = items.bits(i);
    plain.set_bits(i, bits == sign_bit(items.type()) ? bits : flushed(items.type(), bits));
    has_denormals |= plain.bits(i) != bits;
  }
  return has_denormals ? std::optional(plain) : std::nullopt;
}

bool allows(const Reference& reference, const Mismatch& mismatch) {
  const auto found = reference.find(mismatch.buffer);
  if (found == reference.end() || mismatch.index < 0) return false;
  const Expected& expected = found->second;
  const auto index = static_cast<std::size_t>(mismatch.index);
  if (index >= expected.low.size()) return false;
  const ElementType type = expected.low.type();
  return is_between(type, flushed(type, parse_item(type, mismatch.actual)),
                    expected.low.bits(index), expected.high.bits(index));
}

}  // namespace

bool are_loops_cut(Plan plan, BufferPool& pool, Dataset& dataset) {
  const Slice words{plan.buffers.size()};
  plan.buffers.push_back({.name = "loop probe",
                          .bytes = sizeof(loop_probe_words),
                          .words = {loop_probe_words.begin(), loop_probe_words.end()}});
  for (Step& step : plan.steps) {
    std::uint32_t binding = 0;
    for (const Binding& each : step.bindings) binding = std::max(binding, each.place.binding + 1);
    step.bindings.push_back({{0, binding}, words, sizeof(loop_probe_words)});
    step.kernel.loop_probe = binding;
    step.kernel.has_descriptors = true;
  }
  const BoundPlan bound(plan, pool);
  try {
    Sampler(bound, dataset, std::nullopt).run_timed();
  } catch (const WrongOutput&) {  // NOLINT(bugprone-empty-catch): that is why it is probed
  }
  return download_array(bound.backend(), bound.region(words.buffer), ElementType::u32).bits(2) == 1;
}

bool are_denormals_flushed(const BoundPlan& bound, const Dataset& dataset) {
  const std::optional<Array> items = without_denormals(dataset);
  if (!items || !flushes_denormals(bound.backend())) return false;
  Dataset plain(dataset.subject(), *items);
  try {
    Sampler(bound, plain, std::nullopt).run_timed();
    return true;
  } catch (const WrongOutput&) {
    return false;
  }
}

bool is_right_without_denormals(const Mismatch& mismatch, const Dataset& dataset, Leeway leeway) {
  const std::optional<Array> items = without_denormals(dataset);
  leeway.sum_depth = 0;
  return items && allows(Workload(dataset.subject(), *items).reference(leeway), mismatch);
}

bool is_right_for_a_serial_sum(const Mismatch& mismatch, Dataset& dataset, Leeway leeway) {
  if (!rounds(dataset.subject()) || dataset.sums_exactly()) return false;
  leeway.sum_depth = dataset.subject().n();
  return allows(dataset.reference(leeway), mismatch);
}

}  // namespace gpuprim
