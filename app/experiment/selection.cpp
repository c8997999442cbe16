#include "experiment/selection.hpp"

#include <map>

#include "base/errors.hpp"
#include "base/expression.hpp"
#include "experiment/axes.hpp"
#include "os/terminal.hpp"

namespace gpuprim {

Shard parse_shard(const std::string& text) {
  const Names parts = split(text, '/');
  if (parts.size() != 2) throw InputError("{} is not K/N, such as 1/4", in_quotes(text));
  const std::size_t of = evaluate(parts[1], 1, most_cases);
  return {evaluate(parts[0], 1, of), of};
}

std::string shard_text(Shard shard) { return fmt::format("{}/{}", shard.index, shard.of); }

bool Selection::takes(const std::string& id) const {
  return (filters.empty() || matches_any(filters, id)) && !matches_any(excludes, id);
}

bool matches_any(const Names& globs, const std::string& id) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return matches_glob(normal_name(glob), normal_name(id));
  });
}

std::vector<Group> select_cases(std::vector<Group> groups, const Selection& selection,
                                const std::function<std::string(const Case&)>& id_of) {
  const std::size_t total = case_count(groups);
  const std::string first_id = total == 0 ? "" : id_of(groups.front().front());
  for (Group& group : groups)
    std::erase_if(group, [&](const Case& subject) { return !selection.takes(id_of(subject)); });
  std::erase_if(groups, [](const Group& group) { return group.empty(); });
  if (groups.empty() && total != 0) {
    throw InputError(
        "--filter and --exclude leave none of the {} cases; a glob must match a whole id, such as "
        "{}",
        total, first_id);
  }
  std::vector<Group> shard;
  for (std::size_t i = selection.shard.index - 1; i < groups.size(); i += selection.shard.of) {
    shard.push_back(std::move(groups[i]));
  }
  return shard;
}

std::vector<Group> select_groups(std::vector<Case> cases, const Selection& selection) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (Case& subject : cases) {
    const auto [place, is_new] = places.emplace(input_key(subject), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(std::move(subject));
  }
  return select_cases(std::move(groups), selection);
}

std::size_t case_count(const std::vector<Group>& groups) {
  std::size_t count = 0;
  for (const Group& group : groups) count += group.size();
  return count;
}

}  // namespace gpuprim
