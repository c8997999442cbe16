#include "experiment/selection.hpp"

#include <map>

#include "data/errors.hpp"
#include "data/expression.hpp"
#include "experiment/axes.hpp"
#include "os/terminal.hpp"

namespace gpuprim {

Shard parse_shard(const std::string& text) {
  const Names parts = split(text, '/');
  if (parts.size() != 2) throw InputError("{} is not K/N, such as 1/4", in_quotes(text));
  const std::size_t of = evaluate(parts[1], 1, most_cases);
  return {evaluate(parts[0], 1, of), of};
}

bool matches_any(const Names& globs, const std::string& id) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return matches_glob(normal_name(glob), normal_name(id));
  });
}

std::vector<Group> select_groups(std::vector<Case> cases, const Selection& selection) {
  const std::string first_id = cases.empty() ? "" : case_id(cases.front());
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (Case& subject : cases) {
    const std::string id = case_id(subject);
    if (!selection.filters.empty() && !matches_any(selection.filters, id)) continue;
    if (matches_any(selection.excludes, id)) continue;
    const auto [place, is_new] =
        places.emplace(group_key(subject.primitive, subject.values), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(std::move(subject));
  }
  if (groups.empty()) {
    throw InputError(
        "--filter and --exclude leave none of the {} cases; a glob must match a whole "
        "id, such as {}",
        cases.size(), first_id);
  }
  std::vector<Group> shard;
  for (std::size_t i = selection.shard.index - 1; i < groups.size(); i += selection.shard.of) {
    shard.push_back(std::move(groups[i]));
  }
  return shard;
}

std::size_t case_count(const std::vector<Group>& groups) {
  std::size_t count = 0;
  for (const Group& group : groups) count += group.size();
  return count;
}

}  // namespace gpuprim
