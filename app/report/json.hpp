#pragma once

// A Report as JSON, for the results file and for the journal.

#include "measure/json.hpp"
#include "report/report.hpp"

namespace gpuprim {

Json report_json(const Report& report);
/// Reads what any release wrote. Throws InputError, as `parse_results` does.
Report report_from(const Json& json);
Json parse_results(const std::string& text);

void to_json(Json& json, const Winner& winner);
void from_json(const Json& json, Winner& winner);
void to_json(Json& json, const Judgement& judgement);
void from_json(const Json& json, Judgement& judgement);
void to_json(Json& json, const Run& run);
void from_json(const Json& json, Run& run);
void to_json(Json& json, const HistoryFile& file);
void from_json(const Json& json, HistoryFile& file);
void to_json(Json& json, const Trend& trend);
void from_json(const Json& json, Trend& trend);

}  // namespace gpuprim
