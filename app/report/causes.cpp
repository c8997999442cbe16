#include "report/causes.hpp"

#include <fmt/core.h>

#include <cctype>
#include <map>

namespace gpuprim {

std::string implementation_of(const Result& result) {
  const std::string how =
      result.param(result.params.contains("algorithm") ? "algorithm" : "kernel");
  return has(Names{"", "auto", "builtin"}, how) ? result.primitive : result.primitive + " " + how;
}

std::string bare_message(const Result& failure) {
  return failure.message.substr(0, failure.message.rfind(repeat_lead));
}

std::string cause_of(const Result& failure) {
  std::string symptom = failure.mismatch ? failure.mismatch->buffer : bare_message(failure);
  std::erase_if(symptom, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return fmt::format("{}\n{}\n{}\n{}\n{}", failure.device, implementation_of(failure),
                     name_of(failure.status), failure.expected_to_fail, symptom);
}

std::vector<std::vector<const Result*>> failures_by_cause(const std::vector<Result>& results) {
  std::vector<std::vector<const Result*>> causes;
  std::map<std::string, std::size_t> places;
  for (const Result& result : results) {
    if (!is_failure(result.status)) continue;
    const auto [place, is_new] = places.emplace(cause_of(result), causes.size());
    if (is_new) causes.emplace_back();
    causes[place->second].push_back(&result);
  }
  for (std::vector<const Result*>& failures : causes) {
    std::ranges::stable_sort(failures, {}, [](const Result* failure) {
      const std::string n = failure->param("n");
      return std::tuple(failure->reproducer.empty(),
                        failure->message.find(shrink_lead) == std::string::npos, n.size(), n);
    });
  }
  std::ranges::stable_partition(
      causes, [](const auto& failures) { return !failures.front()->expected_to_fail; });
  return causes;
}

}  // namespace gpuprim
