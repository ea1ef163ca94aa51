#include "classfile/jdk_image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace landspout::classfile {
namespace {

constexpr uint32_t kMagic = 0xCAFEDADA;
constexpr uint32_t kVersion = 0x10000;
constexpr uint32_t kHashMultiplier = 0x01000193;

struct Header {
  uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
};

enum Attribute { kEnd, kModule, kParent, kBase, kExtension, kOffset, kCompressedSize, kSize, kAttributeCount };
using Location = std::array<uint64_t, kAttributeCount>;

ByteView map_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw FormatError("cannot open " + path + ": " + std::strerror(errno));
  const off_t size = lseek(file, 0, SEEK_END);
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (start == MAP_FAILED) throw FormatError("cannot map " + path);
  return {static_cast<const uint8_t*>(start), static_cast<size_t>(size)};
}

template <typename T>
std::span<const T> take_array(ByteReader& reader, size_t count) {
  return {reinterpret_cast<const T*>(reader.take(count * sizeof(T)).data()), count};
}

ByteReader reader_at(ByteView bytes, size_t offset) {
  ByteReader reader(bytes);
  reader.take(offset);
  return reader;
}

uint32_t hash(std::string_view text, uint32_t seed) {
  for (const char c : text) seed = (seed * kHashMultiplier) ^ static_cast<uint8_t>(c);
  return seed & 0x7FFFFFFF;
}

/// Each attribute is a byte of kind and length, and then a big-endian value.
Location read_location(ByteReader reader) {
  Location location{};
  for (uint8_t head = reader.u1(); head >> 3 != kEnd; head = reader.u1()) {
    if (head >> 3 >= kAttributeCount) throw FormatError("the JDK image is damaged");
    uint64_t& value = location[head >> 3];
    for (const uint8_t byte : reader.take((head & 7) + 1)) value = value << 8 | byte;
  }
  return location;
}

}  // namespace

JdkImage::JdkImage(const std::string& path) : bytes_(map_file(path)) {
  ByteReader reader(bytes_);
  const Header header = take_array<Header>(reader, 1)[0];
  if (header.magic != kMagic || header.version != kVersion || header.table_length == 0) {
    throw FormatError(path + " is not a JDK image");
  }
  redirects_ = take_array<int32_t>(reader, header.table_length);
  offsets_ = take_array<uint32_t>(reader, header.table_length);
  locations_ = reader.take(header.locations_size);
  strings_ = reader.take(header.strings_size);
  contents_ = reader.rest();
}

std::string_view JdkImage::string_at(size_t offset) const {
  const ByteView rest = reader_at(strings_, offset).rest();
  const auto* text = reinterpret_cast<const char*>(rest.data());
  return {text, strnlen(text, rest.size())};
}

std::optional<ByteView> JdkImage::find_class(std::string_view module, std::string_view class_name) const {
  const std::string path = '/' + std::string(module) + '/' + std::string(class_name) + ".class";
  const int32_t redirect = redirects_[hash(path, kHashMultiplier) % redirects_.size()];
  const size_t index = redirect < 0 ? ~redirect : hash(path, redirect) % offsets_.size();
  if (redirect == 0 || index >= offsets_.size()) return std::nullopt;

  // The table is a perfect hash of the names that it holds, so any other name lands on a stranger.
  const Location location = read_location(reader_at(locations_, offsets_[index]));
  const std::string found = std::string(string_at(location[kParent])) + '/' + std::string(string_at(location[kBase]));
  if (string_at(location[kModule]) != module || found != class_name || string_at(location[kExtension]) != "class") {
    return std::nullopt;
  }
  if (location[kCompressedSize] != 0) throw FormatError("the JDK image is compressed (jlink --compress)");
  return reader_at(contents_, location[kOffset]).take(location[kSize]);
}

}  // namespace landspout::classfile
