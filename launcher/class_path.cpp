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

class ModuleSearch {
 public:
  ModuleNeed need() const { return need_; }

  void search_entry(const fs::path& entry) {
    if (fs::is_directory(entry)) return search_folder(entry);
    if (entry.extension() == ".java") return search_file(entry);
    if (fs::exists(entry) && !is_over()) search_jar(entry);
  }

 private:
  static constexpr uint64_t kBudget = 8 << 20;  // About 30 ms: less than resolving the modules takes.
  static constexpr uint64_t kCostOfListing = 512;

  bool is_over() const { return budget_ == 0 || need_ == ModuleNeed::kVectorApi; }

  void note(ModuleNeed need) { need_ = std::max(need_, need); }

  /// Returns whether the search goes on.
  bool spend(uint64_t bytes) {
    budget_ -= std::min(bytes, budget_);
    if (budget_ == 0) note(ModuleNeed::kAll);
    return !is_over();
  }

  void search_code(std::string_view code) {
    for (const std::string_view name : {"jdk/incubator/vector", "jdk.incubator.vector"}) {
      if (code.find(name) != std::string_view::npos) note(ModuleNeed::kVectorApi);
    }
    for (const std::string_view name : {"tornado.runtime", "tornado/runtime/"}) {
      if (code.find(name) != std::string_view::npos) note(ModuleNeed::kAll);
    }
  }

  void search_file(const fs::path& file) {
    if (spend(fs::file_size(file))) search_code(read_file(file).value_or(""));
  }

  void search_folder(const fs::path& folder) {
    fs::recursive_directory_iterator walk(
        folder, fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink);
    for (const fs::directory_entry& entry : walk) {
      if (!spend(kCostOfListing)) return;
      // Such a folder is no package.
      if (entry.path().filename().native().find_first_of(".- ") != std::string::npos) walk.disable_recursion_pending();
      if (entry.path().extension() == ".class" && entry.is_regular_file()) search_file(entry);
    }
  }

  void search_jar(const fs::path& path) {
    if (fs::file_size(path) > budget_) return note(ModuleNeed::kAll);
    const Jar jar(path);
    if (jar.has_attribute("class-path")) note(ModuleNeed::kAll);
    for (const Jar::Entry& entry : jar.entries()) {
      if (entry.name.ends_with(".jar")) note(ModuleNeed::kAll);
      if (entry.name.ends_with(".class") && spend(entry.size)) search_code(jar.read(entry.name));
    }
  }

  uint64_t budget_ = kBudget;
  ModuleNeed need_ = ModuleNeed::kNone;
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
  if (std::ranges::any_of(own_jars, [&](auto& jar) { return fs::exists(jar) && Jar(jar).contains(class_file); }))
    return;
  if (!first_fault.empty()) throw UserError(fmt::format("cannot find class {}: {}", class_name, first_fault));
  throw UserError(fmt::format("cannot find class {} on the class path {}", class_name, join(class_path, ":")));
}

ModuleNeed find_module_need(const Words& code) {
  ModuleSearch search;
  try {
    for (const std::string& entry : code) search.search_entry(entry);
  } catch (const std::runtime_error&) {
    // What cannot be read here is the JVM's to skip or to report.
    return std::max(search.need(), ModuleNeed::kAll);
  }
  return search.need();
}

}  // namespace landspout::launcher
