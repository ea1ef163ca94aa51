// Java strings from and to C++ text, which is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

Object* new_string(std::string_view text);
Object* new_string(std::u16string_view text);

int32_t string_length(Object* string);

/// The range must lie inside the string.
std::u16string string_region(Object* string, int32_t start, int32_t count);

/// These raise NullPointerException for null.
std::u16string to_utf16(Object* string);
std::string to_utf8(Object* string);

/// `a.B` as `a/B`.
std::string to_internal_name(Object* string);

/// The Latin-1 or UTF-16 that the string holds.
std::string_view string_bytes(Object* string);

}  // namespace landspout::jvm
