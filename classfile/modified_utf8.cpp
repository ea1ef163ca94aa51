#include "classfile/modified_utf8.h"

#include <bit>

namespace landspout::classfile {
namespace {

/// The length of the multi-byte sequence that starts `bytes`, or 0 if there is none.
size_t sequence_length(ByteView bytes) {
  const size_t length = std::countl_one(bytes[0]);
  if (length < 2 || length > 4 || length > bytes.size()) return 0;
  for (size_t i = 1; i < length; ++i) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

bool is_modified_utf8(ByteView bytes) {
  uint8_t high_bits = 0;
  for (const uint8_t byte : bytes) high_bits |= byte | static_cast<uint8_t>(byte - 1);
  if (high_bits < 0x80) return true;
  for (size_t at = 0; at < bytes.size();) {
    const size_t length = bytes[at] > 0 && bytes[at] < 0x80 ? 1 : sequence_length(bytes.subspan(at));
    if (length == 0 || length == 4) return false;
    at += length;
  }
  return true;
}

std::u16string decode_modified_utf8(std::string_view text) {
  const ByteView bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  std::u16string result;
  result.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size();) {
    const size_t length = sequence_length(bytes.subspan(at));
    uint32_t code = bytes[at++];
    if (length != 0) code &= 0x7Fu >> length;
    for (size_t i = 1; i < length; ++i) code = code << 6 | (bytes[at++] & 0x3F);
    if (code > 0xFFFF) {
      result.push_back(static_cast<char16_t>(0xD7C0 + (code >> 10)));
      code = 0xDC00 | (code & 0x3FF);
    }
    result.push_back(static_cast<char16_t>(code));
  }
  return result;
}

std::string encode_modified_utf8(std::u16string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char16_t unit : text) {
    if (unit != 0 && unit < 0x80) {
      result.push_back(static_cast<char>(unit));
      continue;
    }
    if (unit < 0x800) {
      result.push_back(static_cast<char>(0xC0 | unit >> 6));
    } else {
      result.push_back(static_cast<char>(0xE0 | unit >> 12));
      result.push_back(static_cast<char>(0x80 | (unit >> 6 & 0x3F)));
    }
    result.push_back(static_cast<char>(0x80 | (unit & 0x3F)));
  }
  return result;
}

}  // namespace landspout::classfile
