#include "capture/survey.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <ranges>

#include "base/errors.hpp"
#include "capture/trial.hpp"
#include "os/files.hpp"

namespace gpuprim::capture {
namespace {

/// A dispatch is examined in so many of the submissions that repeat it.
constexpr std::size_t most_looks = 3;
/// The same, where its push constants differ.
constexpr std::size_t most_looks_at_shape = 8;
constexpr std::size_t most_drafts = 32;
/// A draft's constants are not worth the disk beyond this.
constexpr std::uint64_t most_draft_bytes = 1 << 24;

std::string commented(const Names& lines) {
  std::string text;
  for (const std::string& line : lines) text += "// " + replaced(line, "\n", " ") + "\n";
  return text;
}

std::string code_hash(const Pipeline& pipeline) {
  const std::string_view bytes(reinterpret_cast<const char*>(pipeline.code.data()),
                               4 * pipeline.code.size());
  return fmt::format("{:x} {}", std::hash<std::string_view>()(bytes), pipeline.shader.entry);
}

}  // namespace

/// It goes from the last dispatch to the first, so that a whole primitive is found before its
/// steps, which are often primitives themselves.
class Survey::OfTrace {
 public:
  OfTrace(Survey& survey, const Trace& trace)
      : survey_(&survey), trace_(&trace), matcher_(trace, survey.candidates_) {}

  void search() {
    for (std::size_t end = trace_->operations.size(); end-- > 0;) {
      if (interrupted()) throw Interrupted();
      if (!trace_->operations[end].is_dispatch() || !is_worth_a_look(end) || covered_.contains(end))
        continue;
      try {
        examine(end);
      } catch (const InputError& error) {
        excuses_[end] = fmt::format("it could not be examined: {}", error.what());
      }
    }
  }

  void finish(bool is_whole) {
    std::erase_if(found_, [&, all = found_](const Found& each) {
      return std::ranges::any_of(all, [&](const Found& other) { return clears(other, each); });
    });
    std::erase_if(found_, [&, all = found_](const Found& each) {
      return std::ranges::any_of(all, [&](const Found& other) {
        return is_step_of(each, other) && !is_right_so_far(each, other);
      });
    });
    if (is_whole) add_drafts();
    std::ranges::stable_sort(found_, {},
                             [](const Found& each) { return each.match.steps.front(); });
    for (Found& each : found_) survey_->chains_.push_back(std::move(each.chain));
  }

 private:
  struct Found {
    Match match;
    Chain chain;
  };

  std::set<std::size_t> signatures_of(const Steps& steps) const {
    std::set<std::size_t> signatures;
    for (const std::size_t step : steps) signatures.insert(trace_->operations[step].signature);
    signatures.erase(0);
    return signatures;
  }

  bool is_step_of(const Found& part, const Found& whole) const {
    const auto own = signatures_of(part.match.steps);
    const auto all = signatures_of(whole.match.steps);
    const auto is_within = [](const auto& some, const auto& more) {
      return some.size() < more.size() && std::ranges::includes(more, some);
    };
    return whole.chain.kind != Chain::Kind::unrecognised &&
           (is_within(own, all) || is_within(part.match.steps, whole.match.steps));
  }

  /// Whether the suspect has the right answer before its last steps.
  bool is_right_so_far(const Found& right, const Found& suspect) const {
    const Case& own = right.match.subject;
    const Case& other = suspect.match.subject;
    return right.chain.kind == Chain::Kind::recognised &&
           suspect.chain.kind == Chain::Kind::suspected && is_step_of(right, suspect) &&
           own.primitive->name == other.primitive->name && own.n() == other.n() &&
           meaning_of(own).size() == meaning_of(other).size();
  }

  /// A program may go on to change a few items of a right answer, where they are.
  bool clears(const Found& right, const Found& suspect) const {
    return is_right_so_far(right, suspect) &&
           right.match.outputs.begin()->second.span == suspect.match.outputs.begin()->second.span;
  }

  /// The frames of a still scene change nothing, and hide how much the first one wrote.
  bool is_worth_a_look(std::size_t step) {
    const Operation& dispatch = trace_->operations[step];
    const auto admits = [&](std::size_t kind, std::size_t most) {
      std::set<std::uint64_t>& looks = looks_[{kind, dispatch.changes_nothing()}];
      if (looks.size() < most) looks.insert(dispatch.submission);
      return looks.contains(dispatch.submission);
    };
    return admits(dispatch.signature, most_looks) && admits(dispatch.shape, most_looks_at_shape);
  }

  /// The same shaders on buffers of the same sizes, whatever the number of items.
  std::string identity_of(const Match& match, std::string_view kind) const {
    std::string text(kind);
    if (match.subject.primitive) {
      Params meaning = meaning_of(match.subject);
      meaning.erase("type");
      text += fmt::format("{}{}", match.subject.primitive->name, meaning);
    }
    std::set<std::string> dispatches;
    for (const std::size_t step : match.steps) {
      const Operation& dispatch = trace_->operations[step];
      if (!dispatch.pipeline) continue;
      std::string own = code_hash(*dispatch.pipeline) + dispatch.problem;
      for (const Use& use : dispatch.uses) {
        if (match.subject.primitive) own += fmt::format(" {}", use.span.bytes());
      }
      dispatches.insert(own);
    }
    return fmt::format("{}{}", text, dispatches);
  }

  void cover(const Match& match) {
    covered_.insert(match.steps.begin(), match.steps.end());
    explained_.merge(signatures_of(match.steps));
  }

  void add(const Match& match, Chain chain) {
    chain.dispatches = dispatches_in(*trace_, match.steps);
    found_.push_back({match, std::move(chain)});
  }

  void examine(std::size_t end) {
    Readings readings = matcher_.ending_at(end, !suspected_.contains(end));
    if (readings.is_cut_short)
      excuses_[end] =
          "there were too many ways to pair its buffers; --primitive narrows the search";
    if (readings.has_dull_data)
      excuses_[end] =
          "its input is constant or is its own answer, which cannot tell primitives apart";
    // Values may be moved last, and look like the indices of another sort.
    if (!readings.matches.empty() &&
        readings.matches.front().subject.primitive->yield == Yield::indices && end > 0 &&
        trace_->operations[end - 1].is_dispatch()) {
      for (const Match& pairs : matcher_.ending_at(end - 1, false).matches) {
        if (pairs.inputs.size() > 1 && has(pairs.steps, end))
          readings.matches.insert(readings.matches.begin(), pairs);
      }
    }
    if (const auto taken = take_any(readings.matches, end)) {
      cover(*taken);
      // The match is of the first run, and these are the steps of the later ones.
      const auto signatures = signatures_of(taken->steps);
      for (const std::size_t step : ancestors_of(*trace_, {end}, taken->steps.back())) {
        if (signatures.contains(trace_->operations[step].signature)) covered_.insert(step);
      }
    } else if (readings.near_miss) {
      suspect(*readings.near_miss);
    } else {
      covered_.insert(readings.dull_steps.begin(), readings.dull_steps.end());
    }
  }

  /// The first that is right on any data, or else the first that is certain.
  std::optional<Match> take_any(std::vector<Match> matches, std::size_t end) {
    std::optional<Found> best;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      Match match = matches[i];
      if (survey_->identities_.contains(identity_of(match, "match"))) return match;
      Verified verified;
      Chain chain = replayed(match, verified);
      const bool is_better = !best || chain.kind < best->chain.kind;
      if (verified.is_general || ((match.is_certain || verified.is_plausible) && is_better))
        best = {match, std::move(chain)};
      if (verified.is_general) break;
      // What looks like a sort's values may be indices that the chain makes itself. And a reading
      // that is wrong must not hide those that it outranked.
      if (i == 0 && (match.inputs.size() > 1 || match.is_certain))
        matches = with_rivals(match, end);
    }
    if (!best) return std::nullopt;
    survey_->identities_.insert(
        {identity_of(best->match, "match"), identity_of(matches.front(), "match")});
    add(best->match, std::move(best->chain));
    return best->match;
  }

  /// The match, and then every other reading of the work that ends there.
  std::vector<Match> with_rivals(const Match& match, std::size_t end) {
    std::vector<Match> all = matcher_.ending_at(end, false, true).matches;
    std::erase_if(all, [&](const Match& each) {
      return each.subject.primitive == match.subject.primitive &&
             each.subject.values == match.subject.values && each.steps == match.steps;
    });
    all.insert(all.begin(), match);
    return all;
  }

  Replay replay_of(const Match& match, const std::string& folder) const {
    const SubgroupSupport& own = survey_->runner_for(trace_->device).device().subgroup;
    return {*trace_, match, folder, own.measured != 0 ? own.measured : own.reported};
  }

  Chain replayed(const Match& match, Verified& verified) const {
    Chain chain{.subject = match.subject};
    try {
      const std::string folder = survey_->new_folder();
      const Replay replay = replay_of(match, folder);
      verified = verify(*trace_, match, replay, folder, survey_->runner_for(trace_->device));
      chain = {Chain::Kind::recognised, match.subject, 0, folder, "", verified.remarks};
      chain.subject.values["type"] = name_of(verified.terms.type);
      if (verified.terms.takes_count) chain.subject.values["count"] = chain.subject.values.at("n");
      write(chain, match, replay, verified.terms, verified.remarks);
    } catch (const Unsupported& reason) {
      chain.reason = fmt::format("it cannot be replayed: {}", reason.what());
      if (match.is_certain) chain.folder = unverified(chain, match);
    }
    return chain;
  }

  void write(const Chain& chain, const Match& match, const Replay& replay, const Terms& terms,
             const Names& comments) const {
    // Earlier terms may have had constants that these lack.
    for (const auto& entry : std::filesystem::directory_iterator(chain.folder)) {
      if (entry.path().extension() == ".bin") std::filesystem::remove(entry);
    }
    replace_file(chain.folder + "/manifest.json", {commented(comments), replay.manifest(terms)});
    if (match.subject.primitive) save_input(*trace_, match, terms.type, chain.folder);
  }

  /// Returns its folder, or an empty name if no manifest can hold it.
  std::string unverified(Chain chain, const Match& match) const {
    try {
      chain.folder = survey_->new_folder();
      const Replay replay = replay_of(match, chain.folder);
      Terms terms{match.contract};
      Names comments{
          "FILL IN: the primitive, and the values of its axes under \"supports\".",
          "FILL IN: put \"input\" and \"output\" in place of the buffers or words that hold them."};
      if (match.subject.primitive) {
        terms.type = match.subject.type();
        comments = {"CHECK: " + chain.reason};
      }
      write(chain, match, replay, terms, comments);
      return chain.folder;
    } catch (const Unsupported&) {
      return "";
    }
  }

  void suspect(const Match& match) {
    suspected_.insert(match.steps.begin(), match.steps.end());
    explained_.merge(signatures_of(match.steps));
    if (!survey_->identities_.insert(identity_of(match, "fault")).second) return;
    Chain chain{.kind = Chain::Kind::suspected, .subject = match.subject, .reason = match.fault};
    chain.folder = unverified(chain, match);
    add(match, std::move(chain));
  }

  std::string reason_for(const Steps& steps) const {
    for (const std::size_t step : steps) {
      const std::string& problem = trace_->operations[step].problem;
      if (!problem.empty()) return "it cannot be followed: a dispatch " + problem;
    }
    for (const std::size_t step : std::views::reverse(steps)) {
      if (excuses_.contains(step)) return excuses_.at(step);
    }
    return "";
  }

  std::uint64_t bytes_read_by(const Steps& steps) const {
    std::set<Span> spans;
    for (const std::size_t step : steps) {
      for (const Use& use : trace_->operations[step].uses)
        spans.insert(use.writes ? Span() : use.span);
    }
    std::uint64_t bytes = 0;
    for (const Span span : spans) bytes += span.bytes();
    return bytes;
  }

  void add_drafts() {
    Steps left;
    for (std::size_t step = 0; step < trace_->operations.size(); ++step) {
      const Operation& operation = trace_->operations[step];
      if (operation.is_dispatch() && !explained_.contains(operation.signature) &&
          is_worth_a_look(step))
        left.push_back(step);
    }
    std::size_t drafts = 0;
    for (const Steps& part : connected_parts(*trace_, left)) {
      const Match match{.steps = part};
      if (!survey_->identities_.insert(identity_of(match, "draft")).second) continue;
      Chain chain{.reason = reason_for(part)};
      if (drafts++ < most_drafts && bytes_read_by(part) <= most_draft_bytes)
        chain.folder = unverified(chain, match);
      add(match, std::move(chain));
    }
  }

  Survey* survey_;
  const Trace* trace_;
  Matcher matcher_;
  std::vector<Found> found_;
  /// By signature or shape, and whether the dispatch changed nothing: the submissions that were
  /// examined.
  std::map<std::pair<std::size_t, bool>, std::set<std::uint64_t>> looks_;
  /// The steps of matches, and of near misses.
  std::set<std::size_t> covered_;
  std::set<std::size_t> suspected_;
  /// The signatures of both.
  std::set<std::size_t> explained_;
  /// By step: why a primitive that ends there could have been missed.
  std::map<std::size_t, std::string> excuses_;
};

void Survey::add(const Trace& trace) {
  OfTrace search(*this, trace);
  try {
    search.search();
  } catch (const Interrupted&) {
    search.finish(false);
    return;
  }
  search.finish(true);
}

Runner& Survey::runner_for(const std::string& device) {
  if (runners_.contains(device)) return runners_.at(device);
  Launch launch = launch_;
  if (launch.setup.device.empty()) {
    const std::vector<Device> all = Runner::survey(launch);
    const auto own = std::ranges::find(all, device, &Device::name);
    if (own != all.end()) launch.setup.device = std::to_string(own - all.begin());
  }
  return runners_.try_emplace(device, launch).first->second;
}

std::string Survey::new_folder() {
  std::string path = fmt::format("{}/chain-{}", folder_, ++folders_);
  make_directories(path);
  return path;
}

}  // namespace gpuprim::capture
