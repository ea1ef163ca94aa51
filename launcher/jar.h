// A jar opened for reading.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace landspout::launcher {

/// Throws UserError, naming the file, if it is missing or damaged, or an entry that is read is huge.
class Jar {
 public:
  struct Entry {
    std::string name;
    uint64_t size;
  };

  explicit Jar(std::filesystem::path path);

  bool contains(const std::string& name) const;
  std::vector<Entry> entries() const;
  std::string read(const std::string& name) const;

  /// Whether the manifest has `attribute`, which is given in lower case.
  bool has_attribute(const std::string& attribute) const;

 private:
  [[noreturn]] void fail(const char* reason) const;

  std::filesystem::path path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace landspout::launcher
