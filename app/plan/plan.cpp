#include "plan/plan.hpp"

#include <algorithm>

namespace gpuprim {

std::optional<std::size_t> Plan::find(const std::string& name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) return std::nullopt;
  return found - buffers.begin();
}

std::vector<Argument> Step::pushed() const {
  std::vector<Argument> all;
  bool is_aligned = true;
  for (const Argument& argument : arguments) {
    const bool is_address = std::holds_alternative<Slice>(argument);
    if (is_address && !is_aligned) all.emplace_back(0U);
    all.push_back(argument);
    is_aligned = is_address || !is_aligned;
  }
  return all;
}

std::vector<std::uint32_t> Step::push_words(
    const std::function<std::uint64_t(Slice)>& address_of) const {
  std::vector<std::uint32_t> words;
  for (const Argument& argument : pushed()) {
    if (const auto* slice = std::get_if<Slice>(&argument)) {
      const std::uint64_t address = address_of(*slice);
      words.push_back(static_cast<std::uint32_t>(address));
      words.push_back(static_cast<std::uint32_t>(address >> 32));
    } else {
      words.push_back(std::get<std::uint32_t>(argument));
    }
  }
  words.resize(push_constant_bytes / 4);
  return words;
}

std::size_t Step::push_bytes() const {
  std::size_t bytes = 0;
  for (const Argument& argument : pushed())
    bytes += std::holds_alternative<Slice>(argument) ? 8 : 4;
  return bytes;
}

bool Plan::reads_grids_from(std::size_t step) const {
  while (!std::holds_alternative<Slice>(steps.at(step).groups) || steps[step].is_grid_visible) {
    ++step;
    if (step == steps.size() || !steps[step].overlaps_previous) return false;
  }
  return true;
}

bool Plan::is_robust() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.kernel.is_robust; });
}

std::uint64_t Plan::bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes;
  return total;
}

std::uint64_t Plan::scratch_bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.role != BufferRole::input && buffer.role != BufferRole::output) {
      total += buffer.bytes;
    }
  }
  return total;
}

}  // namespace gpuprim
