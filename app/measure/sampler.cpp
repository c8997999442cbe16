#include "measure/sampler.hpp"

#include "data/npy.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

void save_array(const std::string& directory, const std::string& name, const Array& array) {
  const auto bytes = array.items<const char>();
  replace_file(fmt::format("{}/{}.npy", directory, name),
               {npy_header(array), {bytes.data(), bytes.size()}});
}

}  // namespace

Sampler::Sampler(const Trial& trial, Dataset& dataset, std::optional<Region> flush)
    : trial_(&trial), dataset_(&dataset) {
  const Reference& reference = dataset.reference(trial.plan().sum_depth);
  for (std::size_t index = 0; index < trial.plan().buffers.size(); ++index) {
    add_buffer(index, reference);
  }
  const Case& subject = dataset.subject();
  bytes_moved_ +=
      subject.valid_count() *
      (bytes_of(subject.type()) + (subject.value_type() ? bytes_of(*subject.value_type()) : 0));
  // A wrong output says more than the overrun that may come with it.
  std::ranges::stable_sort(stretches_, {}, &Stretch::kind);
  if (!flush) return;
  // The flush also serves `warm`: it writes back the poison, which the run would else be charged.
  reads_.push_back(*flush);
  if (dataset.subject().is("cache", "warm")) {
    for (const Copy& input : restored_) reads_.push_back(input.to);
  }
}

void Sampler::add_buffer(std::size_t index, const Reference& reference) {
  const Buffer& buffer = trial_->plan().buffers[index];
  const Region region = trial_->region(index);
  const Region front_guard = trial_->guarded(index).first(guard_bytes);
  const Region from_start = trial_->guarded(index).after(guard_bytes);

  Array initial;
  if (!buffer.starts_as.empty()) {
    const Array& input = dataset_->input(buffer.starts_as);
    initial = input.prefix(buffer.bytes / bytes_of(input.type()));
    restored_.push_back(
        {dataset_->resident(trial_->backend(), initial), region.first(initial.size_bytes())});
  }
  const bool persists = buffer.role == BufferRole::persistent;
  poisoned_.emplace_back(front_guard, index);
  poisoned_.emplace_back(from_start.after(persists ? buffer.bytes : initial.size_bytes()), index);

  Stretch valid{.buffer = buffer.name, .region = region, .buffer_index = index};
  if (buffer.role != BufferRole::scratch && !persists) {
    const bool is_input = buffer.role == BufferRole::input;
    valid.kind = is_input ? Stretch::Kind::input : Stretch::Kind::output;
    if (buffer.name == "values" && !trial_->plan().is_stable)
      valid.kind = Stretch::Kind::unordered_output;
    valid.expected = is_input ? Expected::exactly(initial) : reference.at(buffer.name);
    valid.type = valid.expected.low.type();
    valid.region = region.first(valid.expected.low.size_bytes());
    stretches_.push_back(valid);
    if (buffer.role == BufferRole::output && buffer.name != "output_count")
      bytes_moved_ += valid.region.bytes;
  }
  // An output that starts as the input keeps that input past the count, not poison.
  const std::uint64_t end = std::max(valid.region.bytes, initial.size_bytes());
  stretches_.push_back({Stretch::Kind::untouched,
                        buffer.name,
                        from_start.after(end),
                        static_cast<std::int64_t>(end),
                        valid.type,
                        {},
                        index});
  stretches_.push_back({Stretch::Kind::untouched,
                        buffer.name,
                        front_guard,
                        -static_cast<std::int64_t>(guard_bytes),
                        valid.type,
                        {},
                        index});
}

Sample Sampler::next_sample(bool time_each_step) const {
  Sample sample{.copies = restored_,
                .reads = reads_,
                .program = &trial_->program(),
                .time_each_step = time_each_step};
  for (const auto& [region, buffer] : poisoned_)
    sample.fills.push_back({region, poison_of(buffer)});
  for (const Stretch& stretch : stretches_) {
    if (stretch.kind == Stretch::Kind::untouched) {
      sample.expected_fills.push_back({stretch.region, poison_of(stretch.buffer_index)});
      continue;
    }
    if (stretch.kind == Stretch::Kind::unordered_output) continue;
    const Expected& expected = stretch.expected;
    sample.comparisons.push_back({stretch.region,
                                  dataset_->resident(trial_->backend(), expected.low),
                                  dataset_->resident(trial_->backend(), expected.high),
                                  expected.is_exact() ? ElementType::u32 : stretch.type});
  }
  return sample;
}

Reading Sampler::run(bool time_each_step) {
  ++runs_;
  auto& recording = recordings_.at(time_each_step ? 1 : 0).at(runs_ % 2);
  if (!recording) recording = trial_->backend().record(next_sample(time_each_step));
  return recording->run();
}

/// Each buffer has its own, or copying past the end of one into another would go unseen. Runs
/// alternate with the complement, so that no right answer can pass for an unwritten one twice.
std::uint32_t Sampler::poison_of(std::size_t buffer) const {
  const std::uint32_t poison = 0xDEADBEEF + static_cast<std::uint32_t>(buffer) * 0x101;
  return runs_ % 2 == 0 ? poison : ~poison;
}

Reading Sampler::verified(Reading reading) const {
  for (const Stretch& stretch : stretches_) {
    if (stretch.kind == Stretch::Kind::unordered_output) {
      inspect_pairing(download_array(trial_->backend(), stretch.region, stretch.type),
                      dataset_->input("input"), dataset_->reference(0).at("output").low);
    } else if (reading.mismatch) {
      inspect(trial_->backend(), stretch, poison_of(stretch.buffer_index));
    }
  }
  if (!reading.mismatch) return reading;
  throw CaseError(
      "the device's comparison failed but the host's passed: a kernel or the driver "
      "has overwritten the reference");
}

void Sampler::run_inspected(const std::string& save_dir) {
  const Reading reading = run(false);
  if (!save_dir.empty()) save(save_dir);
  verified(reading);
  for (const Stretch& stretch : stretches_) {
    if (stretch.kind == Stretch::Kind::output)
      inspect(trial_->backend(), stretch, poison_of(stretch.buffer_index));
  }
}

std::optional<double> Sampler::run_timed() { return verified(run(false)).times_us.front(); }

std::vector<std::optional<double>> Sampler::run_timing_each_step() {
  return verified(run(true)).times_us;
}

void Sampler::save(const std::string& directory) const {
  save_array(directory, "input", dataset_->input("input"));
  for (const Stretch& stretch : stretches_) {
    if (stretch.kind >= Stretch::Kind::input) continue;
    save_array(directory, stretch.buffer,
               download_array(trial_->backend(), stretch.region, stretch.type));
  }
}

}  // namespace gpuprim
