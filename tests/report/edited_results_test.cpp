#include "base/errors.hpp"
#include "fixtures.hpp"
#include "gate/compare.hpp"
#include "gate/history.hpp"
#include "gate/merge.hpp"
#include "report/formats.hpp"
#include "report/json.hpp"

namespace gpuprim::test {
namespace {

/// It has every part that a results file can have.
Json whole_file() {
  Report report{.runs = {{.id = "r",
                          .started = "2026-01-01T00:00:00Z",
                          .labels = {{"a", "b"}},
                          .shard = {1, 2}}},
                .devices = {{.key = "0"}},
                .subgroups = SubgroupAdvice{{{"scan", 8}}, {{"scan", 8}}},
                .winners = {{.id = "scan/n=1", .ties = {{{"items", "2"}}}}}};
  const Params params{
      {"n", "1"}, {"subgroup", "8"}, {"subgroup_mode", "native"}, {"algorithm", "lookback"}};
  report.results = {{"scan/n=1", "0", "scan", params}, {"scan/n=2", "0", "scan", params}};
  report.results[0].status = Status::pass;
  report.results[0].timing = {
      .median_us = 2, .samples_us = {{1, 2}}, .cub_ratio = 1, .passes = {{"scan", 1}}};
  report.results[1].status = Status::wrong;
  report.results[1].mismatch = {"output"};
  const Report history = history_of({{"one", report}, {"two", report}}, {}, {}, CaseList(true));
  report = compare(report, report, {});
  report.trends = history.trends;
  report.history = history.history;
  return report_json(report);
}

void collect_places(const Json& json, const Json::json_pointer& place,
                    std::vector<Json::json_pointer>& places) {
  if (!json.is_structured() || place.to_string() == "/devices/0/limits") return;
  for (const auto& item : json.items()) {
    places.push_back(place / item.key());
    collect_places(item.value(), place / item.key(), places);
  }
}

/// Anything but an InputError gets out.
bool is_usable(const Json& json) {
  try {
    Report report = report_from(json);
    for (const char* format : {"table", "csv", "md", "xml", "gbench"})
      format_named(format).write(report);
    styled_table(report, {.width = 1});
    report.trends.reset();
    write_table(compare(report, merge({report, report}), {}));
    write_table(history_of({{"one", report}, {"two", report}}, {}, {}, CaseList(true)));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

TEST_CASE("a results file with any one value edited is read, or refused with a message") {
  const Json whole = whole_file();
  REQUIRE(is_usable(whole));
  std::vector<Json::json_pointer> places;
  collect_places(whole, Json::json_pointer(), places);
  const Json edits = Json::parse(R"([null, [], {}, "", "+", -1, "99999999999999999999999"])");
  std::size_t refused = 0;
  for (const Json::json_pointer& place : places) {
    CAPTURE(place.to_string());
    refused += is_usable(whole.patch({{{"op", "remove"}, {"path", place.to_string()}}})) ? 0 : 1;
    for (const Json& edit : edits) {
      Json edited = whole;
      edited[place] = edit;
      refused += is_usable(edited) ? 0 : 1;
    }
  }
  CHECK(refused > places.size());
  CHECK(refused < places.size() * edits.size());
}

}  // namespace gpuprim::test
