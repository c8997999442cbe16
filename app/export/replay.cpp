#include "export/c_text.hpp"
#include "export/contract.hpp"
#include "export/writers.hpp"
#include "measure/sampler.hpp"
#include "measure/second_input.hpp"

namespace gpuprim {
namespace {

/// In the layout that `settle_ties` in c/replay.c.in reads.
Array packed(std::vector<Tie> ties) {
  std::vector<std::uint64_t> words;
  for (Tie& tie : ties) {
    std::ranges::sort(tie.items);
    words.insert(words.end(), {tie.first, tie.end, tie.items.size()});
    words.insert(words.end(), tie.items.begin(), tie.items.end());
  }
  const Array array(ElementType::u64, words.size());
  std::ranges::copy(words, array.items<std::uint64_t>().begin());
  return array;
}

Array words_of(const Buffer& constant) {
  const Array words(ElementType::u32, constant.bytes / 4);
  for (std::size_t i = 0; i < words.size(); ++i)
    words.set_bits(i, i < constant.words.size() ? constant.words[i] : 0);
  return words;
}

/// Where there are several variants, the program cannot know what lies where in the scratch.
std::vector<std::size_t> watched_buffers(const Package& package) {
  const std::vector<Placement>& placements = package.main_variant().full().placements;
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < package.plan().buffers.size(); ++index) {
    if (package.variants.size() == 1 || placements[index].member != "scratch")
      indices.push_back(index);
  }
  return indices;
}

/// Describes the buffers for one of the two inputs, and collects the files that it names.
class PartWriter {
 public:
  PartWriter(const Package& package, Turn turn, Arrays& files)
      : package_(&package),
        start_(turn == Turn::first ? "" : "second_"),
        dataset_(turn == Turn::first
                     ? package.subject
                     : second_case_of(package.subject, {.depth = Method::Depth::correctness}),
                 turn),
        files_(&files) {}

  std::string parts() {
    Names rows;
    for (const std::size_t index : watched_buffers(*package_)) rows.push_back(part(index));
    return fmt::format("  {{{}  }},\n", replaced(c_list(rows, 1), "\n  ", "\n    "));
  }

 private:
  std::string file(const std::string& name, const Array& items) const {
    const std::string path = start_ + name + ".npy";
    (*files_)[path] = items;
    return c_string(path);
  }

  std::string part(std::size_t index) {
    const Buffer& buffer = package_->plan().buffers[index];
    Array initial;
    std::string start = "NULL";
    if (buffer.starts_as_words()) {
      start = file(fmt::format("constant_{}", index), initial = words_of(buffer));
    } else if (!buffer.starts_as.empty()) {
      start = file(buffer.starts_as, initial = dataset_.input(buffer.starts_as));
    }
    const std::uint64_t started = std::min<std::uint64_t>(initial.size_bytes(), buffer.bytes);
    ElementType type = initial.type();
    std::string expectation = "NULL, NULL, NULL";
    std::optional<std::uint32_t> blank;
    std::uint64_t unchanged_from = 0;
    std::uint64_t poison_from = buffer.role == BufferRole::input ? started : buffer.bytes;
    if (buffer.role == BufferRole::output || buffer.role == BufferRole::intermediate) {
      const Expected& expected = dataset_.reference(package_->leeway()).at(buffer.name);
      const std::uint64_t valid = expected.low.size_bytes();
      type = expected.low.type();
      blank = expected.blank;
      expectation = fmt::format(
          "{}, {}, {}", file("expected_" + buffer.name, expected.low),
          expected.is_exact() ? "NULL" : file("highest_" + buffer.name, expected.high),
          expected.ties ? file("ties_" + buffer.name, packed(expected.ties())) : "NULL");
      unchanged_from = std::max(valid, dataset_.subject().valid_count() * bytes_of(type));
      poison_from = std::max(valid, started);
      // The header's copy cannot stop where the right answer does.
      if (has_copy_after(index)) unchanged_from = poison_from = buffer.bytes;
    }
    const Placement& placement = package_->main_variant().full().placements[index];
    return fmt::format(
        "{{{}, offsetof({}_buffers, {}), {}u, {}u, '{}', {}, {:#x}u, {:#x}u, {:d},\n   {}, {}, "
        "{}u, {}u}}",
        c_string(buffer.name), package_->name, placement.member, placement.offset, buffer.bytes,
        name_of(type).front(), bytes_of(type),
        blank.value_or(poison_for(type, poison_in_run(index, 2))), blank ? 0 : ~0U, is_kept(buffer),
        start, expectation, unchanged_from, poison_from);
  }

  bool has_copy_after(std::size_t index) const {
    const std::vector<Transfer>& after = package_->plan().after;
    return std::ranges::find(after, Slice{index}, &Transfer::to) != after.end();
  }

  const Package* package_;
  /// Of each file's name.
  std::string start_;
  Dataset dataset_;
  Arrays* files_;
};

}  // namespace

Replay replay_of(const Package& package, std::uint32_t rounds) {
  const Device& device = package.main_variant().device;
  Replay replay;
  Params values{{"GPU", gpu_code(package)},
                {"GUARD", std::to_string(package.guard)},
                {"PART_COUNT", std::to_string(watched_buffers(package).size())},
                {"ROUNDS", std::to_string(rounds)},
                {"VENDOR_ID", std::to_string(device.vendor_id)},
                {"DEVICE_ID", std::to_string(device.device_id)}};
  values["HEADING"] =
      c_comment({origin_of(package), "",
                 "It runs the .spv files on the .npy files beside it. It exits with 0 if every "
                 "output is right, and else with 1 after it has printed the first wrong item:",
                 "  cc -std=c99 example.c -lvulkan && ./a.out [FOLDER [ROUNDS]]"});
  for (const Turn turn : {Turn::first, Turn::second})
    values["PARTS"] += PartWriter(package, turn, replay.data).parts();
  for (const Module& module : package.modules)
    values["SHADER_FILES"] += "  " + (module.file.empty() ? "NULL" : c_string(module.file)) + ",\n";
  for (const Port& port : package.ports()) {
    values["BUFFERS"] += fmt::format("  buffers.{} = new_guarded(&gpu, {}, {});\n", port.name,
                                     package.macro(port.name + "_bytes"), package.macro("usage"));
  }
  replay.text = filled_template("replay.c.in", package.name, values);
  return replay;
}

}  // namespace gpuprim
