#include "gate/case_list.hpp"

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
    if (const std::string glob = without_comment(lines[index]); !glob.empty())
      add_line(glob, fmt::format("{}:{}", path, index + 1));
  }
}

void CaseList::add_line(const std::string& glob, const std::string& place) {
  lines_.push_back({glob, place});
  literals_.insert(normal_name(glob));
  if (is_glob(glob)) globs_.push_back(glob);
}

bool CaseList::has(const std::string& id) const {
  return literals_.contains(normal_name(id)) || matches_any(globs_, id);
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
