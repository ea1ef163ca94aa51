#include "tools/tornado-test/discovery.h"

#include <fmt/core.h>

#include "launcher/installation.h"
#include "launcher/jar.h"
#include "launcher/java_command.h"
#include "launcher/user_error.h"
#include "tools/tornado-test/jvm_run.h"

namespace landspout::tools {
namespace {

using launcher::UserError;
using launcher::Words;

std::string own_jar(std::string_view name) { return launcher::home() / "share/java/tornado-test" / name; }

bool is_jar(const std::string& target) { return launcher::to_lower_ascii(target).ends_with(".jar"); }

bool is_wanted(const Settings& settings, const std::string& name) {
  const auto starts = [&](const std::string& prefix) { return name.starts_with(prefix); };
  const auto contains = [&](const std::string& part) { return name.find(part) != std::string::npos; };
  return (settings.only.empty() || std::ranges::any_of(settings.only, starts)) &&
         std::ranges::none_of(settings.excluded, contains);
}

Words classes_in(const std::string& jar, const Settings& settings) {
  constexpr std::string_view kSuffix = ".class";
  Words names;
  for (auto& [name, size] : launcher::Jar(jar).entries()) {
    // A dash marks module-info, package-info and everything under META-INF.
    if (!name.ends_with(kSuffix) || name.find_first_of("$-") != std::string::npos) continue;
    name.resize(name.size() - kSuffix.size());
    std::ranges::replace(name, '/', '.');
    if (is_wanted(settings, name)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void add_test_classes(const std::string& jar, const Settings& settings, Words runner, std::vector<Target>& targets) {
  runner.emplace_back("list");
  launcher::append(runner, classes_in(jar, settings));
  const auto fault = run_jvm(runner, settings.limits, [&](const Event& event) {
    if (event.kind == "class") targets.push_back({event.name});
  });
  if (fault) throw UserError(fmt::format("cannot list the tests of {}: {}", jar, *fault));
}

Target parse_target(const std::string& text) {
  const size_t mark = text.find('#');
  return {text.substr(0, mark), mark == std::string::npos ? "" : text.substr(mark + 1)};
}

launcher::Program test_program(const std::string& main_class) {
  return {
      .name = main_class,
      .libraries = {own_jar("runner.jar"), own_jar("junit.jar"), own_jar("hamcrest.jar"), own_jar("device-suite.jar")}};
}

}  // namespace

void complete_class_path(Settings& settings) {
  if (settings.targets.empty()) settings.targets.push_back(own_jar("device-suite.jar"));
  std::ranges::copy_if(settings.targets, std::back_inserter(settings.run.class_path), is_jar);
}

Words test_jvm_command(const Settings& settings, const std::string& main_class) {
  return launcher::java_command(settings.run, test_program(main_class));
}

std::vector<Target> find_targets(const Settings& settings, const Words& runner) {
  std::vector<Target> targets;
  for (const std::string& text : settings.targets) {
    if (is_jar(text)) {
      add_test_classes(text, settings, runner, targets);
    } else if (Target target = parse_target(text); is_wanted(settings, target.class_name)) {
      launcher::require_program(settings.run, test_program(target.class_name));
      targets.push_back(std::move(target));
    }
  }
  if (targets.empty())
    throw UserError(fmt::format("no JUnit 4 test to run in {}", launcher::join(settings.targets, ", ")));
  return targets;
}

}  // namespace landspout::tools
