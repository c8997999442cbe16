#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "report/formats.hpp"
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

void add_result(pugi::xml_node suite, const Result& result) {
  const char* outcome = result.status == Status::pass    ? nullptr
                        : !result.fails_the_run()        ? "skipped"
                        : result.status == Status::wrong ? "failure"
                                                         : "error";
  const bool excused = is_failure(result.status) && result.expected_to_fail;
  pugi::xml_node node =
      add_case(suite, "gpuprim." + result.device + "." + result.primitive, result.id, outcome,
               name_of(result.status), (excused ? "expected to fail: " : "") + result.message);
  if (result.timing) set(node, "time", fmt::format("{:.9f}", result.timing->median_us / 1e6));
  if (!result.warnings.empty()) {
    node.append_child("system-err").text() = on_one_line(join(result.warnings, "; ")).c_str();
  }
}

void add_judgement(pugi::xml_node suite, const Judgement& judgement) {
  const bool fails = judgement.is_broken() || judgement.verdict == Verdict::slower;
  const char* outcome = fails && !judgement.expected_to_fail                  ? "failure"
                        : fails || judgement.verdict == Verdict::inconclusive ? "skipped"
                                                                              : nullptr;
  const std::string detail = judgement.ratio
                                 ? fmt::format("{:.3f} times the base's time", *judgement.ratio)
                                 : judgement.message;
  add_case(suite, "gpuprim." + judgement.device + ".comparison", judgement.id, outcome,
           name_of(judgement.verdict), fmt::format("{}: {}", name_of(judgement.verdict), detail));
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
  for (const Device& device : report.devices) {
    const pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", device_title(device));
    for (const Result& result : report.results) {
      if (result.device == device.key) add_result(suite, result);
    }
  }
  if (report.comparisons) {
    const pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", "comparison");
    for (const Judgement& judgement : *report.comparisons) add_judgement(suite, judgement);
  }
  for (const pugi::xml_node suite : root.children()) add_totals(suite);
  add_totals(root);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace gpuprim
