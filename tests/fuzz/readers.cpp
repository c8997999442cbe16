#include "fuzz/readers.hpp"

#include <stdexcept>

#include "data/npy.hpp"
#include "manifest/manifest.hpp"
#include "planner/planner.hpp"
#include "subjects.hpp"

namespace gpuprim::test {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

void read_sizes(const std::string& text) {
  const Names sizes = parse_axis_list(*find_axis("n"), text);
  require(!sizes.empty() && sizes.size() <= most_cases, "a list has 1 to 100,000 sizes");
  for (const std::string& size : {sizes.front(), sizes.back()}) {
    require(parse_axis_list(*find_axis("n"), size) == Names{size}, "a size reads back as itself");
  }
}

void read_experiment(const std::string& text) {
  const TemporaryFile file(text);
  const ExperimentSet set = read_experiment_file(file.path());
  // A path could name any file on the machine.
  const auto is_harmless = [](const Sweeps& sweeps) {
    return !sweeps.contains("input") && !sweeps.contains("kernel");
  };
  if (!is_harmless(set.defaults) ||
      !std::ranges::all_of(set.experiments, is_harmless, &Experiment::sweeps)) {
    return;
  }
  const std::vector<Case> cases = expand(set);
  require(!cases.empty() && cases.size() <= most_cases, "a file has 1 to 100,000 cases");
  plan_case(cases.back(), {modest_gpu(), choices_for(modest_gpu())});
}

void read_npy(const std::string& bytes) {
  std::vector<std::uint64_t> shape;
  const Array items = parse_npy(bytes, shape);
  require(items.size() <= bytes.size(), "each item takes a byte or more");
  const auto data = items.items<const char>();
  const Array again = parse_npy(npy_header(items) + std::string(data.begin(), data.end()), shape);
  require(again.type() == items.type() && std::ranges::equal(again.bytes(), items.bytes()),
          "an array reads back as itself");
}

void require_within_buffer(const Plan& plan, Slice slice) {
  require(slice.buffer < plan.buffers.size() && slice.offset <= plan.buffers[slice.buffer].bytes,
          "a slice starts within its buffer");
}

void read_kernel_manifest(const std::string& text) {
  const TemporaryFile file(text);
  const Case subject =
      case_of(Manifest(file.path()).domain.primitive, {{"n", "5000"}, {"kernel", file.path()}});
  const Plan plan = plan_case(subject, {modest_gpu()});
  for (const Step& step : plan.steps) {
    require(step.push_bytes() <= push_constant_bytes, "push constants fit");
    for (const Binding& binding : step.bindings) require_within_buffer(plan, binding.slice);
    for (const Argument& argument : step.arguments) {
      if (const auto* slice = std::get_if<Slice>(&argument)) require_within_buffer(plan, *slice);
    }
  }
}

const char* const experiment_sample = R"({"name": "x", // comment
"defaults": {"seed": 7, "n": ["2^10", 1e3], "cache": "warm"},
"experiments": [
{"primitive": ["scan", "reduce"], "type": "f32", "op": "min", "params": {"ticket": [0, 1]}},
{"primitive": "histogram", "buckets": 300, "workgroup": 128, "items": 3, "subgroup": 8},
{"primitive": "compact+radix-sort", "below": 9, "bits": "4:20", "values": "u64", "count": 5}]})";

const char* const manifest_sample = R"json({"primitive": "radix-sort", "stable": false,
"params": {"workgroup": [64, 128]}, "supports": {"type": ["u32"], "bits": "0:32"},
"variables": {"tiles": "ceil(n / workgroup)"}, "constraints": ["n < 2^20"], "in_place": true,
"buffers": {"tmp": "4 * n", "grid": 16}, "clear": ["grid"], "include": ["lib"], "sum_depth": 9,
"passes": [{"repeat": 4, "index": "digit", "swap": [["output", "tmp"]], "passes": [
{"shader": "a.comp", "groups": ["tiles", 1], "push": ["digit", {"address": "tmp", "offset": 8}],
 "bindings": ["output", {"buffer": "tmp", "offset": 256, "binding": 4}, {"words": [1, "n"]}]},
{"shader": "b.spv", "entry": "go", "indirect": {"buffer": "grid", "offset": 4}, "when": "digit",
 "constants": {"0": "subgroup"}, "defines": {"BITS": 8}, "bindings": ["count"]}]}]})json";

}  // namespace

bool Reader::accepts(const std::string& bytes) const {
  try {
    read(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const Unsupported&) {
    return true;  // it was read, and would be skipped
  }
}

std::vector<Reader> all_readers() {
  return {{"size", {"1e8,2^20+1,100M,64Ki,1_000", "2^10..2^28:x4", "0..90:+10,7"}, read_sizes},
          {"experiment", {experiment_sample}, read_experiment},
          {"npy",
           {npy_file("<f8", "False", "(2,)", std::string(16, '7')),
            npy_file(">i2", "True", "(2, 3)", "abcdef\xFF\xFEijkl")},
           read_npy},
          {"manifest", {manifest_sample}, read_kernel_manifest}};
}

}  // namespace gpuprim::test
