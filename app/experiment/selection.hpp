#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "experiment/axes.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// Cases that share one input and one reference.
using Group = std::vector<Case>;

struct Shard {
  /// From 1.
  std::size_t index = 1;
  std::size_t of = 1;
};

/// From "K/N".
Shard parse_shard(const std::string& text);
std::string shard_text(Shard shard);

struct Selection {
  Names filters;
  Names excludes;
  Shard shard;

  /// Whether the filters and excludes let this id through.
  bool takes(const std::string& id) const;
};

bool matches_any(const Names& globs, const std::string& id);

/// The chosen cases of each list. Shards take turns at the lists that have any. Throws InputError
/// if the filters leave nothing.
std::vector<Group> select_cases(std::vector<Group> groups, const Selection& selection,
                                const std::function<std::string(const Case&)>& id_of = case_id);

/// The chosen cases in groups, in the order of each group's first case.
std::vector<Group> select_groups(std::vector<Case> cases, const Selection& selection = {});

std::size_t case_count(const std::vector<Group>& groups);

}  // namespace gpuprim
