// The lists of a results file, but for its devices and results.
#include "report/json.hpp"

namespace gpuprim {
namespace {

template <class AnyWinner, class Field>
void winner_fields(AnyWinner& winner, const Field& field) {
  field("id", winner.id);
  field("device", winner.device);
  field("median_us", winner.median_us);
  field("tried", winner.tried);
  field("candidates", winner.candidates);
}

template <class AnyJudgement, class Field>
void sparse_judgement_fields(AnyJudgement& judgement, const Field& field) {
  field("floor_decided", judgement.floor_decided);
  field("message", judgement.message);
  field("expected_to_fail", judgement.expected_to_fail);
}

template <class AnyRun, class Field>
void run_fields(AnyRun& run, const Field& field) {
  field("id", run.id);
  field("started", run.started);
  field("host", run.host);
  field("command", run.command);
  field("labels", run.labels);
}

template <class AnyRun, class Field>
void sparse_run_fields(AnyRun& run, const Field& field) {
  field("job", run.job);
  field("settings", run.settings);
  field("sources", run.sources);
  field("libraries", run.libraries);
  field("resumes", run.resumes);
}

template <class AnySide, class Field>
void side_fields(AnySide& side, const Field& field) {
  field("exe", side.executable);
  field("env", side.environment);
  field("set", side.set);
  field("tool", side.tool);
}

template <class AnyFile, class Field>
void file_fields(AnyFile& file, const Field& field) {
  field("file", file.file);
  field("started", file.started);
  field("labels", file.labels);
}

template <class AnyChange, class Field>
void change_fields(AnyChange& change, const Field& field) {
  field("file", change.file);
  field("kind", change.kind);
  field("ratio", change.ratio);
  field("message", change.message);
}

template <class AnyPoint, class Field>
void point_fields(AnyPoint& point, const Field& field) {
  field("run", point.run);
  field("median_us", point.median_us);
  field("level_us", point.level_us);
  field("driver", point.driver);
}

template <class AnyFailure, class Field>
void failure_fields(AnyFailure& failure, const Field& field) {
  field("file", failure.file);
  field("status", failure.status);
  field("message", failure.message);
}

Verdict verdict_in(const Json& json) {
  return enum_named<Verdict>("verdict", json.at("verdict").get<std::string>(), verdict_names);
}

}  // namespace

void to_json(Json& json, const Winner& winner) {
  winner_fields(winner, writer(json));
  write_if_set(json, "speedup", winner.speedup);
  json["use"] = params_json(winner.use);
  json["ties"] = Json::array();
  for (const Params& tie : winner.ties) json["ties"].push_back(params_json(tie));
}

void from_json(const Json& json, Winner& winner) {
  winner.use = params_from(json.at("use"));
  winner_fields(winner, reader(json));
  read_if_present(json, "speedup", winner.speedup);
  for (const Json& tie : json.at("ties")) winner.ties.push_back(params_from(tie));
}

void to_json(Json& json, const Judgement& judgement) {
  json = {{"id", judgement.id},
          {"device", judgement.device},
          {"verdict", name_of(judgement.verdict)},
          {"ratio", nullptr},
          {"bounds", nullptr}};
  write_if_set(json, "ratio", judgement.ratio);
  if (judgement.bounds) json["bounds"] = {judgement.bounds->low, judgement.bounds->high};
  write_if_set(json, "base_us", judgement.base_us);
  write_if_set(json, "new_us", judgement.new_us);
  write_if_set(json, "margin", judgement.margin);
  sparse_judgement_fields(judgement, sparse_writer(json));
}

void from_json(const Json& json, Judgement& judgement) {
  judgement.verdict = verdict_in(json);
  const auto read = reader(json);
  read("id", judgement.id);
  read("device", judgement.device);
  read("ratio", judgement.ratio);
  read("base_us", judgement.base_us);
  read("new_us", judgement.new_us);
  read("margin", judgement.margin);
  sparse_judgement_fields(judgement, read);
  std::optional<std::array<double, 2>> bounds;
  read("bounds", bounds);
  if (bounds) judgement.bounds = {(*bounds)[0], (*bounds)[1]};
}

void to_json(Json& json, const Run& run) {
  run_fields(run, writer(json));
  json["shard"] = shard_text(run.shard);
  sparse_run_fields(run, sparse_writer(json));
  for (const auto& [key, side] : run.sides) side_fields(side, writer(json["sides"][key]));
}

void from_json(const Json& json, Run& run) {
  run_fields(run, reader(json));
  std::optional<std::string> shard;
  read_if_present(json, "shard", shard);
  if (shard) run.shard = parse_shard(*shard);
  sparse_run_fields(run, reader(json));
  const Json sides = json.value("sides", Json::object());
  for (const auto& [key, side] : sides.items()) side_fields(run.sides[key], reader(side));
}

void to_json(Json& json, const HistoryFile& file) { file_fields(file, writer(json)); }
void from_json(const Json& json, HistoryFile& file) { file_fields(file, reader(json)); }

void to_json(Json& json, const Trend& trend) {
  json = {{"id", trend.id},
          {"device", trend.device},
          {"verdict", name_of(trend.verdict)},
          {"ratio", trend.ratio},
          {"changes", Json::array()}};
  for (const TrendChange& change : trend.changes)
    change_fields(change, writer(json["changes"].emplace_back()));
  write_if_any(json, "message", trend.message);
  write_if_any(json, "expected_to_fail", trend.expected_to_fail);
  for (const TrendFailure& failure : trend.failures)
    failure_fields(failure, writer(json["failures"].emplace_back()));
  json["points"] = Json::array();
  for (const TrendPoint& point : trend.points)
    point_fields(point, writer(json["points"].emplace_back()));
}

void from_json(const Json& json, Trend& trend) {
  trend.verdict = verdict_in(json);
  const auto read = reader(json);
  read("id", trend.id);
  read("device", trend.device);
  read("ratio", trend.ratio);
  read("message", trend.message);
  read("expected_to_fail", trend.expected_to_fail);
  for (const Json& change : json.at("changes"))
    change_fields(trend.changes.emplace_back(), reader(change));
  for (const Json& failure : json.value("failures", Json::array()))
    failure_fields(trend.failures.emplace_back(), reader(failure));
  for (const Json& point : json.at("points"))
    point_fields(trend.points.emplace_back(), reader(point));
}

}  // namespace gpuprim
