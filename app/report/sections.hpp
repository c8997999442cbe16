#pragma once

// A report as people read it, before any format has drawn it.

#include <string>
#include <vector>

#include "report/grid.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Something that needs more words than a row has, such as the cause of some failures.
struct Entry {
  std::string title;
  Names lines;
  /// A shell command to follow them.
  std::string command;
};

struct Section {
  std::string title;
  /// Lines above the grid.
  Names intro;
  std::vector<Entry> entries;
  TextGrid grid;
  /// Lines below it.
  Names notes;
  /// Whether it is for looking things up, so that a page puts it below the charts.
  bool is_detail = false;

  bool is_empty() const {
    return intro.empty() && entries.empty() && grid.rows.empty() && notes.empty();
  }
};

inline constexpr const char* failures_title = "Failures";

/// What follows the verdict: the devices, when and where they ran, and the run's own warnings.
Names context_of(const Report& report);

/// What matters most comes first.
std::vector<Section> sections_of(const Report& report);
Section failures_section(const Report& report);
Section known_section(const Report& report);
Section comparison_section(const Report& report, std::vector<Judgement> judgements);
Section history_section(const Report& report, std::vector<Trend> trends);
Section subgroups_section(const Report& report, const SubgroupAdvice& advice);
Section winners_section(const Report& report);
Section results_section(const Report& report, const Device& device);

std::string report_title(const Report& report);
std::string device_title(const Device& device);
/// Such as "lookback 256x32, subgroup 32".
std::string ran_as(const Result& result);
/// Such as "algorithm=lookback items=32".
std::string params_text(const Params& params);
/// Such as "slower (expected)".
/// Such as "wrong in a.json; timeout in b.json".
std::string failures_text(const Trend& trend);
std::string verdict_text(Verdict verdict, bool expected_to_fail);

/// Writes all the times of a column in one unit, which suits the shortest.
class TimeColumn {
 public:
  void add(std::optional<double> microseconds);
  std::string text(std::optional<double> microseconds) const;

 private:
  std::optional<double> shortest_us_;
};

/// A time that stands alone.
std::string time_text(double microseconds);

}  // namespace gpuprim
