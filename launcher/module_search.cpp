#include "launcher/module_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "launcher/jar.h"

namespace landspout::launcher {
namespace {

namespace fs = std::filesystem;

/// Below this, searching a jar takes about a millisecond.
constexpr uint64_t kLeastRememberedBytes = 64 << 10;
/// The default class path is the current folder, which may be a whole home.
constexpr int kMostOtherFiles = 1 << 14;
constexpr int kHighestNeed = static_cast<int>(ModuleNeed::kVectorApi);

ModuleNeed need_of_code(std::string_view code) {
  const auto names = [&](std::string_view name) { return code.find(name) != std::string_view::npos; };
  if (names("jdk/incubator/vector") || names("jdk.incubator.vector")) return ModuleNeed::kVectorApi;
  if (names("tornado.runtime") || names("tornado/runtime/")) return ModuleNeed::kTornado;
  return names("tornado.api.") || names("tornado/api/") ? ModuleNeed::kApi : ModuleNeed::kNone;
}

ModuleNeed need_of_entries(const Jar& jar, bool is_nested) {
  ModuleNeed need = ModuleNeed::kNone;
  for (const Jar::Entry& entry : jar.entries()) {
    if (entry.name.ends_with(".class")) need = std::max(need, need_of_code(jar.read(entry.name)));
    if (entry.name.ends_with(".jar") && !is_nested) need = std::max(need, need_of_entries(Jar(jar, entry.name), true));
    if (need == ModuleNeed::kVectorApi) break;
  }
  return need;
}

struct JarFacts {
  ModuleNeed need = ModuleNeed::kNone;
  std::string class_path;  ///< As in its manifest.
};

/// Empty if the user has no cache folder.
fs::path memo_of(const fs::path& jar) {
  const fs::path named = environment("XDG_CACHE_HOME");
  const fs::path cache = named.is_absolute() ? named : fs::path(environment("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "landspout/jars" / fmt::format("{:016x}", fs::hash_value(jar)) : fs::path();
}

/// A memo is three lines: the highest need and the jar's size, time and path; its need; its class path, after a colon.
JarFacts facts_of(const fs::path& path) {
  const uint64_t bytes = fs::file_size(path);
  const fs::path memo = bytes < kLeastRememberedBytes ? fs::path() : memo_of(path);
  const std::string stamp = fmt::format("{} {} {} {}", kHighestNeed, bytes,
                                        fs::last_write_time(path).time_since_epoch().count(), path.string());
  const std::string remembered = read_file(memo).value_or("");
  if (const Words lines = split(remembered, "\n"); lines.size() == 3 && lines[0] == stamp && remembered.ends_with('\n'))
    return {static_cast<ModuleNeed>(std::clamp(lines[1][0] - '0', 0, kHighestNeed)), lines[2].substr(1)};

  const Jar jar(path);
  JarFacts facts{need_of_entries(jar, false), jar.attribute("class-path").value_or("")};
  // Without a memo, the next start only searches again.
  std::error_code unwritable;
  fs::create_directories(memo.parent_path(), unwritable);
  std::ofstream(memo) << fmt::format("{}\n{}\n:{}\n", stamp, static_cast<int>(facts.need), facts.class_path);
  return facts;
}

class Search {
 public:
  ModuleNeed need() const { return need_; }

  void search(const fs::path& entry) {
    try {
      if (need_ == ModuleNeed::kVectorApi || !fs::exists(entry)) return;
      const fs::path path = fs::canonical(entry);
      if (!seen_.insert(path).second) return;
      if (fs::is_directory(path)) return search_folder(path);
      return entry.extension() == ".java" ? search_file(path) : search_jar(path);
    } catch (const std::runtime_error&) {
      note(ModuleNeed::kUnknown);  // What cannot be read here is the JVM's to skip or to report.
    }
  }

 private:
  void note(ModuleNeed need) { need_ = std::max(need_, need); }
  void search_file(const fs::path& file) { note(need_of_code(read_file(file).value_or(""))); }

  void search_folder(const fs::path& folder) {
    fs::recursive_directory_iterator walk(
        folder, fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink);
    for (const fs::directory_entry& entry : walk) {
      // Such a folder is no package.
      if (entry.path().filename().native().find_first_of(".- ") != std::string::npos) walk.disable_recursion_pending();
      if (entry.path().extension() == ".class" && entry.is_regular_file()) {
        search_file(entry);
      } else if (++other_files_ > kMostOtherFiles) {
        return note(ModuleNeed::kUnknown);
      }
    }
  }

  void search_jar(const fs::path& path) {
    const JarFacts facts = facts_of(path);
    note(facts.need);
    for (const std::string& url : split(facts.class_path, " ")) {
      if (url.find_first_of("%:") != std::string::npos) note(ModuleNeed::kUnknown);
      search(path.parent_path() / url);
    }
  }

  ModuleNeed need_ = ModuleNeed::kNone;
  std::set<fs::path> seen_;
  int other_files_ = 0;
};

}  // namespace

ModuleNeed find_module_need(const Words& code) {
  Search search;
  for (const std::string& entry : code) search.search(entry);
  return search.need();
}

}  // namespace landspout::launcher
