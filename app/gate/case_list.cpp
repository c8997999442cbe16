#include "gate/case_list.hpp"

#include <set>

#include "base/errors.hpp"
#include "experiment/selection.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t most_bytes = 64 << 20;

bool is_glob(const std::string& text) { return text.find_first_of("*?[\\") != std::string::npos; }

/// A `#` starts a comment at the start of a line or after a blank, so that a path may hold one.
std::string without_comment(const std::string& line) {
  if (line.starts_with('#')) return "";
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

}  // namespace

void CaseList::add(const std::string& value) {
  if (!value.starts_with('@')) {
    add_line(value, "");
    return;
  }
  const std::string& path = files_.emplace_back(value.substr(1));
  if (path.empty()) throw InputError("a file's name must follow the @");
  std::string text = read_file(path, most_bytes);
  at_place(path, [&] { require_utf8(text); });
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const Names lines = split(text, '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string entry = without_comment(lines[index]);
    const std::string place = fmt::format("{}:{}", path, index + 1);
    if (!entry.empty()) at_place(place, [&] { add_line(entry, place); });
  }
}

void CaseList::add_line(const std::string& entry, const std::string& place) {
  Line line{entry, {.is_for_all = true}, place};
  // An id has a slash before any colon, and a glob has a slash or a wildcard.
  if (const std::size_t end = entry.find_first_of(":/*?[=");
      end != std::string::npos && entry[end] == ':') {
    if (!has_kinds_) throw InputError("{}: only --expect-fail takes a kind", in_quotes(entry));
    line.excuses = {.kinds = {choose_name("kind of failure", entry.substr(0, end),
                                          names_from(Excuses::kind_names))}};
    line.glob = trimmed(entry.substr(end + 1));
    if (line.glob.empty() || line.glob.starts_with('@'))
      throw InputError("an id or a glob must follow the kind in {}", in_quotes(entry));
  }
  literals_[normal_name(line.glob)].add(line.excuses);
  if (is_glob(line.glob)) globs_.push_back(line);
  lines_.push_back(line);
}

Excuses CaseList::excuses_for(const std::string& id) const {
  const auto literal = literals_.find(normal_name(id));
  Excuses all = literal == literals_.end() ? Excuses() : literal->second;
  for (const Line& line : globs_) {
    if (matches_any({line.glob}, id)) all.add(line.excuses);
  }
  return all;
}

std::vector<CaseList::Line> CaseList::unmatched(const Names& ids) const {
  if (lines_.empty()) return {};
  std::set<std::string> known;
  for (const std::string& id : ids) known.insert(normal_name(id));
  std::vector<Line> lines = lines_;
  std::erase_if(lines, [&](const Line& line) {
    const auto matches = [&](const std::string& id) { return matches_any({line.glob}, id); };
    return known.contains(normal_name(line.glob)) ||
           (is_glob(line.glob) && std::ranges::any_of(ids, matches));
  });
  return lines;
}

}  // namespace gpuprim
