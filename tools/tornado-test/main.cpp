// `tornado-test`: runs JUnit 4 tests on a device.
#include <fmt/core.h>

#include "launcher/devices.h"
#include "launcher/process.h"
#include "launcher/user_error.h"
#include "launcher/version.h"
#include "tools/tornado-test/class_run.h"
#include "tools/tornado-test/console_report.h"
#include "tools/tornado-test/discovery.h"
#include "tools/tornado-test/xml_report.h"

namespace landspout::tools {
namespace {

bool run_with_plain_junit(const Settings& settings, const std::vector<Target>& targets) {
  bool passed = true;
  for (const Target& target : targets) {
    if (!target.method.empty()) throw launcher::UsageError("--junit runs whole classes, not single methods");
    launcher::Words command = test_jvm_command(settings, "org.junit.runner.JUnitCore");
    command.push_back(target.class_name);
    passed &= launcher::Process(command).wait() == 0;
  }
  return passed;
}

bool run_and_report(const Settings& settings, const std::vector<Target>& targets, const launcher::Words& runner) {
  const auto write_xml = [&](const std::vector<ClassResult>& results) {
    if (!settings.xml_file.empty()) launcher::write_file(settings.xml_file, xml_report(results));
  };
  const auto start = std::chrono::steady_clock::now();
  ConsoleReport report(settings.verbose, targets.size());
  std::vector<ClassResult> results;
  write_xml(results);  // An unwritable file is refused before the tests take their time.
  for (const Target& target : targets) {
    report.begin_class(target);
    results.push_back(run_class(runner, target, settings.limits, [&](const TestResult& test) { report.add(test); }));
    report.end_class(results.back());
  }
  write_xml(results);
  if (results.size() > 1 && !settings.live) {
    report.totals(results, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return std::ranges::all_of(results, [](const ClassResult& result) { return result.count(Verdict::kFail) == 0; });
}

int run(Settings settings) {
  if (settings.help || settings.version) {
    fmt::print("{}", settings.help ? usage() : launcher::version_text());
    return 0;
  }
  const bool leaves_status_file = settings.targets.empty() && settings.verbose;
  complete_class_path(settings);
  launcher::require_device(settings.run);
  const launcher::Words runner = test_jvm_command(settings, "landspout.test.Runner");
  const std::vector<Target> targets = find_targets(settings, runner);
  const bool passed =
      settings.plain_junit ? run_with_plain_junit(settings, targets) : run_and_report(settings, targets, runner);
  if (leaves_status_file) std::ofstream(".unittestingStatus") << (passed ? "OK" : "FAIL");
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace landspout::tools

int main(int argc, char** argv) {
  using namespace landspout;
  return launcher::report_errors("tornado-test",
                                 [&] { return tools::run(tools::parse_settings({argv + 1, argv + argc})); });
}
