#include "campaign/checkpoint.hpp"

#include <filesystem>
#include <ranges>

#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "os/files.hpp"
#include "report/formats.hpp"
#include "report/journal.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

bool is_json(const std::string& path) {
  return lower_case(path).ends_with(".json") && format_for_path(path).name == "json";
}

/// Nothing for any other file, such as a profile.
std::optional<Report> results_in(const std::string& path) {
  try {
    return is_json(path) && has_content(path) ? std::optional(read_report(path)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool is_same_setup(const Device& one, const Device& other) {
  return is_same_model(one, other) && one.name == other.name && one.driver == other.driver &&
         one.driver_build == other.driver_build && one.queue == other.queue;
}

/// The first of the files that the others lack, or have with another content. Empty if there is
/// none.
std::string first_not_among(const Params& files, const Params& others) {
  for (const auto& file : files) {
    if (!has(others, file)) return file.first;
  }
  return "";
}

/// A library counts by its content, wherever it lies. One that was loaded in only one of the runs
/// proves nothing, as a driver may load its compiler only when its cache misses.
std::string changed_library(const Params& before, const Params& now) {
  const auto first_new = [](const Params& files, const Params& others) -> std::string {
    for (const auto& [path, hash] : files) {
      if (!has(std::views::values(others), hash)) return path;
    }
    return "";
  };
  return first_new(before, now).empty() ? "" : first_new(now, before);
}

/// Empty if `start` can go on from `earlier`.
std::string obstacle(const Report& earlier, const Report& start) {
  if (earlier.runs.empty()) return "it does not say what its command was";
  const Run& last = earlier.runs.back();
  if (!std::ranges::equal(earlier.devices, start.devices, is_same_setup))
    return "it ran on another device or driver" +
           (earlier.devices.empty() ? "" : ", " + device_title(earlier.devices.back()));
  if (last.job != start.runs.back().job || last.settings != start.runs.back().settings)
    return "it had other cases, inputs or settings, as `" + last.command + "`";
  if (last.labels != start.runs.back().labels)
    return "it had other labels, as `" + last.command + "`";
  if (earlier.tool != start.tool) return "it ran with another build of gpuprim";
  const Run& now = start.runs.back();
  for (const std::string& file :
       {first_not_among(now.sources, last.sources), first_not_among(last.sources, now.sources),
        changed_library(last.libraries, now.libraries)}) {
    if (!file.empty()) return file + " has changed since";
  }
  return "";
}

void go_on_from(Report earlier, Report& start) {
  // A device's key is its index, which may have changed with a reboot.
  Params keys;
  for (std::size_t index = 0; index < start.devices.size(); ++index) {
    keys[earlier.devices[index].key] = start.devices[index].key;
    start.devices[index].empty_region_us.merge(earlier.devices[index].empty_region_us);
  }
  for (Result& result : earlier.results) result.device = keys[result.device];
  for (Winner& winner : earlier.winners) winner.device = keys[winner.device];
  start.runs.back().resumes = earlier.runs.back().id;
  start.runs.insert(start.runs.begin(), earlier.runs.begin(), earlier.runs.end());
  start.results = std::move(earlier.results);
  start.winners = std::move(earlier.winners);
}

}  // namespace

Checkpoint::Checkpoint(const Options& options, Report& start) {
  const Names& paths = options.output_paths;
  if (paths.empty()) return;
  const auto json = std::ranges::find_if(paths, is_json);
  output_ = json == paths.end() ? paths.front() : *json;
  journal_ = output_ + std::string(journal_ending);
  require_writable(journal_);
  if (!options.resume) {
    has_other_journal_ = has_content(journal_);
  } else if (std::optional<Report> earlier = unfinished_run()) {
    if (const std::string reason = obstacle(*earlier, start); !reason.empty()) {
      throw InputError(
          "--resume: cannot go on with the run that was writing {}: {}; leave out --resume to "
          "start afresh",
          output_, reason);
    }
    log_note(fmt::format("going on after {}", counted(earlier->results.size(), "finished case")));
    go_on_from(std::move(*earlier), start);
  } else {
    log_note(fmt::format("--resume: no unfinished run was writing {}, so this one starts afresh",
                         output_));
  }
  so_far_ = start;
}

std::optional<Report> Checkpoint::unfinished_run() {
  std::optional<Report> stored = results_in(output_);
  if (stored && !stored->interrupted) stored.reset();
  owns_output_ = stored.has_value();
  if (!has_content(journal_)) return stored;
  Report journal = read_report(journal_);
  owns_output_ = stored && !stored->runs.empty() && !journal.runs.empty() &&
                 stored->runs.front().id == journal.runs.front().id;
  return journal;
}

void Checkpoint::put_other_journal_aside() {
  if (!has_other_journal_) return;
  std::string aside;
  for (int number = 1; aside.empty() || has_content(aside); ++number)
    aside = fmt::format("{}.{}{}", output_, number, journal_ending);
  std::error_code error;
  std::filesystem::rename(journal_, aside, error);
  if (error && has_content(journal_))
    throw InputError("cannot move {} aside: {}", journal_, error.message());
  has_other_journal_ = false;
  if (error) return;
  log_note(
      fmt::format("{0} held an unfinished run, which is kept as {1}; `gpuprim report {1}` shows it",
                  journal_, aside));
}

void Checkpoint::add(const std::vector<Result>& results, const std::vector<Winner>& winners) {
  if (journal_.empty()) return;
  try {
    put_other_journal_aside();
    // A journal that someone has removed is written again.
    if (!std::exchange(has_added_, true) || !has_content(journal_))
      start_journal(journal_, so_far_);
    add_to_journal(journal_, results, winners);
    so_far_.results.insert(so_far_.results.end(), results.begin(), results.end());
    so_far_.winners.insert(so_far_.winners.end(), winners.begin(), winners.end());
  } catch (const InputError& error) {
    // The disk may have room again by the end, so the run goes on.
    log_warning(
        fmt::format("{}; from here on, a crash would lose the finished cases", error.what()));
    journal_.clear();
  }
}

void Checkpoint::finish(const Report& report, Options outputs, const FileWriter& write_own) {
  Names kept;
  std::erase_if(outputs.output_paths, [&](const std::string& path) {
    const bool must_keep = report.interrupted && has_content(path) && !(owns_output_ && has_added_);
    if (must_keep) kept.push_back(path);
    return must_keep;
  });
  publish(report, outputs, write_own);
  if (output_.empty()) return;

  const bool is_stored = is_json(output_) && !write_own && has(outputs.output_paths, output_);
  const std::string journal = output_ + std::string(journal_ending);
  std::error_code missing;
  if (!has_other_journal_ && (!report.interrupted || (is_stored && has_added_)))
    std::filesystem::remove(journal, missing);
  if (!kept.empty())
    log_note(fmt::format("the run was interrupted, so it did not replace {}", join(kept)));
  if (report.interrupted && has_added_) {
    log_note(fmt::format("the finished cases are in {}; add --resume to the same command to go on",
                         is_stored ? output_ : journal));
  }
}

}  // namespace gpuprim
