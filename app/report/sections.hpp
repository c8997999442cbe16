#pragma once

// A report as people read it, before any format has drawn it.

#include <string>
#include <vector>

#include "report/grid.hpp"
#include "report/report.hpp"

namespace gpuprim {

struct Section {
  std::string title;
  /// Lines above the grid.
  Names intro;
  TextGrid grid;
  /// Lines below it.
  Names notes;
};

std::vector<Section> sections_of(const Report& report);
Section subgroups_section(const Report& report, const SubgroupAdvice& advice);
Section winners_section(const Report& report);
Section comparison_section(const Report& report, std::vector<Judgement> judgements);

std::string report_title(const Report& report);
/// Such as "1 slower, 9 same".
std::string verdict_summary(const std::vector<Judgement>& judgements);

/// Such as "3 pass, 1 wrong".
std::string status_summary(const Report& report);
std::string device_title(const Device& device);
/// Such as "lookback 256x32, subgroup 32".
std::string ran_as(const Result& result);
/// Such as "algorithm=lookback items=32".
std::string params_text(const Params& params);
std::string time_text(double microseconds);

}  // namespace gpuprim
