#include "capture/guesses.hpp"

#include <numeric>
#include <ranges>
#include <unordered_set>

#include "base/errors.hpp"
#include "capture/judge.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "planner/workload.hpp"

namespace gpuprim::capture {
namespace {

/// For each row, where an axis says how many there are.
constexpr std::uint64_t most_results = 65536;

/// How far an array is from being sorted within its rows, in the nearer direction.
struct Disorder {
  std::uint64_t rises = 0;
  std::uint64_t falls = 0;

  Disorder(const Array& items, std::uint64_t row, std::uint64_t mask = ~0ULL) {
    for (std::size_t i = 1; i < items.size() && (i % head_items != 0 || is_slight()); ++i) {
      const std::uint64_t last = rank_of(items.type(), items.bits(i - 1)) & mask;
      const std::uint64_t next = rank_of(items.type(), items.bits(i)) & mask;
      if (last != next && (row >= items.size() || i % row != 0)) ++(last < next ? rises : falls);
    }
  }

  bool is_none() const { return std::min(rises, falls) == 0; }
  bool is_slight() const { return std::min(rises, falls) <= (rises + falls) / 16; }
};

/// How many of `wanted` are among the items, each of which counts once.
std::size_t found_among(const Array& items, const Array& wanted) {
  std::unordered_multiset<std::uint64_t> left;
  for (std::size_t i = 0; i < wanted.size(); ++i) left.insert(wanted.bits(i));
  for (std::size_t i = 0; i < items.size() && !left.empty(); ++i) left.extract(items.bits(i));
  return wanted.size() - left.size();
}

/// An answer may be padded, but is not the mere start of something larger.
bool fits_answer(const View& output, std::uint64_t bytes) {
  return bytes <= output.room && written_bytes(output) <= std::max<std::uint64_t>(2 * bytes, 16);
}

/// The tests of one pairing, with a function for each Yield.
class Tests {
 public:
  Tests(ArrayCache& cache, const Candidate& candidate, const Pairing& pairing, const Hints& hints)
      : cache_(&cache), candidate_(&candidate), pairing_(pairing), hints_(&hints) {}

  std::vector<Guess> run() {
    switch (candidate_->primitive().yield) {
      case Yield::all_items:
        test_order();
        break;
      case Yield::indices:
        test_indices();
        break;
      case Yield::totals:
        test_totals();
        break;
      case Yield::one_item:
        if (fits_answer(*pairing_.output, rows() * 4) ||
            fits_answer(*pairing_.output, rows() * width()))
          test_first_row({});
        break;
      case Yield::best_items:
        test_best();
        break;
      case Yield::bins:
        test_bins();
        break;
      case Yield::some_items:
        test_selection();
        break;
    }
    return std::move(guesses_);
  }

  std::vector<Guess> run_for_flaws() {
    if (has_room_for_items() && Disorder(output(head_items), pairing_.row).is_slight() &&
        Disorder(output(pairing_.n), pairing_.row).is_slight() && is_nearly_of_input() &&
        (is_sorted() || !ordered_bits()))
      add_nearest_order(output(pairing_.n), {}).is_close = true;
    return std::move(guesses_);
  }

 private:
  std::uint64_t rows() const { return pairing_.n / pairing_.row; }
  std::uint64_t width() const { return bytes_of(pairing_.type); }
  Array input(std::uint64_t count) const {
    return cache_->items_of(*pairing_.input, pairing_.type, std::min(count, pairing_.n));
  }
  Array output(std::uint64_t count, std::optional<ElementType> type = {}) const {
    return cache_->items_of(*pairing_.output, type.value_or(pairing_.type),
                            std::min(count, pairing_.n));
  }

  std::vector<Case> cases(const Params& more, std::uint64_t n) const {
    std::vector<Case> all;
    for (Params setting : candidate_->settings) {
      setting.insert(more.begin(), more.end());
      setting.insert({{"n", std::to_string(n)}, {"type", std::string(name_of(pairing_.type))}});
      if (pairing_.row < pairing_.n)
        setting[candidate_->length->name] = std::to_string(pairing_.row);
      Case& subject = all.emplace_back(candidate_->base);
      for (const auto& [name, value] : setting) subject.values[name] = value;
      // Sums of narrow items may be as narrow.
      const Axis* sum_type = candidate_->sum_type;
      if (sum_type == nullptr || !is_narrow(pairing_.type) ||
          sum_type->implied_value(subject).empty())
        continue;
      Case narrow = subject;
      narrow.values[sum_type->name] = name_of(pairing_.type);
      all.push_back(std::move(narrow));
    }
    return all;
  }

  Guess& add(Case subject, const std::string& port = "output") {
    subject.values["n"] = std::to_string(pairing_.n);
    return guesses_.emplace_back(Guess{std::move(subject), port});
  }

  /// The setting under which these items are nearest to being their own answer.
  Guess& add_nearest_order(const Array& items, const Params& more) {
    // The first items alone may all be equal.
    const std::size_t row = std::min<std::size_t>(items.size(), pairing_.row);
    const std::size_t step = ceil_div(row, head_items);
    const Array sample(items.type(),
                       step > 1 ? row / step : std::min(items.size(), 2 * head_items));
    for (std::size_t i = 0; i < sample.size(); ++i) sample.set_bits(i, items.bits(i * step));
    const auto distance = [&](const Case& subject) {
      const Array answer = Workload(subject, sample).reference({}).at("output").low;
      if (candidate_->primitive().yield == Yield::indices) return Disorder(answer, row).falls;
      std::uint64_t differing = 0;
      for (std::size_t i = 0; i < sample.size(); ++i) differing += answer.bits(i) != sample.bits(i);
      return differing;
    };
    return add(std::ranges::min(cases(more, sample.size()), {}, distance));
  }

  /// The most bits at either end of the items by which they are in order.
  std::optional<std::string> ordered_bits() const {
    if (candidate_->bit_range == nullptr || !is_unsigned(pairing_.type)) return std::nullopt;
    const std::uint32_t all = bits_of(pairing_.type);
    for (std::uint32_t bits = all - 4; bits >= 4; bits -= 4) {
      for (const std::uint32_t low : {0U, all - bits}) {
        const std::uint64_t mask = ((1ULL << bits) - 1) << low;
        if (!Disorder(output(head_items), pairing_.row, mask).is_none()) continue;
        const Array row = output(pairing_.row);
        if (((row.bits(0) ^ row.bits(row.size() - 1)) & mask) == 0) continue;
        const Disorder disorder(output(pairing_.n), pairing_.row, mask);
        if (disorder.is_none() && disorder.rises + disorder.falls >= 8 * rows())
          return fmt::format("{}:{}", low, low + bits);
      }
    }
    return std::nullopt;
  }

  bool has_room_for_items() const {
    const std::uint64_t bytes = pairing_.n * width();
    return bytes <= pairing_.output->room && written_bytes(*pairing_.output) <= 4 * bytes + 4096;
  }

  void test_order() {
    if (!has_room_for_items() ||
        cache_->checksum_of(*pairing_.input, pairing_.type, pairing_.n) !=
            cache_->checksum_of(*pairing_.output, pairing_.type, pairing_.n))
      return;
    if (is_sorted()) {
      add_nearest_order(output(pairing_.n), {}).is_close = true;
    } else if (const auto bits = ordered_bits()) {
      add_nearest_order(output(pairing_.n), {{candidate_->bit_range->name, *bits}});
    }
  }

  bool is_sorted() const {
    return Disorder(output(head_items), pairing_.row).is_none() &&
           Disorder(output(pairing_.n), pairing_.row).is_none();
  }

  bool is_nearly_of_input() const {
    constexpr std::size_t samples = 32;
    if (pairing_.row < 2 * samples || Disorder(input(pairing_.n), pairing_.row).is_slight())
      return false;
    const Array all = output(pairing_.n);
    const Array sample(pairing_.type, samples);
    for (std::size_t i = 0; i < samples; ++i)
      sample.set_bits(i, all.bits(i * all.size() / samples));
    const Disorder variety(sample, samples);
    return variety.rises + variety.falls >= samples / 4 &&
           found_among(input(pairing_.n), sample) >= samples * 7 / 8;
  }

  /// Whether the first few could be distinct places in a row, but for a few faults.
  bool are_indices(std::uint64_t count) const {
    const Array head = output(std::min<std::uint64_t>(count, 32), ElementType::u32);
    std::set<std::uint64_t> distinct;
    for (std::size_t i = 0; i < head.size(); ++i) {
      if (head.bits(i) < pairing_.row) distinct.insert(head.bits(i));
    }
    return distinct.size() >= head.size() - head.size() / 16;
  }

  void test_indices() {
    if (!fits_answer(*pairing_.output, 4 * pairing_.n) || !are_indices(pairing_.row)) return;
    const auto picked = [&](std::uint64_t count) {
      const Array indices = output(count, ElementType::u32);
      const Array keys = input(ceil_div(indices.size(), pairing_.row) * pairing_.row);
      Array items(pairing_.type, indices.size());
      for (std::size_t i = 0; i < items.size(); ++i)
        items.set_bits(i, keys.bits(i - i % pairing_.row + indices.bits(i) % pairing_.row));
      return items;
    };
    if (!Disorder(picked(head_items), pairing_.row).is_slight()) return;
    const Array all = picked(pairing_.n);
    const Disorder disorder(all, pairing_.row);
    if (!disorder.is_slight()) return;
    add_nearest_order(all, {}).is_close = pairing_.row >= head_items / 4 &&
                                          disorder.rises + disorder.falls >= head_items / 4 &&
                                          !Disorder(input(pairing_.n), pairing_.row).is_slight();
  }

  void test_totals() {
    const auto right_items = [&](Case subject, std::uint64_t count) {
      const Array head = input(count);
      subject.values["n"] = std::to_string(head.size());
      const auto expected = reference_of(subject, {{"input", head}}, {});
      if (!expected) return std::uint64_t{0};
      const Expected& totals = expected->at("output");
      const auto objection = judge(totals, output(head.size(), totals.low.type()));
      return objection ? objection->index : pairing_.n;
    };
    // A fault may show from the first subgroup's end on.
    for (const Case& subject : cases({}, pairing_.n)) {
      const Port totals = subject.primitive->outputs(subject).front();
      if (fits_answer(*pairing_.output, totals.bytes()) &&
          right_items(subject, least_items) >= least_items &&
          right_items(subject, head_items) >= std::min<std::uint64_t>(pairing_.n, 16))
        add(subject);
    }
  }

  /// Compares the first row's results, in any of the primitive's outputs.
  void test_first_row(const Params& more) {
    for (const Case& subject : cases(more, pairing_.row)) {
      const auto reference =
          reference_of(subject, {{"input", input(pairing_.row)}}, {.ties = Ties::any_order});
      for (const auto& [port, expected] : reference.value_or(Reference())) {
        if (fits_answer(*pairing_.output, rows() * expected.low.size_bytes()) &&
            !judge(expected, output(expected.low.size(), expected.low.type())))
          add(subject, port);
      }
    }
  }

  /// Whether the first results, or the items that they point to, are the highest or the lowest in
  /// the first row. It gives up at the first sign that they are not.
  bool are_extreme(std::uint64_t count, bool are_places) const {
    const ElementType type = pairing_.type;
    const Array results =
        output(std::min<std::uint64_t>(count, 32), are_places ? ElementType::u32 : type);
    if (results.size() == 0 || (are_places && !are_indices(count))) return false;
    const Array items = input(pairing_.row);
    std::uint64_t low = ~0ULL;
    std::uint64_t high = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::uint64_t bits =
          are_places ? items.bits(results.bits(i) % items.size()) : results.bits(i);
      low = std::min(low, rank_of(type, bits));
      high = std::max(high, rank_of(type, bits));
    }
    std::uint64_t above = 0;
    std::uint64_t below = 0;
    std::size_t seen = 0;
    for (; seen < items.size() && std::min(above, below) < count; ++seen) {
      if (is_float(type) && is_nan(type, items.bits(seen))) continue;
      above += rank_of(type, items.bits(seen)) > low ? 1 : 0;
      below += rank_of(type, items.bits(seen)) < high ? 1 : 0;
    }
    cache_->refund(items.size() - seen);
    return std::min(above, below) < count && (are_places || holds_item(items, results.bits(0)));
  }

  Numbers result_counts(std::uint64_t item_bytes) const {
    Numbers counts = hints_->given;
    counts.insert({pairing_.output->span.bytes() / item_bytes / rows(),
                   written_bytes(*pairing_.output) / item_bytes / rows()});
    std::erase_if(counts, [&](std::uint64_t count) {
      return count == 0 || !fits_answer(*pairing_.output, count * rows() * item_bytes);
    });
    return counts;
  }

  void test_best() {
    Numbers counts = result_counts(4);
    counts.merge(result_counts(width()));
    for (const std::uint64_t count : counts) {
      if (count >= pairing_.row || count > most_results || !guesses_.empty()) continue;
      if (are_extreme(count, true) || are_extreme(count, false))
        test_first_row({{candidate_->results->name, std::to_string(count)}});
    }
  }

  void test_bins() {
    for (const std::uint64_t count : result_counts(4)) {
      if (count < 2 || count > most_results || input(1).bits(0) >= count) continue;
      const Array bins = cache_->items_of(*pairing_.output, ElementType::u32, count);
      const auto counts = bins.items<const std::uint32_t>();
      const std::uint64_t sum = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
      if (sum <= pairing_.n && sum > pairing_.n / 2 && counts[input(1).bits(0)] != 0)
        add(cases({{candidate_->results->name, std::to_string(count)}}, pairing_.n).front());
    }
  }

  /// Each number that the program gave, and then the next, since it may test with <=.
  std::vector<Params> thresholds() const {
    if (candidate_->threshold == nullptr) return {Params()};
    const ElementType type = pairing_.type;
    std::vector<Params> settings;
    for (const std::uint64_t given : hints_->given) {
      if (width() > 4 || given > all_bits(type)) continue;
      const std::uint64_t next = std::min(rank_of(type, given) + 1, all_bits(type));
      for (const std::uint64_t bits : {given, bits_at_rank(type, next)}) {
        if (!is_float(type) || is_plain_number(type, bits))
          settings.push_back({{candidate_->threshold->name, json_number_text(type, bits)}});
      }
    }
    return settings;
  }

  /// What has been selected is selected again.
  void test_selection() {
    const Array head = output(2 * least_items);
    if (head.size() < 2 * least_items) return;
    // With no threshold, nothing can leave out the first item. Either zero may stand for both.
    const std::uint64_t differing = (head.bits(0) ^ input(1).bits(0)) & ~sign_bit(pairing_.type);
    if (candidate_->threshold == nullptr && differing != 0) return;
    for (const Params& setting : thresholds()) {
      const Case subject = cases(setting, head.size()).front();
      const Array sample = input(head_items);
      const auto kept = [&](const Array& items) {
        Case sized = subject;
        sized.values["n"] = std::to_string(items.size());
        return Workload(sized, items).reference({}).at("output").low.size();
      };
      if (kept(head) == head.size() && kept(sample) < sample.size() &&
          holds_item(input(pairing_.n), head.bits(0)))
        add(subject);
    }
  }

  ArrayCache* cache_;
  const Candidate* candidate_;
  const Pairing& pairing_;
  const Hints* hints_;
  std::vector<Guess> guesses_;
};

}  // namespace

std::vector<Guess> guesses_for(ArrayCache& cache, const Candidate& candidate,
                               const Pairing& pairing, const Hints& hints) {
  return Tests(cache, candidate, pairing, hints).run();
}

std::vector<Guess> flawed_guesses_for(ArrayCache& cache, const Candidate& candidate,
                                      const Pairing& pairing, const Hints& hints) {
  return Tests(cache, candidate, pairing, hints).run_for_flaws();
}

}  // namespace gpuprim::capture
