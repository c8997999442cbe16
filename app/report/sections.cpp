#include "report/sections.hpp"

#include <fmt/core.h>

#include <map>

#include "experiment/axes.hpp"
#include "planner/chain.hpp"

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

Names result_row(const Result& result) {
  const bool expected = result.expected_to_fail && is_failure(result.status);
  Names row{result.id, fmt::format("{}{}", name_of(result.status), expected ? " (expected)" : "")};
  if (const auto& timing = result.timing) {
    row.insert(row.end(), {time_text(timing->median_us), spread_text(*timing),
                           fmt::format("{:.3g}", timing->items_per_s / 1e9),
                           fmt::format("{:.4g}", timing->bytes_per_s / 1e9),
                           ratio_text(timing->copy_ratio, ""), ratio_text(timing->cub_ratio, "x")});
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

void add_notes(Names& notes, const Result& result, bool with_passes) {
  const auto note = [&](std::string_view what, const std::string& text) {
    if (!text.empty()) notes.push_back(fmt::format("{}: {}: {}", result.id, what, text));
  };
  note(name_of(result.status), result.message);
  if (!result.timing) return;
  note("not timed", join(result.untimed, "; "));
  note("stages", passes_text(result.timing->stages));
  if (with_passes) note("passes", passes_text(result.timing->passes));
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
  return fmt::format("An empty region reads {}.", join(times, " and "));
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

Section results_section(const Report& report, const Device& device) {
  Section section{.title =
                      (report.devices.size() > 1 ? device.key + ": " : "") + device_title(device)};
  if (device.is_software()) section.intro.push_back(fmt::format("Note: {}.", software_notice));
  TextGrid grid{.columns = {{"case"},
                            {"status"},
                            {"median", true},
                            {"±", true},
                            {"Gitems/s", true},
                            {"GB/s", true},
                            {"of copy", true},
                            {"vs CUB", true},
                            {"ran as"}}};
  std::map<std::string, Names> warned;
  std::map<std::string, std::size_t> counted;
  const std::map<std::string, std::size_t> skipped = frequent_skips(report, device);
  const auto only_counted = [&](const Result& result) {
    // `subgroups`, `tune` and the gate have tables of their own.
    const bool summarised =
        !result.timing || report.subgroups || !report.winners.empty() || report.comparisons;
    return result.status == Status::pass && summarised &&
           report.results.size() > most_cases_with_passes;
  };
  for (const Result& result : report.results) {
    const bool is_summed_up = result.status == Status::skipped && skipped.contains(result.message);
    if (result.device != device.key || is_summed_up) continue;
    if (only_counted(result)) {
      ++counted[fmt::format(
          "{} {}", result.primitive,
          result.param(result.params.contains("algorithm") ? "algorithm" : "kernel"))];
    } else {
      grid.rows.push_back(result_row(result));
    }
    for (const std::string& warning : result.warnings) warned[warning].push_back(result.id);
    add_notes(section.notes, result, report.results.size() <= most_cases_with_passes);
  }
  for (const auto& [what, count] : counted)
    section.intro.push_back(fmt::format("{}: {} cases pass", what, count));
  for (const auto& [reason, count] : skipped)
    section.notes.push_back(fmt::format("skipped: {} ({} cases)", reason, count));
  for (const auto& [warning, ids] : warned) {
    section.notes.push_back(fmt::format("warning: {} ({})", warning, cases_text(ids)));
  }
  const auto is_unrepeatable = [&](const Result& result) {
    return result.device == device.key && result.status == Status::pass &&
           result.repeatable == false;
  };
  if (const auto count = std::ranges::count_if(report.results, is_unrepeatable); count != 0) {
    section.notes.push_back(
        fmt::format("not repeatable: the bits of a float sum differed between runs ({})",
                    count == 1 ? std::ranges::find_if(report.results, is_unrepeatable)->id
                               : fmt::format("{} cases", count)));
  }
  if (device.empty_region_us.size() > 1) section.notes.push_back(empty_region_note(device));
  section.grid = grid.without_empty_columns();
  return section;
}

}  // namespace

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections;
  sections.reserve(report.devices.size());
  for (const Device& device : report.devices) sections.push_back(results_section(report, device));
  if (report.subgroups) sections.push_back(subgroups_section(report, *report.subgroups));
  if (!report.winners.empty()) sections.push_back(winners_section(report));
  if (report.comparisons) sections.push_back(comparison_section(report, *report.comparisons));
  return sections;
}

std::string report_title(const Report& report) {
  return report.name.empty() ? "gpuprim" : "gpuprim: " + report.name;
}

std::string status_summary(const Report& report) {
  Names counts;
  for (std::size_t index = 0; index < status_names.size(); ++index) {
    const auto status = static_cast<Status>(index);
    if (const std::size_t count = report.count(status); count != 0 || status == Status::pass) {
      counts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
  }
  return join(counts) + (report.comparisons ? "; " + verdict_summary(*report.comparisons) : "") +
         (report.interrupted ? "; interrupted before the rest" : "") +
         (report.stopped_early ? "; stopped at the first failure" : "");
}

std::string device_title(const Device& device) {
  return fmt::format("{} ({}, {}{})", device.name, device.type, device.driver,
                     device.queue.empty() ? "" : ", " + device.queue + " queue");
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

std::string params_text(const Params& params) {
  Names words;
  for (const auto& [name, value] : params) words.push_back(fmt::format("{}={}", name, value));
  return join(words, " ");
}

std::string time_text(double microseconds) {
  if (microseconds < 100) return fmt::format("{:.2f} µs", microseconds);
  if (microseconds < 100'000) return fmt::format("{:.1f} µs", microseconds);
  return fmt::format("{:.1f} ms", microseconds / 1000);
}

}  // namespace gpuprim
