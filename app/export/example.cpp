#include "data/item_value.hpp"
#include "export/c_text.hpp"
#include "export/contract.hpp"
#include "export/writers.hpp"
#include "planner/workload.hpp"

#include <fmt/core.h>

namespace gpuprim {
namespace {

constexpr std::uint64_t most_listed = 1024;

/// The same as in c/example.c.in.
constexpr std::uint64_t mixed(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) * 0x9E3779B97F4A7C15;
  return state ^ state >> 32;
}

std::uint64_t checksum_of(const Array& items) {
  std::uint64_t checksum = 1;
  for (const std::uint32_t word : items.items<const std::uint32_t>())
    checksum = mixed(checksum, word);
  for (const std::uint8_t byte : items.items<const std::uint8_t>().last(items.size_bytes() % 4))
    checksum = mixed(checksum, byte);
  return checksum;
}

/// Zeros and ones, with so few ones that every partial sum of the items drawn from them is exact.
Array exact_summands(const Case& subject) {
  const Array list(subject.type(), std::min(subject.n(), most_listed));
  const std::uint64_t ones = std::min((list.size() + 1) / 2, (most_listed << 23) / subject.n());
  const std::uint64_t one = bits_near(subject.type(), 1);
  for (std::size_t i = 0; i < list.size(); ++i) list.set_bits(i, i < ones ? one : 0);
  return list;
}

/// A few items of the case's own kind.
Array sample_of(Case subject) {
  subject.values["n"] = std::to_string(std::min(subject.valid_count(), most_listed));
  subject.values.erase("count");
  return make_items(subject, Turn::first);
}

Array drawn_from(const Array& list, std::uint64_t count) {
  if (list.size() >= count) return list;
  const Array items(list.type(), count);
  for (std::uint64_t i = 0; i < count; ++i)
    items.set_bits(i, list.bits(mixed(mixed(1, i), 0) % list.size()));
  return items;
}

bool holds_indices(const Array& items) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items.bits(i) != i) return false;
  }
  return true;
}

std::string list_code(const std::string& name, const Array& list) {
  Names items;
  for (std::size_t i = 0; i < list.size(); ++i)
    items.push_back(fmt::format("{:#x}u", list.bits(i)));
  return fmt::format("static const uint64_t listed_{}[] = {{{}}};\n", name,
                     c_list(items, 32 / bytes_of(widened(list.type()))));
}

}  // namespace

std::string gpu_code(const Package& package) {
  return filled_template(
      "gpu.c.in", package.name,
      {{"NAME", package.name},
       {"GRAPHICS_BIT",
        package.main_variant().device.queue == "graphics" ? "VK_QUEUE_GRAPHICS_BIT" : "0"}});
}

std::optional<std::string> example_text(const Package& package) {
  Case subject = package.subject;
  if (subject.has("count") && subject.valid_count() == 0)
    subject.values["count"] = subject.values.at("n");
  if (subject.has("input") && package.subject.valid_count() == 0) return std::nullopt;
  const Array sample = rounds(subject) ? exact_summands(subject) : sample_of(subject);
  const Workload workload(subject, drawn_from(sample, subject.n()));
  Leeway leeway = package.leeway();
  leeway.sum_depth = 0;
  const Reference reference = workload.reference(leeway);

  Params values{{"GPU", gpu_code(package)}, {"LISTS", ""}};
  values["HEADING"] = c_comment({origin_of(package), "",
                                 "It runs the kernels once on the first device that can, and exits "
                                 "with 0 if the output is right:",
                                 "  cc -std=c99 example.c -lvulkan && ./a.out"});
  for (const Port& port : package.ports()) {
    const Buffer& buffer = package.buffer_of(port);
    values["BUFFERS"] += fmt::format("  buffers.{} = new_range(&gpu, {}, {});\n", port.name,
                                     package.macro(port.name + "_bytes"), package.macro("usage"));
    if (buffer.role == BufferRole::output) {
      const Expected& expected = reference.at(port.name);
      if (expected.verifier || !expected.is_exact() || expected.blank) return std::nullopt;
      values["CHECKS"] +=
          fmt::format("  right &= is_right(&gpu, \"{0}\", buffers.{0}, {1}u, UINT64_C({2:#x}));\n",
                      port.name, expected.low.size_bytes(), checksum_of(expected.low));
    }
    if (buffer.starts_as.empty()) continue;
    const Array& items = workload.inputs().at(buffer.starts_as);
    const Array list = buffer.starts_as == "input" ? sample : items;
    std::string source = "NULL, 0";
    if (buffer.starts_as == "input" || !holds_indices(items)) {
      if (list.size() > most_listed) return std::nullopt;
      if (buffer.role == BufferRole::input) values["LISTS"] += list_code(port.name, list);
      source = fmt::format("listed_{}, {}", buffer.starts_as, list.size());
    }
    values["UPLOADS"] +=
        fmt::format("  upload_items(&gpu, buffers.{}, {}u, {}, {});\n", port.name,
                    std::min(items.size(), port.capacity), bytes_of(port.type), source);
  }
  return filled_template("example.c.in", package.name, values);
}

}  // namespace gpuprim
