// Java methods that one instruction or one call of the C library does much faster than their bytecode.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "classfile/opcodes.h"
#include "vm/jvm/interpreter/interpreter.h"
#include "vm/jvm/natives/builtins.h"

namespace landspout::jvm {
namespace {

/// C's pow() makes 1 of these two cases, and Java's NaN.
double power(double base, double exponent) noexcept {
  return std::isnan(exponent) || (std::abs(base) == 1 && std::isinf(exponent)) ? NAN : std::pow(base, exponent);
}

Slot same_bits(Thread&, Slot* args, Method&) { return args[0]; }

/// The index of the first element that differs, or the complement of the number left to compare.
int32_t find_mismatch(Object* a, int64_t a_offset, Object* b, int64_t b_offset, int32_t length,
                      int32_t log2_size) noexcept {
  const char* first = &field_at<char>(a, a_offset);
  const char* other = &field_at<char>(b, b_offset);
  const size_t bytes = static_cast<size_t>(length) << log2_size;
  constexpr size_t kBlock = 256;
  size_t at = 0;
  while (at + kBlock <= bytes && std::memcmp(first + at, other + at, kBlock) == 0) at += kBlock;
  for (; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
    uint64_t words[2];
    std::memcpy(&words[0], first + at, sizeof(uint64_t));
    std::memcpy(&words[1], other + at, sizeof(uint64_t));
    if (words[0] != words[1])
      return static_cast<int32_t>((at + std::countr_zero(words[0] ^ words[1]) / 8) >> log2_size);
  }
  return ~static_cast<int32_t>((bytes - at) >> log2_size);
}

/// Copies elements for as long as they are below the limit, and gives their number. The parameters are those of
/// System.arraycopy(), where a byte[] may hold chars. Bad ranges are left to the method's own code.
template <typename From, typename To, unsigned kLimit>
Slot copy_characters(Thread& thread, Slot* args, Method& method) {
  const size_t count = from_slot<uint32_t>(args[4]);
  const auto start_of = [&]<typename T>(T, size_t argument) -> T* {
    auto* array = from_slot<Object*>(args[argument]);
    const size_t start = from_slot<uint32_t>(args[argument + 1]);
    const bool fits = array && (start + count) * sizeof(T) <= size_t{array->klass->element_size} * array->length;
    return fits ? elements<T>(array).data() + start : nullptr;
  };
  const From* source = start_of(From(), 0);
  To* target = start_of(To(), 2);
  if (!source || !target || args[0] == args[2]) return interpret(thread, args, method);
  constexpr size_t kBlock = 16;
  size_t done = 0;
  for (std::array<From, kBlock> block; done + kBlock <= count; done += kBlock) {
    std::copy_n(source + done, kBlock, block.begin());
    if (std::reduce(block.begin(), block.end(), From{0}, std::bit_or<From>()) >= kLimit) break;
    std::ranges::copy(block, target + done);
  }
  for (; done < count && source[done] < kLimit; ++done) target[done] = source[done];
  return done;
}

bool equal_bytes(Object* a, Object* b) noexcept {
  return a->length == b->length && std::memcmp(elements<char>(a).data(), elements<char>(b).data(), a->length) == 0;
}

std::string_view prefix_of(Object* bytes, int32_t length) {
  return {elements<char>(bytes).data(), static_cast<size_t>(length)};
}

// For these two, npos narrows to Java's -1.
int32_t find_byte(Object* text, int32_t byte, int32_t from, int32_t end) noexcept {
  return from < end ? static_cast<int32_t>(prefix_of(text, end).find(static_cast<char>(byte), from)) : -1;
}

int32_t find_bytes(Object* text, int32_t end, Object* part, int32_t part_length, int32_t from) noexcept {
  return from < end ? static_cast<int32_t>(prefix_of(text, end).find(prefix_of(part, part_length), from)) : -1;
}

int32_t count_ascii_prefix(Object* text, int32_t from, int32_t length) noexcept {
  constexpr size_t kBlock = 64;
  std::span<const int8_t> rest = elements<int8_t>(text).subspan(from, length);
  while (rest.size() >= kBlock &&
         std::reduce(rest.begin(), rest.begin() + kBlock, int8_t{0}, std::bit_or<int8_t>()) >= 0) {
    rest = rest.subspan(kBlock);
  }
  return length - static_cast<int32_t>(rest.end() - std::ranges::find_if(rest, [](int8_t byte) { return byte < 0; }));
}

/// Takes several elements to a step, so that only one multiplication has to wait for the last.
template <typename T>
int32_t hash_elements(Object* array, int32_t from, int32_t length, int32_t hash) {
  constexpr int32_t kBase = 31;
  const T* next = elements<T>(array).data() + from;
  for (; length >= 4; length -= 4, next += 4) {
    const int32_t part = next[0] * (kBase * kBase * kBase) + next[1] * (kBase * kBase) + next[2] * kBase + next[3];
    hash = hash * (kBase * kBase * kBase * kBase) + part;
  }
  for (; length > 0; --length) hash = hash * kBase + *next++;
  return hash;
}

/// The type is as for `newarray`, but that booleans stand for unsigned bytes.
int32_t hash_array(Object* array, int32_t from, int32_t length, int32_t hash, int32_t type_code) noexcept {
  switch (classfile::newarray_type(type_code)) {
    case BasicType::Boolean: return hash_elements<uint8_t>(array, from, length, hash);
    case BasicType::Byte: return hash_elements<int8_t>(array, from, length, hash);
    case BasicType::Char: return hash_elements<uint16_t>(array, from, length, hash);
    case BasicType::Short: return hash_elements<int16_t>(array, from, length, hash);
    default: return hash_elements<int32_t>(array, from, length, hash);
  }
}

void add_math() {
  Builtins("java/lang/Math")
      .add("sqrt(", [](double x) noexcept { return std::sqrt(x); })
      .add("floor(", [](double x) noexcept { return std::floor(x); })
      .add("ceil(", [](double x) noexcept { return std::ceil(x); })
      .add("rint(", [](double x) noexcept { return std::rint(x); })
      .add("sin(", [](double x) noexcept { return std::sin(x); })
      .add("cos(", [](double x) noexcept { return std::cos(x); })
      .add("tan(", [](double x) noexcept { return std::tan(x); })
      .add("exp(", [](double x) noexcept { return std::exp(x); })
      .add("log(", [](double x) noexcept { return std::log(x); })
      .add("pow(", power)
      .add("fma(D", [](double a, double b, double c) noexcept { return std::fma(a, b, c); })
      .add("fma(F", [](float a, float b, float c) noexcept { return std::fma(a, b, c); });
  Builtins("java/lang/StrictMath").add("sqrt(", [](double x) noexcept { return std::sqrt(x); });
}

}  // namespace

void add_intrinsics() {
  add_math();
  Builtins("java/lang/Float").add_entry("floatToRawIntBits", same_bits).add_entry("intBitsToFloat", same_bits);
  Builtins("java/lang/Double").add_entry("doubleToRawLongBits", same_bits).add_entry("longBitsToDouble", same_bits);
  Builtins("jdk/internal/util/ArraysSupport")
      .add("vectorizedMismatch(", find_mismatch)
      .add("vectorizedHashCode(", hash_array);
  Builtins("jdk/internal/foreign/SegmentFactories")
      .add("initNativeMemory(",
           [](int64_t address, int64_t bytes) noexcept { std::memset(&field_at<char>(nullptr, address), 0, bytes); });
  Builtins("java/lang/StringLatin1")
      .add_entry("inflate([BI[CII", copy_characters<uint8_t, uint16_t, 256>)
      .add_entry("inflate([BI[BII", copy_characters<uint8_t, uint16_t, 256>)
      .add("equals(", equal_bytes)
      .add("indexOfChar(", find_byte)
      .add("indexOf([BI[BII", find_bytes);
  Builtins("java/lang/StringUTF16")
      .add_entry("compress([CI[BII", copy_characters<uint16_t, uint8_t, 256>)
      .add_entry("compress([BI[BII", copy_characters<uint16_t, uint8_t, 256>);
  Builtins("java/lang/StringCoding")
      .add("countPositives(", count_ascii_prefix)
      .add_entry("implEncodeISOArray(", copy_characters<uint16_t, uint8_t, 256>)
      .add_entry("implEncodeAsciiArray(", copy_characters<uint16_t, uint8_t, 128>);
}

}  // namespace landspout::jvm
