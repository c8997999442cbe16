#include "capture/trial.hpp"

#include <bit>
#include <filesystem>
#include <numeric>

#include "base/errors.hpp"
#include "data/npy.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "experiment/expand.hpp"
#include "os/files.hpp"
#include "primitives/chain.hpp"

namespace gpuprim::capture {
namespace {

/// Above so many items, one kind of input has all the cases that several would.
constexpr std::uint64_t many_items = 1 << 18;
constexpr std::size_t most_doubts_tried = 16;
constexpr std::uint64_t most_seeds = 8;
constexpr std::uint64_t most_simulated = 1 << 17;

Params generated(const std::string& distribution, std::uint64_t seed = 1) {
  return {{"distribution", distribution}, {"seed", std::to_string(seed)}};
}

/// Runs one replay on various terms. Where nothing shows that the program needs a looser contract,
/// it gets the strict one.
class Trial {
 public:
  Trial(const Trace& trace, const Match& match, const Replay& replay, std::string folder,
        Runner& runner)
      : trace_(&trace),
        match_(&match),
        replay_(&replay),
        folder_(std::move(folder)),
        runner_(&runner),
        terms_{match.contract, match.subject.type(), replay.has_count()} {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {
    std::error_code ignored;
    for (const std::string& path : files_) std::filesystem::remove(path, ignored);
  }

  Verified run() {
    if (passes_own(terms_) && passes(terms_, hard_inputs()) && keeps_order(terms_)) {
      limit_to_bins();
      require_threshold();
      return verified(true);
    }
    terms_ = loosest(terms_);
    find_start();
    const bool is_general = find_items();
    tighten(is_general);
    if (!passes_own(terms_)) throw Unsupported("{}", failure_);
    require_threshold();
    return verified(is_general);
  }

 private:
  Array input(ElementType type) const {
    const View& view = match_->inputs.at("input");
    return trace_->read(view.snapshot, view.span, type);
  }

  /// On the program's own input, unless `axes` has a distribution or another input.
  Status status_of(const Terms& terms, const Params& axes) {
    const std::string manifest = replay_->manifest(terms);
    const auto [known, is_new] = results_.try_emplace({manifest, axes});
    Result& result = known->second;
    if (is_new) {
      // The worker knows files by their names.
      const std::string path = fmt::format("{}/trial-{}.json", folder_, results_.size());
      replace_file(files_.emplace_back(path), {manifest});
      const std::uint64_t n = match_->subject.n();
      Params values = axes;
      values.insert(
          {{"kernel", path}, {"n", std::to_string(n)}, {"type", std::string(name_of(terms.type))}});
      values.merge(meaning_of(match_->subject));
      if (terms.takes_count) values["count"] = std::to_string(axes.empty() ? n : n * 3 / 8 + 1);
      if (axes.empty()) values["input"] = own_input(terms.type);
      result = measure(values, axes.empty());
      result.message.resize(std::min(result.message.size(), result.message.find(repeat_lead)));
      result.message = replaced(replaced(result.message, path, "manifest.json"), folder_ + "/", "");
    }
    failure_ = result.message;
    return result.status;
  }

  std::string own_input(ElementType type) {
    std::string path = fmt::format("{}/trial-{}.npy", folder_, name_of(type));
    if (!has(files_, path)) write_npy(files_.emplace_back(path), input(type));
    return path;
  }

  Result measure(const Params& values, bool is_own) const {
    Experiment experiment{{match_->subject.primitive->name}};
    for (const auto& [name, value] : values) experiment.sweeps[name] = {{value}, name};
    const Method method{.depth = is_own ? Method::Depth::untimed : Method::Depth::correctness,
                        .samples = 0};
    try {
      const std::vector<Result> results =
          runner_->measure(expand({.experiments = {experiment}}), method);
      if (results.empty()) throw Interrupted();
      return results.front();
    } catch (const InputError& error) {
      return {.status = Status::error, .message = error.what()};
    }
  }

  bool passes_own(const Terms& terms) { return status_of(terms, {}) == Status::pass; }

  /// An input that cannot be judged is no evidence against it. Few results are easily right by
  /// luck, so they get more seeds.
  bool passes(const Terms& terms, const Names& distributions) {
    const Case& subject = match_->subject;
    const std::uint64_t results = subject.primitive->outputs(subject).front().capacity;
    const std::uint64_t seeds = std::clamp<std::uint64_t>(
        std::min(1024 / results, many_items / subject.n()), 1, most_seeds);
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      for (const std::string& distribution : distributions) {
        if (is_failure(status_of(terms, generated(distribution, seed)))) return false;
      }
    }
    return true;
  }

  /// Atomics may hand out places in one order on this device, and in another elsewhere.
  bool keeps_order(const Terms& terms) {
    const auto has_atomics = [&](std::size_t step) {
      return std::ranges::any_of(trace_->operations[step].uses, [&](const Use& use) {
        return use.declared != nullptr ? use.declared->is_accumulated
                                       : match_->subject.primitive->yield == Yield::some_items;
      });
    };
    if (match_->subject.n() > most_simulated ||
        terms.contract.ties == loosest(terms).contract.ties ||
        std::ranges::none_of(match_->steps, has_atomics))
      return true;
    Terms loose = terms;
    loose.contract.ties = loosest(terms).contract.ties;
    const Params simulated{{"distribution", "few-unique"}, {"backend", "simulator"}};
    return status_of(terms, simulated) != Status::wrong ||
           status_of(loose, simulated) == Status::wrong;
  }

  Names at_this_size(Names distributions) const {
    if (match_->subject.n() > many_items)
      distributions.resize(std::min<std::size_t>(distributions.size(), 1));
    return distributions;
  }
  /// Each of these runs has uniform items as its second input.
  /// Few results may not depend on the last items, unless one of those alone decides. And the
  /// least of many small numbers is 0, as is a flag that is never set, unless they are all equal.
  Names usual_inputs() const {
    return has_few_results() ? Names{"normal", "lone", "constant"} : Names{"normal"};
  }
  bool has_few_results() const {
    const Case& subject = match_->subject;
    return subject.primitive->outputs(subject).front().capacity < subject.n();
  }
  Names tied_inputs() const { return at_this_size({"few-unique", "constant", "ties"}); }
  Names special_inputs() const {
    if (!is_float(terms_.type)) return {"extremes"};
    if (rounds(match_->subject)) return {"one-nan", "one-infinity", "extremes"};
    return at_this_size({"extremes", "one-nan", "identity", "lone"});
  }
  Names hard_inputs() const {
    Names all = special_inputs();
    for (const Names& more : {usual_inputs(), tied_inputs()})
      all.insert(all.end(), more.begin(), more.end());
    return rounds(match_->subject) || has_few_results() ? all : at_this_size(all);
  }

  Terms loosest(Terms terms) const {
    const bool is_verifiable =
        reference_of(small_case(), {{"input", input(terms.type).prefix(1)}}, {Ties::any})
            .has_value();
    terms.contract = {is_verifiable ? loosest_ties(match_->subject) : Ties::first,
                      match_->contract.floats};
    if (!is_float(terms.type)) {
      terms.contract.floats = FloatRules::total;
    } else if (is_plain(input(terms.type))) {
      terms.contract.floats = FloatRules::finite;
    }
    return terms;
  }

  Case small_case() const {
    Case subject = match_->subject;
    subject.values["n"] = "1";
    return subject;
  }

  static bool is_plain(const Array& items) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!is_plain_number(items.type(), items.bits(i))) return false;
    }
    return true;
  }

  /// Finds what the chain must be given, besides its input.
  void find_start() {
    const std::vector<std::uint64_t> sizes = replay_->doubts();
    std::vector<std::size_t> doubts(sizes.size());
    std::iota(doubts.begin(), doubts.end(), 0);
    if (passes_own(terms_)) return;
    terms_.restored = {doubts.begin(), doubts.end()};
    if (!passes_own(terms_)) terms_.takes_count = false;
    if (!passes_own(terms_)) throw Unsupported("{}", failure_);
    std::ranges::stable_sort(doubts, std::greater{}, [&](std::size_t each) { return sizes[each]; });
    doubts.resize(std::min(doubts.size(), most_doubts_tried));
    for (const std::size_t doubt : doubts) {
      terms_.restored.erase(doubt);
      if (!passes_own(terms_)) terms_.restored.insert(doubt);
    }
  }

  /// The ranges that hold the program's own items, from the widest on.
  std::vector<Names> domains(ElementType type) const {
    const Array items = input(type);
    std::uint64_t low = all_bits(type);
    std::uint64_t high = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      low = std::min(low, rank_of(type, items.bits(i)));
      high = std::max(high, rank_of(type, items.bits(i)));
    }
    const auto text = [&](std::uint64_t rank) { return item_text(type, bits_at_rank(type, rank)); };
    if (!is_unsigned(type)) return {{text(low), text(high)}};
    std::vector<Names> all;
    const std::uint32_t bits = std::bit_width(high);
    for (const std::uint64_t width : {ceil_div(bits, 8) * 8, std::uint64_t{bits}}) {
      if (width < bits_of(type)) all.push_back({"0", fmt::format("2^{} - 1", width)});
    }
    return all;
  }

  /// Finds the items that it is right on. Small positive numbers look the same in every type.
  bool find_items() {
    std::vector<Terms> all{terms_};
    for (const std::string_view name : element_type_names) {
      Terms other = terms_;
      other.type = enum_named<ElementType>("type", name, element_type_names);
      const bool is_alike =
          other.type != terms_.type && bytes_of(other.type) == bytes_of(terms_.type);
      if (is_alike && match_->subject.primitive->has_axis("type")) all.push_back(loosest(other));
    }
    for (std::size_t i = 0, typed = all.size(); i < typed; ++i) {
      for (const Names& domain : domains(all[i].type)) {
        all.push_back(all[i]);
        all.back().contract.domain = domain;
      }
    }
    for (Terms terms : all) {
      for (const bool takes_count : {terms.takes_count, false}) {
        terms.takes_count = takes_count;
        if (status_of(terms, generated(usual_inputs().front())) != Status::pass ||
            !passes(terms, usual_inputs()) || !passes_own(terms))
          continue;
        terms_ = terms;
        limit_to_bins();
        return true;
      }
    }
    is_plausible_ = status_of(terms_, generated(usual_inputs().front())) == Status::pass &&
                    passes(terms_, {usual_inputs().back()});
    passes(terms_, usual_inputs());
    wrong_elsewhere_ = failure_;
    return false;
  }

  /// A program may know that its keys are never past its last bin.
  void limit_to_bins() {
    for (const Axis* axis : match_->subject.primitive->axes) {
      if (!axis->limits_items || passes(terms_, {"strays"})) continue;
      terms_.contract.domain = {"0", std::to_string(match_->subject.number(axis->name) - 1)};
    }
  }

  /// Only an item that equals the threshold tells < from <=.
  void require_threshold() {
    const Axis* axis = Candidate(match_->subject.primitive->name).threshold;
    if (axis == nullptr) return;
    const Array items = input(terms_.type);
    items.set_bits(0, parse_item(terms_.type, match_->subject.values.at(axis->name)));
    const std::string path = files_.emplace_back(folder_ + "/trial-threshold.npy");
    write_npy(path, items);
    if (status_of(terms_, {{"input", path}}) == Status::wrong) throw Unsupported("{}", failure_);
  }

  void tighten(bool is_general) {
    const auto adopts = [&](const Terms& terms, const Names& inputs) {
      const bool holds = (!is_general || passes(terms, inputs)) && passes_own(terms);
      if (holds) terms_ = terms;
      return holds;
    };
    for (const Ties ties : {Ties::first, Ties::any}) {
      Terms terms = terms_;
      terms.contract.ties = ties;
      if (ties >= match_->contract.ties && ties < terms_.contract.ties && keeps_order(terms))
        adopts(terms, tied_inputs());
    }
    if (terms_.contract.floats != FloatRules::finite || !terms_.contract.domain.empty()) return;
    for (const FloatRules floats : {FloatRules::total, FloatRules::numpy}) {
      Terms terms = terms_;
      terms.contract.floats = floats;
      if (adopts(terms, special_inputs())) return;
    }
  }

  Verified verified(bool is_general) const {
    const Contract& contract = terms_.contract;
    Names remarks;
    const auto assume = [&](bool applies, const std::string& what, const std::string& key) {
      if (applies) remarks.push_back(fmt::format("Assumed: {} ({}).", what, key));
    };
    assume(contract.ties == Ties::any, "equal items may come in any order", R"("ties": "any")");
    assume(contract.ties == Ties::any_order, "the results may come in any order",
           R"("stable": false)");
    assume(contract.floats == FloatRules::finite,
           "it is never given a NaN, an infinity or -0, since it is wrong on some of those",
           R"("floats": "finite")");
    assume(contract.floats == FloatRules::numpy, "it treats -0 and NaN as NumPy does",
           R"("floats": "numpy")");
    assume(!contract.domain.empty(),
           fmt::format("its items lie from {}, since it is wrong on others",
                       join(contract.domain, " to ")),
           R"("domain")");
    if (replay_->has_count() && !terms_.takes_count)
      remarks.emplace_back("Its count is fixed, since it is wrong when that word alone changes.");
    if (!is_general)
      remarks.push_back("It is right on the program's data, but not on other data: " +
                        wrong_elsewhere_);
    std::ranges::move(replay_->remarks(terms_), std::back_inserter(remarks));
    return {terms_, remarks, is_general, is_general || is_plausible_};
  }

  const Trace* trace_;
  const Match* match_;
  const Replay* replay_;
  std::string folder_;
  Runner* runner_;
  Terms terms_;
  /// By manifest and axes.
  std::map<std::pair<std::string, Params>, Result> results_;
  Names files_;
  /// The message of the latest run.
  std::string failure_;
  std::string wrong_elsewhere_;
  bool is_plausible_ = false;
};

}  // namespace

Verified verify(const Trace& trace, const Match& match, const Replay& replay,
                const std::string& folder, Runner& runner) {
  return Trial(trace, match, replay, folder, runner).run();
}

void save_input(const Trace& trace, const Match& match, ElementType type,
                const std::string& folder) {
  const View& view = match.inputs.at("input");
  write_npy(folder + "/input.npy", trace.read(view.snapshot, view.span, type));
}

}  // namespace gpuprim::capture
