#include "tools/tornado-test/console_report.h"

#include <fmt/color.h>
#include <unistd.h>

#include "launcher/text.h"

namespace landspout::tools {
namespace {

bool on_terminal() { return isatty(STDOUT_FILENO) != 0; }

std::string label(const TestResult& test) {
  if (test.verdict == Verdict::kUnsupported) return "[" + test.reason + "]";
  return test.verdict == Verdict::kPass ? "[PASS]" : "[FAILED]";
}

std::string coloured_label(const TestResult& test) {
  if (!on_terminal() || !launcher::environment("NO_COLOR").empty()) return label(test);
  using enum fmt::terminal_color;
  const auto colour = test.verdict == Verdict::kPass ? green : test.verdict == Verdict::kFail ? red : yellow;
  return fmt::format(fmt::fg(colour), "{}", label(test));
}

std::string test_lines(const TestResult& test, const std::string& label) {
  std::string lines = fmt::format("\tRunning test: {:<26} ................  {}\n", test.name, label);
  if (test.verdict == Verdict::kFail) lines += fmt::format("\t\t\\_[REASON] {}\n", test.reason);
  return lines;
}

void print_now(const std::string& text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

double percent(size_t part, size_t whole) { return whole == 0 ? 0 : 100.0 * part / whole; }

}  // namespace

ConsoleReport::ConsoleReport(bool verbose, size_t class_count) : verbose_(verbose), class_count_(class_count) {
  if (verbose) log_.open("tornado_unittests.log", std::ios::app);
}

void ConsoleReport::begin_class(const Target& target) {
  ++classes_begun_;
  if (!verbose_ && class_count_ == 1) return;
  const std::string title =
      fmt::format("Test: class {}{}{}", target.class_name, target.method.empty() ? "" : "#", target.method);
  const bool show_progress = on_terminal() && class_count_ > 1;
  print_now(title + (show_progress ? fmt::format("  ({} of {})\n", classes_begun_, class_count_) : "\n"));
  log_ << title << '\n';
}

void ConsoleReport::add(const TestResult& test) {
  if (test.verdict == Verdict::kIgnored) return;
  if (verbose_ || test.verdict == Verdict::kFail) print_now(test_lines(test, coloured_label(test)));
  log_ << test_lines(test, label(test)) << test.trace << std::flush;
}

void ConsoleReport::end_class(const ClassResult& result) {
  std::string line = fmt::format("Test ran: {}, Failed: {}", result.tests.size() - result.count(Verdict::kIgnored),
                                 result.count(Verdict::kFail));
  if (verbose_) line += fmt::format(", Unsupported: {}\n", result.count(Verdict::kUnsupported));
  print_now(line + '\n');
  log_ << line << '\n';
}

void ConsoleReport::totals(const std::vector<ClassResult>& results, double seconds) const {
  size_t passed = 0;
  size_t unsupported = 0;
  launcher::Words failures;
  for (const ClassResult& result : results) {
    passed += result.count(Verdict::kPass);
    unsupported += result.count(Verdict::kUnsupported);
    for (const TestResult& test : result.tests) {
      if (test.verdict == Verdict::kFail) failures.push_back(result.target.class_name + '#' + test.name);
    }
  }
  if (verbose_) {
    fmt::print("{0:=<50}\n{1:^50}\n{0:=<50}\n", "", "Unit tests report");
    fmt::print("{{'[PASS]': {}, '[FAILED]': {}, '[UNSUPPORTED]': {}}}\n", passed, failures.size(), unsupported);
    fmt::print("Coverage [PASS/(PASS+FAIL)]: {:.2f}%\n", percent(passed, passed + failures.size()));
    fmt::print("Coverage [PASS/(PASS+FAIL+UNSUPPORTED)]: {:.2f}%\n",
               percent(passed, passed + failures.size() + unsupported));
  }
  if (!failures.empty()) fmt::print("FAILED TESTS\n");
  for (const std::string& failure : failures) fmt::print("{} - [WHITELISTED]: NO\n", failure);
  fmt::print("Total time: {:.1f} s\n{} passed, {} failed, {} skipped\n", seconds, passed, failures.size(), unsupported);
}

}  // namespace landspout::tools
