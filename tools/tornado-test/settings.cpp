#include "tools/tornado-test/settings.h"

#include <fmt/core.h>

#include <charconv>

#include "launcher/user_error.h"

namespace landspout::tools {
namespace {

using launcher::append;
using launcher::Arguments;
using launcher::UsageError;

constexpr std::string_view kUsage = R"(Runs JUnit 4 tests with bailout off, each class in a JVM of its own.
Without a target it runs the installed device suite, which checks a device against plain Java.
The exit status is 1 if a test fails.

Usage: tornado-test [options] [Class | Class#method | tests.jar]...

Tests:
  --verbose, -V               one line per test; stack traces go to tornado_unittests.log
  --only PREFIX               keep the classes whose names start with PREFIX
  --exclude TEXT              drop the classes whose names contain TEXT
  --quickPass, -qp            drop the profiler, memory-stress and memory-leak classes
  --timeout SECONDS           fail a test that takes longer (default: 600)
  --monitorClass outOfMemoryMonitor
                              fail a test whose resident size passes twice -Xmx
  --xml FILE                  write a JUnit XML report
  --live, -l                  no totals at the end
  --junit                     use JUnit's own runner and output
  --printExec                 print kernel times
  --uncompressed              24-byte array headers
  --version, --help

{})";

std::chrono::seconds parse_seconds(const std::string& text) {
  int seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || seconds <= 0) {
    throw UsageError(fmt::format("--timeout is a positive number of seconds, not '{}'", text));
  }
  return std::chrono::seconds(seconds);
}

bool take_switch(Arguments& arguments, Settings& settings) {
  const auto take = [&](Arguments::Names names, bool& value) { return arguments.take_flag(names) && (value = true); };
  return take({"-V", "--verbose"}, settings.verbose) || take({"-l", "--live", "-f", "--fast"}, settings.live) ||
         take({"--junit"}, settings.plain_junit) || take({"-h", "--help"}, settings.help) ||
         take({"--version"}, settings.version);
}

bool take_shorthand(Arguments& arguments) {
  constexpr std::pair<std::string_view, std::string_view> kShorthands[] = {
      {"-d", "--debug"},
      {"-qp", "--quickPass"},
      {"--quickPass", "--exclude Profiler --exclude Stress --exclude Leak"},
      {"--printExec", "--enableProfiler console"},
      {"--uncompressed", "-Dtornado.panama.objectHeader=24"},
  };
  for (const auto& [name, meaning] : kShorthands) {
    if (!arguments.take_flag({name})) continue;
    arguments.insert(launcher::split_words(meaning));
    return true;
  }
  return false;
}

bool take_setting(Arguments& arguments, Settings& settings) {
  if (const auto prefix = arguments.take_value({"--only"})) {
    settings.only.push_back(*prefix);
  } else if (const auto text = arguments.take_value({"--exclude"})) {
    settings.excluded.push_back(*text);
  } else if (const auto file = arguments.take_value({"--xml"})) {
    settings.xml_file = *file;
  } else if (const auto seconds = arguments.take_value({"--timeout"})) {
    settings.limits.time_per_test = parse_seconds(*seconds);
  } else if (const auto monitor = arguments.take_value({"--monitorClass"})) {
    if (*monitor != "outOfMemoryMonitor") throw UsageError(fmt::format("there is no monitor '{}'", *monitor));
    settings.limits.watch_memory = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace

Settings parse_settings(const launcher::Words& words) {
  Settings settings;
  for (Arguments arguments(words); !arguments.empty();) {
    if (take_switch(arguments, settings) || take_shorthand(arguments) || take_setting(arguments, settings) ||
        launcher::take_run_option(arguments, settings.run)) {
      continue;
    }
    if (arguments.peek().starts_with('-')) throw UsageError(fmt::format("unknown option {}", arguments.peek()));
    settings.targets.push_back(arguments.take());
  }
  // First, so that the user's options override them.
  launcher::Words jvm_options{"-Xmx6g", "-Dtornado.recover.bailout=false",
                              fmt::format("-Dtornado.unittests.verbose={}", settings.verbose)};
  append(jvm_options, settings.run.jvm_options);
  settings.run.jvm_options = std::move(jvm_options);
  return settings;
}

std::string usage() { return fmt::format(kUsage, launcher::run_options_help()); }

}  // namespace landspout::tools
