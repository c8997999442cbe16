#include "report/formats.hpp"

#include "data/errors.hpp"

namespace gpuprim {
namespace {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {"table", ".txt", write_table},
      {"json", ".json", write_json},
      {"csv", ".csv", write_csv},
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
  return *std::ranges::find(formats(), choose_name("format", name, format_names()), &Format::name);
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
