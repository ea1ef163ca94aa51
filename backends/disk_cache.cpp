#include "backends/disk_cache.h"

#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace landspout::backends {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".kernel";
constexpr uint64_t kScansPerCapacity = 8;

/// The start of each file. The code and the listing follow.
struct Header {
  uint64_t checksum;  // Of the rest of the file, seeded by the key.
  uint64_t code_bytes;
};

std::string build_id_in(std::string_view notes) {
  const auto padded = [](size_t bytes) { return (bytes + 3) & ~size_t{3}; };
  for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size();) {
    Elf64_Nhdr note;
    std::memcpy(&note, notes.data() + at, sizeof note);
    const size_t contents = at + sizeof note + padded(note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID) return std::string(notes.substr(contents, note.n_descsz));
    at = contents + padded(note.n_descsz);
  }
  return {};
}

int read_own_build_id(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const auto here = reinterpret_cast<uintptr_t>(&read_own_build_id) - object->dlpi_addr;
  const auto holds_us = [&](const auto& segment) { return here - segment.p_vaddr < segment.p_memsz; };
  if (std::ranges::none_of(segments, holds_us)) return 0;
  auto& id = *static_cast<std::string*>(result);
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE || !id.empty()) continue;
    id = build_id_in({reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz});
  }
  return 1;
}

/// The linker's hash of the file that holds this code, and with it LLVM and the math library. Empty if it has none.
const std::string& build_id() {
  static const std::string& id = *[] {
    auto* found = new std::string;
    dl_iterate_phdr(read_own_build_id, found);
    return found;
  }();
  return id;
}

XXH128_hash_t hash_of(const std::string& key) {
  const std::string whole = build_id() + key;
  return XXH3_128bits(whole.data(), whole.size());
}

std::string file_name(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}{}", hash.high64, hash.low64, kExtension);
}

uint64_t checksum_of(std::string_view file, XXH128_hash_t hash) {
  file.remove_prefix(sizeof(Header::checksum));
  return XXH3_64bits_withSeed(file.data(), file.size(), hash.low64);
}

bool make_private(const fs::path& directory) {
  std::error_code ignored;
  fs::create_directories(directory.parent_path(), ignored);
  mkdir(directory.c_str(), S_IRWXU);
  struct stat status = {};
  return stat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Readers see the whole file or none.
void write_atomically(const fs::path& path, std::string_view contents) {
  std::string temporary = fs::path(path).replace_extension().string() + "-XXXXXX" + std::string(kExtension);
  const int file = mkstemps(temporary.data(), kExtension.size());
  if (file < 0) return;
  const bool written = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !written || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

}  // namespace

DiskCache::DiskCache(fs::path directory, uint64_t capacity) : capacity_(capacity), stored_since_eviction_(capacity) {
  if (!directory.empty() && !build_id().empty() && make_private(directory)) directory_ = std::move(directory);
}

fs::path DiskCache::default_directory() {
  for (const auto& [variable, suffix] : {std::pair{"XDG_CACHE_HOME", ""}, std::pair{"HOME", ".cache"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && base[0] == '/') return fs::path(base) / suffix / "landspout/kernels";
  }
  return {};
}

std::optional<Binary> DiskCache::find(const std::string& key) const {
  if (directory_.empty()) return std::nullopt;
  const XXH128_hash_t hash = hash_of(key);
  const fs::path path = directory_ / file_name(hash);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error || size < sizeof(Header) || size > capacity_) return std::nullopt;

  std::string file(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(file.data(), std::ssize(file))) return std::nullopt;
  Header header;
  std::memcpy(&header, file.data(), sizeof header);
  if (header.checksum != checksum_of(file, hash) || header.code_bytes > size - sizeof header) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return Binary{file.substr(sizeof header, header.code_bytes), file.substr(sizeof header + header.code_bytes)};
}

void DiskCache::store(const std::string& key, const Binary& binary) {
  if (directory_.empty()) return;
  const XXH128_hash_t hash = hash_of(key);
  std::string file = std::string(sizeof(Header), '\0') + binary.code + binary.listing;
  Header header{0, binary.code.size()};
  std::memcpy(file.data(), &header, sizeof header);
  header.checksum = checksum_of(file, hash);
  std::memcpy(file.data(), &header, sizeof header);
  write_atomically(directory_ / file_name(hash), file);
  stored_since_eviction_ += file.size();
  if (stored_since_eviction_ > capacity_ / kScansPerCapacity) {
    stored_since_eviction_ = 0;
    evict();
  }
}

void DiskCache::evict() const {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    uintmax_t bytes;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(directory_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code gone;
    const uintmax_t bytes = file->file_size(gone);
    if (!gone && file->path().extension() == kExtension) entries.push_back({*file, file->last_write_time(gone), bytes});
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  uint64_t room = capacity_ - capacity_ / kScansPerCapacity;  // Leaves space for what comes before the next scan.
  for (const Entry& entry : entries) {
    if (entry.bytes > room) fs::remove(entry.path, error);
    room -= std::min(room, entry.bytes);
  }
}

}  // namespace landspout::backends
