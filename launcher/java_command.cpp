#include "launcher/java_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "launcher/class_path.h"
#include "launcher/host.h"
#include "launcher/installation.h"
#include "launcher/jar.h"
#include "launcher/module_search.h"
#include "launcher/user_error.h"
#include "system/early_driver.h"
#include "system/machine.h"

namespace landspout::launcher {
namespace {

namespace fs = std::filesystem;
using Kind = Program::Kind;

// How the API reaches the program, from the quickest start to the most complete.
enum class Linkage { kClassPath, kModule, kTornadoModules, kAllModules };

const char* root_modules(Linkage linkage) {
  if (linkage == Linkage::kAllModules) return "ALL-SYSTEM,tornado.api,tornado.runtime";
  return linkage == Linkage::kTornadoModules ? "ALL-DEFAULT,tornado.api,tornado.runtime" : "tornado.api";
}

Words installation_flags(const fs::path& root, Linkage linkage, Words module_path) {
  Words flags{"-Dtornado.home=" + root.string(), "--enable-preview"};
  if (linkage == Linkage::kClassPath) {
    flags.emplace_back("--enable-native-access=ALL-UNNAMED");
    return flags;
  }
  module_path.insert(module_path.begin(), modules_folder(root));
  append(flags, {"--module-path", join(module_path, ":"), "--add-modules", root_modules(linkage),
                 "--enable-native-access=tornado.api,ALL-UNNAMED"});
  return flags;
}

bool is_bound_for_cuda(const RunOptions& options, ModuleNeed need) {
  if (!options.device.empty()) return options.device == "cuda";
  if (find_option(options, {"-Dtornado.default.device=", "-Dtornado.enabled.backends="})) return false;
  const bool offloads =
      need == ModuleNeed::kApi || need == ModuleNeed::kTornado || find_option(options, {"-Dtornado.offloadCalls=true"});
  return offloads && system::may_have_gpu();
}

// Ours come first, so that the user's options override them.
Words command_up_to_program(RunOptions options, Linkage linkage, ModuleNeed need, Kind kind) {
  Words flags = installation_flags(home(), linkage, options.module_path);
  append(flags, options.jvm_options);
  options.jvm_options = std::move(flags);
  return vm_command(options, need == ModuleNeed::kVectorApi, kind == Kind::kSource);
}

bool names_modules(const RunOptions& options) {
  return !options.module_path.empty() || std::ranges::any_of(options.jvm_options, [](const std::string& option) {
    return option.starts_with("--") && option.find("tornado.") != std::string::npos;
  });
}

bool class_path_is_only_source(const RunOptions& options, const std::string& class_name) {
  const std::string top_package = class_name.substr(0, class_name.find('.'));
  const bool in_jdk = top_package == "jdk" || top_package == "sun" || class_name.starts_with("com.sun.");
  return !in_jdk && options.module_path.empty() &&
         !find_option(options, {"-Xbootclasspath", "-javaagent", "--patch-module", "-Djava.system.class.loader"});
}

Linkage choose_linkage(const RunOptions& options, const Program& program, ModuleNeed need) {
  if (need >= ModuleNeed::kUnknown) return Linkage::kAllModules;
  if (need == ModuleNeed::kTornado || program.kind == Kind::kModule || names_modules(options))
    return Linkage::kTornadoModules;
  return program.kind == Kind::kJar ? Linkage::kModule : Linkage::kClassPath;
}

Words named_class_path(const RunOptions& options) {
  Words class_path = options.class_path;
  append(class_path, split(environment("CLASSPATH"), ":"));
  return class_path;
}

Words user_class_path(const RunOptions& options) {
  const Words named = named_class_path(options);
  return named.empty() ? Words{"."} : expand_wildcards(named);
}

Words code_of(const RunOptions& options, const Program& program) {
  if (program.kind == Kind::kJar) return {program.name};
  if (program.kind != Kind::kSource) return user_class_path(options);
  // A source file often lies in a large folder of other things, so only the files of its own package count.
  Words code = expand_wildcards(named_class_path(options));
  std::error_code unreadable;
  for (const auto& file : fs::directory_iterator(fs::absolute(program.name).parent_path(), unreadable)) {
    if (file.path().extension() == ".java") code.push_back(file.path());
  }
  return code;
}

// An entry is a module, or a folder of jars and of folders that are modules.
Words code_on_module_path(const Words& module_path) {
  const auto is_module = [](const fs::path& path) {
    std::error_code unreadable;
    return path.extension() == ".jar" || fs::exists(path / "module-info.class", unreadable);
  };
  Words code;
  for (const std::string& entry : module_path) {
    if (is_module(entry)) code.push_back(entry);
    std::error_code no_folder;
    for (const auto& child : fs::directory_iterator(entry, no_folder)) {
      if (is_module(child)) code.push_back(child.path());
    }
  }
  return code;
}

}  // namespace

Words standard_java_flags(const fs::path& root) { return installation_flags(root, Linkage::kAllModules, {}); }

Words java_command(const RunOptions& options) {
  return command_up_to_program(options, Linkage::kAllModules, ModuleNeed::kUnknown, Kind::kClass);
}

void require_program(const RunOptions& options, const Program& program) {
  if (program.kind == Kind::kJar && !Jar(program.name).attribute("main-class")) {
    throw UserError(fmt::format("{0} names no Main-Class in its manifest: use -cp {0} and a class", program.name));
  }
  if (program.kind == Kind::kSource && !fs::is_regular_file(program.name)) {
    throw UserError(fmt::format("{}: no such source file", program.name));
  }
  if (program.kind == Kind::kClass && class_path_is_only_source(options, program.name)) {
    require_class(user_class_path(options), program.libraries, program.name);
  }
}

Words java_command(const RunOptions& options, const Program& program) {
  require_program(options, program);
  Words class_path = user_class_path(options);
  RunOptions completed = options;
  if (program.kind == Kind::kModule) completed.module_path.emplace_back(".");
  Words code = code_of(options, program);
  append(code, code_on_module_path(completed.module_path));
  const ModuleNeed need = find_module_need(code);
  const Linkage linkage = choose_linkage(options, program, need);
  append(class_path, program.libraries);
  // First, so that it hides a copy of TornadoVM's API that came with the program.
  if (linkage == Linkage::kClassPath) class_path.insert(class_path.begin(), modules_folder(home()) / "tornado-api.jar");

  if (is_bound_for_cuda(options, need))
    completed.jvm_options.push_back(fmt::format("-D{}=true", system::kEarlyDriverProperty));
  Words command = command_up_to_program(completed, linkage, need, program.kind);
  append(command, program.kind == Kind::kJar ? Words{"-jar"} : Words{"-cp", join(class_path, ":")});
  if (program.kind == Kind::kModule) command.emplace_back("-m");
  command.push_back(program.name);
  append(command, program.arguments);
  return command;
}

}  // namespace landspout::launcher
