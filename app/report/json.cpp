#include "measure/json.hpp"

#include "base/errors.hpp"
#include "os/files.hpp"
#include "report/formats.hpp"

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

template <class AnyWinner, class Field>
void winner_fields(AnyWinner& winner, const Field& field) {
  field("id", winner.id);
  field("device", winner.device);
  field("median_us", winner.median_us);
  field("tried", winner.tried);
  field("candidates", winner.candidates);
}

Json winner_json(const Winner& winner) {
  Json json;
  winner_fields(winner, writer(json));
  write_if_set(json, "speedup", winner.speedup);
  json["use"] = params_json(winner.use);
  json["ties"] = Json::array();
  for (const Params& tie : winner.ties) json["ties"].push_back(params_json(tie));
  return json;
}

Winner winner_from(const Json& json) {
  Winner winner{.use = params_from(json.at("use"))};
  winner_fields(winner, reader(json));
  read_if_present(json, "speedup", winner.speedup);
  for (const Json& tie : json.at("ties")) winner.ties.push_back(params_from(tie));
  return winner;
}

Json judgement_json(const Judgement& judgement) {
  Json json{{"id", judgement.id},
            {"device", judgement.device},
            {"verdict", name_of(judgement.verdict)},
            {"ratio", nullptr},
            {"bounds", nullptr}};
  write_if_set(json, "ratio", judgement.ratio);
  if (judgement.bounds) json["bounds"] = {judgement.bounds->low, judgement.bounds->high};
  write_if_set(json, "base_us", judgement.base_us);
  write_if_set(json, "new_us", judgement.new_us);
  if (!judgement.message.empty()) json["message"] = judgement.message;
  if (judgement.expected_to_fail) json["expected_to_fail"] = true;
  return json;
}

Judgement judgement_from(const Json& json) {
  Judgement judgement{.verdict = enum_named<Verdict>(
                          "verdict", json.at("verdict").get<std::string>(), verdict_names)};
  const auto read = reader(json);
  read("id", judgement.id);
  read("device", judgement.device);
  read("ratio", judgement.ratio);
  read("base_us", judgement.base_us);
  read("new_us", judgement.new_us);
  read("message", judgement.message);
  read("expected_to_fail", judgement.expected_to_fail);
  std::optional<std::array<double, 2>> bounds;
  read("bounds", bounds);
  if (bounds) judgement.bounds = {(*bounds)[0], (*bounds)[1]};
  return judgement;
}

/// Deep nesting would overflow the stack. This pass keeps nothing, because with a callback the
/// parser's time grows with the square of what it keeps.
void require_shallow(const std::string& text) {
  const Json nothing = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > most_levels) throw InputError("nested more than {} levels deep", most_levels);
    return false;
  });
}

Report report_from(const Json& json) {
  if (!json.is_object() || !json.contains("format") || !json.contains("results")) {
    throw InputError("not a gpuprim results file: it needs 'format' and 'results'");
  }
  if (const int format = json.at("format").get<int>(); format > results_format) {
    throw InputError("results format {} is newer than this gpuprim, which reads format {}", format,
                     results_format);
  }
  Report report;
  if (json.contains("tool")) read_if_present(json.at("tool"), "version", report.tool_version);
  read_if_present(json, "name", report.name);
  read_if_present(json, "interrupted", report.interrupted);
  read_if_present(json, "stopped_early", report.stopped_early);
  json.at("devices").get_to(report.devices);
  json.at("results").get_to(report.results);
  for (const Result& result : report.results) report.device(result.device);
  if (json.contains("comparisons")) {
    report.comparisons.emplace();
    for (const Json& each : json.at("comparisons"))
      report.comparisons->push_back(judgement_from(each));
    read_if_present(json, "changes", report.changes);
  }
  if (json.contains("recommended")) {
    json.at("recommended").get_to(report.subgroups.emplace().recommended);
    json.at("largest_correct").get_to(report.subgroups->largest_correct);
    read_if_present(json, "recommended_mode", report.subgroups->recommended_mode);
    read_if_present(json, "largest_correct_mode", report.subgroups->largest_correct_mode);
  }
  for (const Json& winner : json.value("tuned", Json::array()))
    report.winners.push_back(winner_from(winner));
  return report;
}

}  // namespace

std::string write_json(const Report& report) {
  Json json{{"format", results_format}, {"tool", {{"version", report.tool_version}}}};
  if (!report.name.empty()) json["name"] = report.name;
  if (report.interrupted) json["interrupted"] = true;
  if (report.stopped_early) json["stopped_early"] = true;
  json["devices"] = report.devices;
  json["results"] = report.results;
  if (report.comparisons) {
    json["comparisons"] = Json::array();
    for (const Judgement& each : *report.comparisons)
      json["comparisons"].push_back(judgement_json(each));
    json["changes"] = report.changes;
  }
  if (report.subgroups) {
    json["recommended"] = report.subgroups->recommended;
    json["largest_correct"] = report.subgroups->largest_correct;
    if (!report.subgroups->recommended_mode.empty()) {
      json["recommended_mode"] = report.subgroups->recommended_mode;
      json["largest_correct_mode"] = report.subgroups->largest_correct_mode;
    }
  }
  for (const Winner& winner : report.winners) json["tuned"].push_back(winner_json(winner));
  std::string text;
  write_value(text, json, "");
  return text + '\n';
}

Report read_report(const std::string& path) {
  const std::string text = read_file(path);
  return at_place(path, [&] {
    try {
      require_utf8(text);
      require_shallow(text);
      return report_from(Json::parse(text));
    } catch (const Json::exception& error) {
      const std::string cause = error.what();
      throw InputError("not a gpuprim results file: {}", cause.substr(cause.find("] ") + 2, 200));
    }
  });
}

}  // namespace gpuprim
