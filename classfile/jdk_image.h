// Reads classes from a JDK's `lib/modules` file, which it maps for the life of the process.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "classfile/byte_reader.h"

namespace landspout::classfile {

class JdkImage {
 public:
  /// Throws FormatError if the file cannot be read or is no image.
  explicit JdkImage(const std::string& path);

  /// Throws FormatError if the class is stored compressed.
  std::optional<ByteView> find_class(std::string_view module, std::string_view class_name) const;

  ByteView bytes() const { return bytes_; }

 private:
  std::string_view string_at(size_t offset) const;

  ByteView bytes_;
  std::span<const int32_t> redirects_;
  std::span<const uint32_t> offsets_;
  ByteView locations_;
  ByteView strings_;
  ByteView contents_;
};

}  // namespace landspout::classfile
