#include "measure/sampler.hpp"

#include "data/npy.hpp"
#include "data/order.hpp"

namespace gpuprim {

using Kind = CheckedRange::Kind;

Sampler::Sampler(const BoundPlan& bound, Dataset& dataset, std::optional<Region> flush)
    : bound_(&bound), dataset_(&dataset), reference_(&dataset.reference(bound.plan().leeway)) {
  for (std::size_t index = 0; index < bound.plan().buffers.size(); ++index) add_buffer(index);
  add_untimed_steps();
  // A wrong output says more than the overrun that may come with it.
  std::ranges::stable_sort(ranges_, {}, &CheckedRange::kind);
  if (!flush) return;
  // The flush also serves `warm`: it writes back the poison, which the run would else be charged.
  reads_.push_back(*flush);
  if (dataset.subject().is("cache", "warm")) {
    for (const Copy& input : restored_) reads_.push_back(input.to);
    for (const Transfer& step : bound.plan().before) reads_.push_back(bound.region(step.to.buffer));
    for (std::size_t index = 0; index < bound.plan().buffers.size(); ++index) {
      if (bound.plan().buffers[index].is_prepared) reads_.push_back(bound.region(index));
    }
  }
}

void Sampler::add_untimed_steps() {
  const Plan& plan = bound_->plan();
  const auto start_of = [&](Slice slice, std::uint64_t bytes) {
    return bound_->region(slice.buffer).first(bytes);
  };
  for (const auto& [name, from, word, to, bytes] : plan.before) {
    if (from) {
      before_.emplace_back(Copy{start_of(*from, bytes), start_of(to, bytes)});
    } else {
      before_.emplace_back(Fill{start_of(to, bytes), word});
    }
  }
  for (const Transfer& step : plan.after) {
    const Array& answer = reference_->at(plan.buffers[step.to.buffer].name).low;
    const std::uint64_t bytes = std::min(step.bytes, answer.size_bytes());
    after_.push_back({start_of(*step.from, bytes), start_of(step.to, bytes)});
  }
}

MirroredArray Sampler::initial_content(std::size_t index) const {
  const Buffer& buffer = bound_->plan().buffers[index];
  if (buffer.starts_as_words()) return bound_->constant(index);
  if (buffer.starts_as.empty()) return {};
  const Array& input = dataset_->input(buffer.starts_as);
  const Array items = input.prefix(buffer.bytes / bytes_of(input.type()));
  return {items, dataset_->resident(bound_->backend(), items)};
}

void Sampler::add_buffer(std::size_t index) {
  const Buffer& buffer = bound_->plan().buffers[index];
  const Region front_guard = bound_->front_guard(index);
  const Region from_start = bound_->from_start(index);
  const MirroredArray initial = initial_content(index);
  std::uint64_t end = initial.device.bytes;
  if (end != 0) restored_.push_back({initial.device, from_start.first(end)});
  const bool persists = buffer.role == BufferRole::persistent;
  poisoned_.emplace_back(front_guard, index);
  poisoned_.emplace_back(from_start.after(persists ? buffer.bytes : end / 4 * 4), index);

  ElementType type = initial.host.type();
  if (buffer.role == BufferRole::input) {
    expect_unchanged(index, initial, 0, "the input was overwritten");
  } else if (buffer.role == BufferRole::constant) {
    expect_unchanged(index, initial, 0, "constant data was overwritten");
  } else if (buffer.role == BufferRole::output || buffer.role == BufferRole::intermediate) {
    end = expect_output(index, initial);
    type = reference_->at(buffer.name).low.type();
  } else {
    end = buffer.bytes;
  }
  // The poison is inspected as the narrower of the two types that the buffer holds in turn.
  if (is_narrow(initial.host.type()) && end == initial.device.bytes) type = initial.host.type();
  types_.push_back(type);
  ranges_.push_back({Kind::poison,
                     buffer.name,
                     from_start.after(end),
                     static_cast<std::int64_t>(end),
                     type,
                     {},
                     index});
  ranges_.push_back({Kind::poison,
                     buffer.name,
                     front_guard,
                     -static_cast<std::int64_t>(front_guard.bytes),
                     type,
                     {},
                     index});
}

std::uint64_t Sampler::expect_output(std::size_t index, const MirroredArray& initial) {
  const std::string& name = bound_->plan().buffers[index].name;
  const Expected& expected = reference_->at(name);
  const ElementType type = expected.low.type();
  const Region valid = bound_->region(index).first(expected.low.size_bytes());
  if (expected.blank) blanks_[index] = *expected.blank;
  ranges_.push_back({Kind::output, name, valid, 0, type, expected, index});
  if (!expected.verifier) {
    comparisons_.push_back({valid, dataset_->resident(bound_->backend(), expected.low),
                            dataset_->resident(bound_->backend(), expected.high),
                            expected.is_exact() ? ElementType::u32 : type});
  }
  // An output that starts as the input keeps that input past the count, not poison.
  const std::uint64_t counted =
      dataset_->subject().valid_count() *
      bytes_of(is_narrow(initial.host.type()) ? initial.host.type() : type);
  expect_unchanged(index, initial, std::max(valid.bytes, counted), "a write past the count");
  return std::max(valid.bytes, initial.device.bytes);
}

void Sampler::expect_unchanged(std::size_t index, const MirroredArray& initial,
                               std::uint64_t first_byte, std::string_view cause) {
  if (first_byte >= initial.device.bytes) return;
  const ElementType type = initial.host.type();
  const Region region = bound_->region(index).first(initial.device.bytes).after(first_byte);
  const Region original = initial.device.after(first_byte);
  std::string blamed(cause);
  if (const auto& writers = bound_->program().writers; writers.contains(index))
    blamed += " by " + join(names_from(writers.at(index)), " or ");
  ranges_.push_back({Kind::unchanged, bound_->plan().buffers[index].name, region,
                     static_cast<std::int64_t>(first_byte), type,
                     Expected::exactly(initial.host.after(first_byte / bytes_of(type))), index,
                     blamed});
  comparisons_.push_back({region, original, original});
}

std::uint64_t Sampler::bytes_moved() const {
  const Case& subject = dataset_->subject();
  std::uint64_t bytes = 0;
  for (const Port& port : input_ports(subject))
    bytes += port.is_payload ? subject.valid_count() * bytes_of(port.type) : 0;
  const Stage last = stages_of(subject).back();
  for (const Port& port : last.primitive->outputs(last.subject)) {
    const auto index = bound_->plan().find(port.name);
    if (port.is_payload && index && bound_->plan().buffers[*index].role == BufferRole::output)
      bytes += reference_->at(port.name).written_bytes();
  }
  return bytes;
}

std::uint64_t Sampler::unverified_items() const {
  std::uint64_t items = 0;
  for (const CheckedRange& range : ranges_) {
    const Array& low = range.expected.low;
    const Array& high = range.expected.high;
    if (range.kind != Kind::output || range.expected.is_exact()) continue;
    for (std::size_t i = 0; i < low.size(); ++i)
      items += is_whole_range(range.type, low.bits(i), high.bits(i)) ? 1 : 0;
  }
  return items;
}

Sample Sampler::next_sample(bool time_each_step) const {
  Sample sample{.copies = restored_,
                .before = before_,
                .reads = reads_,
                .program = &bound_->program(),
                .time_each_step = time_each_step,
                .after = after_,
                .comparisons = comparisons_};
  for (const auto& [region, buffer] : poisoned_)
    sample.fills.push_back({region, poison_of(buffer)});
  for (const CheckedRange& range : ranges_) {
    if (range.kind == Kind::poison)
      sample.expected_fills.push_back({range.region, poison_of(range.buffer_index)});
  }
  return sample;
}

Reading Sampler::run(bool time_each_step) {
  ++runs_;
  auto& recording = recordings_.at(time_each_step ? 1 : 0).at(runs_ % 2);
  if (!recording) recording = bound_->backend().record(next_sample(time_each_step));
  Reading reading = recording->run();
  if (!reading.warnings.empty()) warnings_ = reading.warnings;
  if (runs_ == 1) first_checksum_ = reading.checksum;
  is_repeatable_ = is_repeatable_ && reading.checksum == first_checksum_;
  return reading;
}

std::uint32_t Sampler::poison_of(std::size_t buffer) const {
  return blanks_.contains(buffer) ? blanks_.at(buffer)
                                  : poison_for(types_.at(buffer), poison_in_run(buffer, runs_));
}

Reading Sampler::verified(Reading reading) const {
  for (const CheckedRange& range : ranges_) {
    if (reading.mismatch || range.expected.verifier) inspect_on_host(range);
  }
  for (const CheckedRange& range : ranges_) {
    for (const CheckedRange& other : ranges_) {
      if (other.kind == Kind::output && other.buffer == range.expected.partner)
        inspect_pairs(bound_->backend(), range, other, poison_of(range.buffer_index));
    }
  }
  if (!reading.mismatch) return reading;
  throw CaseError(
      "the device's comparison failed but the host's passed: a kernel or the driver "
      "has overwritten the reference");
}

void Sampler::inspect_on_host(const CheckedRange& range) const {
  try {
    inspect(bound_->backend(), range, poison_of(range.buffer_index));
  } catch (const WrongOutput&) {
    if (!wrong_outputs_prefix_.empty()) save_outputs(wrong_outputs_prefix_);
    throw;
  }
}

void Sampler::run_inspected(const std::string& save_dir) {
  const Reading reading = run(false);
  if (!save_dir.empty()) {
    for (const std::string& name : saved_inputs(dataset_->subject()))
      write_npy(fmt::format("{}/{}.npy", save_dir, name), dataset_->input(name));
    save_outputs(save_dir + "/");
  }
  verified(reading);
  for (const CheckedRange& range : ranges_) {
    if (range.kind == Kind::output && !range.expected.verifier) inspect_on_host(range);
  }
}

std::optional<double> Sampler::run_timed() { return verified(run(false)).times_us.front(); }

std::vector<std::optional<double>> Sampler::run_timing_each_step() {
  return verified(run(true)).times_us;
}

void Sampler::save_outputs(const std::string& prefix) const {
  for (const CheckedRange& range : ranges_) {
    if (range.kind != Kind::output) continue;
    write_npy(prefix + range.buffer + ".npy",
              download_array(bound_->backend(), range.region, range.type));
  }
}

}  // namespace gpuprim
