#include "launcher/class_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "launcher/jar.h"
#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

namespace fs = std::filesystem;

// These jars can supply classes that are not among their entries.
bool hides_classes(const Jar& jar) { return jar.has_attribute("class-path") || jar.has_attribute("multi-release"); }

bool may_hold(const fs::path& entry, const std::string& class_file) {
  if (fs::is_directory(entry)) return fs::exists(entry / class_file);
  if (!fs::exists(entry)) throw UserError(fmt::format("{} does not exist", entry.string()));
  const Jar jar(entry);
  return jar.contains(class_file) || hides_classes(jar);
}

bool is_code(std::string_view name) { return name.ends_with(".class") || name.ends_with(".java"); }

bool names_extra_module(std::string_view code) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"jdk/incubator/", "jdk.incubator.", "tornado.runtime", "tornado/runtime/"},
      [&](auto name) { return code.find(name) != std::string_view::npos; });
}

// Each function answers true as soon as it finds a name or has spent the budget.
class ModuleSearch {
 public:
  bool in_entry(const fs::path& entry) {
    if (fs::is_directory(entry)) return in_folder(entry);
    if (!fs::exists(entry)) return false;
    if (is_code(entry.native())) return in_file(entry);
    return fs::file_size(entry) > budget_ || in_jar(Jar(entry));
  }

 private:
  static constexpr uint64_t kBudget = 8 << 20;  // About 30 ms: less than resolving the modules takes.
  static constexpr uint64_t kCostOfListing = 512;

  bool exhausted_by(uint64_t bytes) {
    budget_ -= std::min(bytes, budget_);
    return budget_ == 0;
  }

  bool in_file(const fs::path& file) {
    return exhausted_by(fs::file_size(file)) || names_extra_module(read_file(file).value_or(""));
  }

  bool in_folder(const fs::path& folder) {
    fs::recursive_directory_iterator walk(
        folder, fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink);
    for (const fs::directory_entry& entry : walk) {
      if (exhausted_by(kCostOfListing)) return true;
      // Such a folder is no package.
      if (entry.path().filename().native().find_first_of(".- ") != std::string::npos) walk.disable_recursion_pending();
      if (is_code(entry.path().native()) && entry.is_regular_file() && in_file(entry)) return true;
    }
    return false;
  }

  bool in_jar(const Jar& jar) {
    if (jar.has_attribute("class-path")) return true;
    return std::ranges::any_of(jar.entries(), [&](const Jar::Entry& entry) {
      if (entry.name.ends_with(".jar")) return true;
      return is_code(entry.name) && (exhausted_by(entry.size) || names_extra_module(jar.read(entry.name)));
    });
  }

  uint64_t budget_ = kBudget;
};

}  // namespace

Words expand_wildcards(const Words& class_path) {
  Words expanded;
  for (const fs::path entry : class_path) {
    if (entry.filename() != "*") {
      expanded.push_back(entry);
      continue;
    }
    Words jars;
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(entry.has_parent_path() ? entry.parent_path() : ".", absent)) {
      if (to_lower_ascii(file.path().extension()) == ".jar") jars.push_back(file.path());
    }
    std::ranges::sort(jars);
    append(expanded, jars);
  }
  return expanded;
}

void require_class(const Words& class_path, const Words& own_jars, const std::string& class_name) {
  std::string class_file = class_name;
  std::ranges::replace(class_file, '.', '/');
  class_file += ".class";
  std::string first_fault;
  for (const std::string& entry : class_path) {
    try {
      if (may_hold(entry, class_file)) return;
    } catch (const UserError& fault) {
      // Java skips such entries, so they matter only if the class is nowhere else.
      if (first_fault.empty()) first_fault = fault.what();
    }
  }
  if (std::ranges::any_of(own_jars, [&](auto& jar) { return fs::exists(jar) && Jar(jar).contains(class_file); })) return;
  if (!first_fault.empty()) throw UserError(fmt::format("cannot find class {}: {}", class_name, first_fault));
  throw UserError(fmt::format("cannot find class {} on the class path {}", class_name, join(class_path, ":")));
}

bool may_need_all_modules(const Words& class_path) {
  ModuleSearch search;
  try {
    return std::ranges::any_of(class_path, [&](const std::string& entry) { return search.in_entry(entry); });
  } catch (const UserError&) {
    return true;
  } catch (const fs::filesystem_error&) {
    return true;
  }
}

}  // namespace landspout::launcher
