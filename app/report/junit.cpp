#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "report/formats.hpp"
#include "report/outcome.hpp"
#include "report/sections.hpp"

namespace gpuprim {
namespace {

void set(pugi::xml_node node, const char* name, const std::string& text) {
  node.append_attribute(name) = on_one_line(text).c_str();  // XML cannot hold control characters
}

/// `outcome` is failure, error, skipped, or null for a pass.
pugi::xml_node add_case(pugi::xml_node suite, const std::string& group, const std::string& id,
                        const char* outcome, std::string_view type, const std::string& message) {
  pugi::xml_node node = suite.append_child("testcase");
  set(node, "classname", group);
  set(node, "name", id);
  if (outcome == nullptr) return node;
  pugi::xml_node child = node.append_child(outcome);
  set(child, "message", message);
  if (std::string_view(outcome) != "skipped") set(child, "type", std::string(type));
  return node;
}

void add_result(pugi::xml_node suite, const Result& result, bool strict) {
  const std::string group = "gpuprim." + result.device + "." + result.primitive;
  const std::string unexpected = "unexpected pass: --expect-fail names it";
  const char* outcome = result.status == Status::pass    ? nullptr
                        : !result.fails_the_run()        ? "skipped"
                        : result.status == Status::wrong ? "failure"
                                                         : "error";
  pugi::xml_node node =
      result.is_unexpected_pass() && strict
          ? add_case(suite, group, result.id, "failure", "unexpected pass", unexpected)
          : add_case(suite, group, result.id, outcome, name_of(result.status),
                     (result.is_expected_failure() ? "expected to fail: " : "") + result.message);
  if (result.timing) set(node, "time", fmt::format("{:.9f}", result.timing->median_us / 1e6));
  // These are the names that Maven's Surefire gives to failed tries, and that CI servers know.
  for (const std::string& flake : result.flakes)
    set(node.append_child(result.has_flaked() ? "flakyFailure" : "rerunFailure"), "message", flake);
  Names remarks = result.warnings;
  if (result.is_unexpected_pass()) remarks.push_back(unexpected);
  if (result.has_flaked()) remarks.emplace_back("flaky: it passed when it was run again");
  if (!remarks.empty())
    node.append_child("system-err").text() = on_one_line(join(remarks, "; ")).c_str();
}

void add_judgement(pugi::xml_node suite, const Judgement& judgement, const Report& report) {
  const bool is_unclear = judgement.verdict == Verdict::inconclusive;
  const bool fails = judgement.is_broken() || judgement.verdict == Verdict::slower ||
                     (is_unclear && report.fail_inconclusive);
  const char* outcome = fails && !judgement.expected_to_fail ? "failure"
                        : fails || is_unclear                ? "skipped"
                                                             : nullptr;
  Names details;
  if (judgement.ratio && !judgement.is_broken())
    details.push_back(fmt::format("{:.3f} times the base's time", *judgement.ratio));
  if (!judgement.message.empty()) details.push_back(judgement.message);
  const std::string detail = join(details, "; ");
  add_case(suite, "gpuprim." + judgement.device + ".comparison", judgement.id, outcome,
           name_of(judgement.verdict), fmt::format("{}: {}", name_of(judgement.verdict), detail));
}

pugi::xml_node add_suite(pugi::xml_node root, const std::string& name, const Report& report) {
  pugi::xml_node suite = root.append_child("testsuite");
  set(suite, "name", name);
  if (!report.runs.empty()) {
    set(suite, "timestamp", report.runs.front().started);
    set(suite, "hostname", report.runs.front().host);
  }
  const Params labels = report.labels();
  if (labels.empty()) return suite;
  pugi::xml_node properties = suite.append_child("properties");
  for (const auto& [label, value] : labels) {
    const pugi::xml_node property = properties.append_child("property");
    set(property, "name", label);
    set(property, "value", value);
  }
  return suite;
}

/// A server that reads only this file must not show green for a run that did not pass.
void add_whole_run(pugi::xml_node root, const Report& report) {
  const Outcome outcome = outcome_of(report);
  const bool is_unexplained =
      outcome.kind != Outcome::Kind::passed && !root.select_node(".//failure | .//error");
  if (!is_unexplained && report.warnings.empty()) return;
  pugi::xml_node node =
      add_case(add_suite(root, "run", report), "gpuprim", "the run as a whole",
               is_unexplained ? "failure" : nullptr, lower_case(outcome.word), outcome.headline());
  if (!report.warnings.empty())
    node.append_child("system-err").text() = on_one_line(join(report.warnings, "; ")).c_str();
}

void add_totals(pugi::xml_node node) {
  for (const auto& [name, path] : {std::pair("tests", ".//testcase"),
                                   {"failures", ".//failure"},
                                   {"errors", ".//error"},
                                   {"skipped", ".//skipped"}}) {
    node.append_attribute(name) = node.select_nodes(path).size();
  }
}

}  // namespace

std::string write_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", report_title(report));
  for (const Device& device : report.trends ? std::vector<Device>() : report.devices) {
    const pugi::xml_node suite = add_suite(root, device_title(device), report);
    for (const Result& result : report.results) {
      if (result.device == device.key) add_result(suite, result, report.strict);
    }
  }
  if (report.comparisons || report.trends) {
    const pugi::xml_node suite = add_suite(root, report.trends ? "history" : "comparison", report);
    for (const Judgement& judgement : verdicts_of(report)) add_judgement(suite, judgement, report);
  }
  add_whole_run(root, report);
  for (const pugi::xml_node suite : root.children()) add_totals(suite);
  add_totals(root);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace gpuprim
