#include "report/json.hpp"

#include "base/errors.hpp"
#include "os/files.hpp"
#include "report/formats.hpp"
#include "report/journal.hpp"

namespace gpuprim {
namespace {

constexpr int results_format = 1;
constexpr int most_levels = 64;

/// Indents the outer levels and keeps each list of numbers on one line.
void write_value(std::string& text, const Json& value, const std::string& indent) {
  if (!value.is_structured() || std::ranges::none_of(value, &Json::is_structured)) {
    text += json_text(value);
    return;
  }
  text += value.is_array() ? '[' : '{';
  const char* separator = "\n";
  for (const auto& item : value.items()) {
    text += std::exchange(separator, ",\n") + indent + "  ";
    if (value.is_object()) text += json_text(item.key()) + ": ";
    write_value(text, item.value(), indent + "  ");
  }
  text += "\n" + indent + (value.is_array() ? ']' : '}');
}

/// Deep nesting would overflow the stack. This pass keeps nothing, because with a callback the
/// parser's time grows with the square of what it keeps.
void require_shallow(const std::string& text) {
  const Json nothing = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > most_levels) throw InputError("nested more than {} levels deep", most_levels);
    return false;
  });
}

template <class Read>
auto as_results(const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw InputError("not a gpuprim results file: {}", cause.substr(cause.find("] ") + 2, 200));
  }
}

template <class AnyReport, class Field>
void sparse_fields(AnyReport& report, const Field& field) {
  field("name", report.name);
  field("interrupted", report.interrupted);
  field("stopped_early", report.stopped_early);
  field("strict", report.strict);
  field("fail_inconclusive", report.fail_inconclusive);
  field("gaps", report.gaps);
  field("missing_shards", report.missing_shards);
  field("largest_n", report.largest_n);
  field("left_out", report.left_out);
  field("warnings", report.warnings);
}

void require_known_format(const Json& json) {
  if (!json.is_object() || !json.contains("format") || !json.contains("results")) {
    throw InputError("not a gpuprim results file: it needs 'format' and 'results'");
  }
  if (json.at("format").get<double>() > results_format) {
    throw InputError("results format {} is newer than this gpuprim, which reads format {}",
                     json.at("format").dump(), results_format);
  }
}

/// What one part of the file says of another must be there.
void require_consistent(const Report& report) {
  for (const Result& result : report.results) report.device(result.device);
  if (report.subgroups && report.devices.empty())
    throw InputError("it has 'recommended' subgroup sizes, but no device");
  for (const Trend& trend : report.trends.value_or(std::vector<Trend>())) {
    const auto is_lost = [&](const TrendPoint& point) {
      return point.run >= report.history.size();
    };
    if ((trend.points.empty() && trend.failures.empty()) ||
        std::ranges::any_of(trend.points, is_lost))
      throw InputError("the points of {} do not fit 'history'", in_quotes(trend.id));
  }
}

}  // namespace

Json parse_results(const std::string& text) {
  require_utf8(text);
  return as_results([&] {
    require_shallow(text);
    return Json::parse(text);
  });
}

Report report_from(const Json& json) {
  return as_results([&] {
    require_known_format(json);
    Report report;
    const auto read = reader(json);
    read("tool", report.tool);
    sparse_fields(report, read);
    read("runs", report.runs);
    json.at("devices").get_to(report.devices);
    json.at("results").get_to(report.results);
    read("comparisons", report.comparisons);
    read("changes", report.changes);
    if (json.contains("recommended")) {
      json.at("recommended").get_to(report.subgroups.emplace().recommended);
      json.at("largest_correct").get_to(report.subgroups->largest_correct);
      read("recommended_mode", report.subgroups->recommended_mode);
      read("largest_correct_mode", report.subgroups->largest_correct_mode);
    }
    read("tuned", report.winners);
    read("history", report.history);
    read("trends", report.trends);
    require_consistent(report);
    return report;
  });
}

Json report_json(const Report& report) {
  Json json{{"format", results_format}, {"tool", report.tool}};
  sparse_fields(report, sparse_writer(json));
  if (!report.runs.empty()) json["runs"] = report.runs;
  json["devices"] = report.devices;
  json["results"] = report.results;
  if (report.comparisons) {
    json["comparisons"] = *report.comparisons;
    json["changes"] = report.changes;
  }
  if (report.subgroups) {
    json["recommended"] = report.subgroups->recommended;
    json["largest_correct"] = report.subgroups->largest_correct;
    write_if_any(json, "recommended_mode", report.subgroups->recommended_mode);
    write_if_any(json, "largest_correct_mode", report.subgroups->largest_correct_mode);
  }
  if (!report.winners.empty()) json["tuned"] = report.winners;
  if (report.trends) {
    json["history"] = report.history;
    json["trends"] = *report.trends;
  }
  return json;
}

std::string write_json(const Report& report) {
  std::string text;
  write_value(text, report_json(report), "");
  return text + '\n';
}

Report read_report(const std::string& path) {
  const std::string text = read_file(path);
  return at_place(path, [&] {
    return path.ends_with(journal_ending) ? parse_journal(text) : report_from(parse_results(text));
  });
}

}  // namespace gpuprim
