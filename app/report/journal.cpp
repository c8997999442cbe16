#include "report/journal.hpp"

#include "base/errors.hpp"
#include "os/files.hpp"
#include "report/json.hpp"

namespace gpuprim {

void start_journal(const std::string& path, const Report& so_far) {
  replace_file(path, {json_text(report_json(so_far)), "\n"});
}

void add_to_journal(const std::string& path, const std::vector<Result>& results,
                    const std::vector<Winner>& winners) {
  append_to_file(path, json_text({{"results", results}, {"tuned", winners}}) + '\n');
}

Report parse_journal(const std::string& text) {
  Names lines = split(text, '\n');
  // A crash can tear the last line, and a power cut can leave anything in it.
  if (lines.size() > 1 && lines.back().empty()) lines.pop_back();
  if (lines.size() > 1 && !Json::accept(lines.back())) lines.pop_back();
  Json whole = parse_results(lines.front());
  report_from(whole);
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const Json line =
        at_place(fmt::format("line {}", index + 1), [&] { return parse_results(lines[index]); });
    for (const char* list : {"results", "tuned"}) {
      if (!line.contains(list)) throw InputError("line {} has no '{}'", index + 1, list);
      for (const Json& item : line.at(list)) whole[list].push_back(item);
    }
  }
  Report report = report_from(whole);
  report.interrupted = true;
  report.results = combine_by_id(std::move(report.results));
  add_cub_ratios(report.results, report.devices);
  return report;
}

}  // namespace gpuprim
