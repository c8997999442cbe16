// The table of one device's cases.
#include <fmt/core.h>

#include <map>

#include "experiment/axes.hpp"
#include "primitives/catalogue.hpp"
#include "primitives/chain.hpp"
#include "report/causes.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

/// More cases than this that are skipped for one reason get a single line.
constexpr std::size_t most_listed_skips = 20;
/// With more cases than this, the passes would bury the table.
constexpr std::size_t most_cases_with_passes = 4;

std::string ratio_text(const std::optional<double>& ratio, const char* unit) {
  return ratio ? fmt::format("{:.2f}{}", *ratio, unit) : "";
}

std::string spread_text(const Timing& timing) {
  if (timing.sample_count() == 1) return "?";
  const double spread =
      std::max(timing.ci_us.high - timing.median_us, timing.median_us - timing.ci_us.low);
  return fmt::format("{:.1f}%", 100 * spread / timing.median_us);
}

TextGrid empty_grid() {
  return {.columns = {
              {"case"},
              {"status"},
              {"median", true},
              {"±", true, "how far the median's 95% confidence interval reaches"},
              {"Gitems/s", true, "", 4},
              {"GB/s", true, "one read of the inputs and one write of the outputs, per second", 2},
              {"of copy", true, "GB/s as a share of a plain copy's", 1},
              {"vs CUB", true, "CUB's time over this one, so above 1 is faster than CUB"},
              {"ran as", false, "the algorithm, and threads in a workgroup x items for each thread",
               3}}};
}

Names result_row(const Result& result, const TimeColumn& times) {
  const char* known = result.is_expected_failure()  ? " (expected)"
                      : result.is_unexpected_pass() ? " (unexpected)"
                      : result.has_flaked()         ? " (flaky)"
                                                    : "";
  Names row{result.id, fmt::format("{}{}", name_of(result.status), known)};
  if (const auto& timing = result.timing) {
    row.insert(row.end(), {times.text(timing->median_us), spread_text(*timing),
                           fmt::format("{:.3g}", timing->items_per_s / 1e9),
                           fmt::format("{:.4g}", timing->bytes_per_s / 1e9),
                           ratio_text(timing->copy_ratio, ""),
                           ratio_text(timing->cub_ratio, timing->cub_tie ? "x (tie)" : "x")});
  }
  constexpr std::size_t columns_before_shape = 8;
  row.resize(columns_before_shape);
  row.push_back(ran_as(result));
  return row;
}

std::string passes_text(const std::vector<PassTime>& times) {
  Names passes;
  for (const PassTime& pass : times) {
    passes.push_back(fmt::format("{} {}", pass.name, time_text(pass.median_us)));
    if (pass.registers) passes.back() += fmt::format(" ({} registers)", *pass.registers);
    if (pass.spills.value_or(0) != 0) passes.back() += fmt::format(" ({} spills)", *pass.spills);
  }
  return join(passes);
}

/// A chain's parameter, such as `scan.ticket`, without its stage.
std::string without_stage(const std::string& name) { return split(name, '.').back(); }

bool is_tuning_parameter(const std::string& name) {
  for (const Primitive& primitive : all_primitives()) {
    for (const Algorithm& algorithm : primitive.algorithms) {
      const auto& parameters = algorithm.parameters;
      if (std::ranges::find(parameters, name, &Parameter::name) != parameters.end()) return true;
    }
  }
  return false;
}

/// The parameters in a built-in kernel's id that it did not run with.
Names settings_without_effect(const Result& result) {
  if (result.param("kernel") != "builtin" || result.param("backend") != "vulkan") return {};
  Names settings = split(result.id, '/');
  std::erase_if(settings, [&](const std::string& setting) {
    const Names parts = split(setting, '=');
    if (parts.size() != 2 || !is_tuning_parameter(without_stage(parts[0]))) return true;
    return std::ranges::any_of(result.params, [&](const auto& param) {
      return (param.first == parts[0] || without_stage(param.first) == parts[0]) &&
             param.second == parts[1];
    });
  });
  return settings;
}

void add_notes(Names& notes, const Result& result, bool with_passes) {
  const auto note = [&](std::string_view what, const std::string& text) {
    if (!text.empty()) notes.push_back(fmt::format("{}: {}: {}", result.id, what, text));
  };
  if (result.status == Status::skipped) note(name_of(result.status), result.message);
  if (!result.timing) return;
  note("had no effect", join(settings_without_effect(result)));
  note("not timed", join(result.untimed, "; "));
  note("stages", passes_text(result.timing->stages));
  if (!with_passes) return;
  note("passes", passes_text(result.timing->passes));
  note("ways", passes_text(result.timing->ways));
}

/// Such as `lookback 256x16`, or one of those for each stage of a chain.
std::string shapes_text(const Result& result) {
  Names shapes;
  for (const std::string& label : stage_labels(result.primitive)) {
    const auto param = [&](const std::string& name) {
      return result.param(is_chain(result.primitive) ? stage_parameter(label, name) : name);
    };
    shapes.push_back(
        fmt::format("{} {}x{}", param("algorithm"), param("workgroup"), param("items")));
  }
  return join(shapes, " + ");
}

std::string empty_region_note(const Device& device) {
  Names times;
  times.reserve(device.empty_region_us.size());
  for (const auto& [backend, time] : device.empty_region_us)
    times.push_back(fmt::format("{} on {}", time_text(time), backend));
  return fmt::format("An empty region reads {}. A lead within their difference is a tie.",
                     join(times, " and "));
}

/// The reasons for which too many cases were skipped to list them, with their numbers.
std::map<std::string, std::size_t> frequent_skips(const Report& report, const Device& device) {
  std::map<std::string, std::size_t> skipped;
  for (const Result& result : report.results) {
    if (result.device == device.key && result.status == Status::skipped) ++skipped[result.message];
  }
  std::erase_if(skipped, [](const auto& reason) { return reason.second <= most_listed_skips; });
  return skipped;
}

std::string cases_text(const Names& ids) {
  return ids.size() == 1 ? ids[0] : fmt::format("{} cases", ids.size());
}

void add_warnings(Names& notes, const std::vector<const Result*>& results) {
  std::map<std::string, Names> warned;
  Names unrepeatable;
  for (const Result* result : results) {
    for (const std::string& warning : result->warnings) warned[warning].push_back(result->id);
    if (result->status == Status::pass && result->repeatable == false)
      unrepeatable.push_back(result->id);
  }
  for (const auto& [warning, ids] : warned)
    notes.push_back(fmt::format("warning: {} ({})", warning, cases_text(ids)));
  if (unrepeatable.empty()) return;
  notes.push_back(fmt::format("not repeatable: the bits of a float sum differed between runs ({})",
                              cases_text(unrepeatable)));
}

}  // namespace

Section results_section(const Report& report, const Device& device) {
  const bool is_short = report.results.size() <= most_cases_with_passes;
  // `subgroups`, `tune` and the gate have tables of their own, and `check` has no times.
  const bool lists_times = !report.subgroups && report.winners.empty() && !report.comparisons &&
                           std::ranges::any_of(report.results, [](const Result& each) {
                             return each.timing.has_value();
                           });
  const std::map<std::string, std::size_t> skipped = frequent_skips(report, device);
  std::vector<const Result*> results;
  TimeColumn times;
  for (const Result& result : report.results) {
    const bool is_summed_up = result.status == Status::skipped && skipped.contains(result.message);
    if (result.device != device.key || is_summed_up) continue;
    results.push_back(&result);
    if (result.timing) times.add(result.timing->median_us);
  }

  Section section{.title = report.devices.size() > 1
                               ? fmt::format("Cases on {}: {}", device.key, device.name)
                               : "Cases",
                  .is_detail = true};
  TextGrid grid = empty_grid();
  std::map<std::string, std::size_t> passed;
  for (const Result* result : results) {
    if (is_short || lists_times || result->status == Status::skipped) {
      grid.rows.push_back(result_row(*result, times));
    } else if (result->status == Status::pass) {
      ++passed[implementation_of(*result)];
    }
    add_notes(section.notes, *result, is_short);
  }
  for (const auto& [what, count] : passed)
    section.intro.push_back(
        fmt::format("{}: {}", what, counted(count, "case passes", "cases pass")));
  for (const auto& [reason, count] : skipped)
    section.notes.push_back(fmt::format("skipped: {} ({} cases)", reason, count));
  add_warnings(section.notes, results);
  if (device.empty_region_us.size() > 1) section.notes.push_back(empty_region_note(device));
  section.grid = grid.without_empty_columns();
  return section;
}

std::string ran_as(const Result& result) {
  if (result.param("backend") == "cub") return result.param("algorithm");
  if (!result.params.contains("subgroup_mode")) return "";
  const std::string mode = result.param("subgroup_mode");
  if (!result.params.contains("algorithm")) {
    Params own = result.params;
    std::erase_if(own, [](const auto& entry) {
      return entry.first == "input_hash" || entry.first == "subgroup_mode" ||
             (find_axis(entry.first) != nullptr &&
              !has(Names{"workgroup", "items", "subgroup"}, entry.first));
    });
    return params_text(own) + (mode == "native" ? "" : " " + mode);
  }
  return fmt::format("{}, subgroup {}{}", shapes_text(result), result.param("subgroup"),
                     mode == "native" ? "" : " " + mode);
}

}  // namespace gpuprim
