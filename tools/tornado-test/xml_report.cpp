#include "tools/tornado-test/xml_report.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

namespace landspout::tools {
namespace {

// XML 1.0 cannot hold most control characters, not even escaped.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; }, ' ');
  return text;
}

void add_test(pugi::xml_node suite, const std::string& class_name, const TestResult& test) {
  pugi::xml_node node = suite.append_child("testcase");
  node.append_attribute("classname") = class_name.c_str();
  node.append_attribute("name") = printable(test.name).c_str();
  node.append_attribute("time") = fmt::format("{:.3f}", test.seconds).c_str();
  if (test.verdict == Verdict::kPass) return;
  pugi::xml_node detail = node.append_child(test.verdict == Verdict::kFail ? "failure" : "skipped");
  detail.append_attribute("message") = printable(test.reason).c_str();
  if (!test.trace.empty()) detail.text() = printable(test.trace).c_str();
}

}  // namespace

std::string xml_report(const std::vector<ClassResult>& results) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  for (const ClassResult& result : results) {
    pugi::xml_node suite = suites.append_child("testsuite");
    suite.append_attribute("name") = result.target.class_name.c_str();
    suite.append_attribute("tests") = result.tests.size();
    suite.append_attribute("failures") = result.count(Verdict::kFail);
    suite.append_attribute("errors") = 0;
    suite.append_attribute("skipped") = result.count(Verdict::kUnsupported) + result.count(Verdict::kIgnored);
    for (const TestResult& test : result.tests) add_test(suite, result.target.class_name, test);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

}  // namespace landspout::tools
