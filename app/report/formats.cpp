#include "report/formats.hpp"

#include "base/errors.hpp"

namespace gpuprim {
namespace {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {"table", ".txt", write_table},
      {"gbench", ".gbench.json", write_google_benchmark},  // before the ending that it ends in
      {"json", ".json", write_json},
      {"csv", ".csv", write_csv},
      {"md", ".md", write_markdown},
      {"xml", ".xml", write_junit},
      {"html", ".html", write_html},
  };
  return all;
}

}  // namespace

Names format_names() {
  Names names;
  for (const Format& format : formats()) names.push_back(format.name);
  return names;
}

const Format& format_named(const std::string& name) {
  const Params aliases{{"markdown", "md"}, {"junit", "xml"}, {"gbench.json", "gbench"}};
  const auto alias = aliases.find(normal_name(name));
  const std::string known =
      choose_name("format", alias == aliases.end() ? name : alias->second, format_names());
  return *std::ranges::find(formats(), known, &Format::name);
}

const Format& format_for_path(const std::string& path) {
  Names endings;
  for (const Format& format : formats()) {
    if (lower_case(path).ends_with(format.ending)) return format;
    endings.push_back(format.ending);
  }
  throw InputError("{} does not end in a known format; choose from {}", in_quotes(path),
                   join(endings));
}

}  // namespace gpuprim
