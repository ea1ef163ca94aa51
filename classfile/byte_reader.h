// Big-endian reading that cannot leave its buffer.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>

namespace landspout::classfile {

using ByteView = std::span<const uint8_t>;

/// The input is not a well-formed class file.
struct FormatError : std::runtime_error {
  using runtime_error::runtime_error;
};

class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_(bytes) {}

  ByteView take(size_t count) {
    if (count > rest_.size()) throw FormatError("Truncated class file");
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint8_t u1() { return take(1)[0]; }
  uint16_t u2() {
    const ByteView bytes = take(2);
    return static_cast<uint16_t>(bytes[0] << 8 | bytes[1]);
  }
  uint32_t u4() {
    const uint32_t high = u2();
    return high << 16 | u2();
  }
  ByteView rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

 private:
  ByteView rest_;
};

}  // namespace landspout::classfile
