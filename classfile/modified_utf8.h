// The text encoding of class files and JNI (JVMS 4.4.7).
#pragma once

#include <string>
#include <string_view>

#include "classfile/byte_reader.h"

namespace landspout::classfile {

bool is_modified_utf8(ByteView bytes);

/// Also takes standard four-byte sequences, which native code passes. A stray byte stands for its Latin-1 character.
std::u16string decode_modified_utf8(std::string_view text);

std::string encode_modified_utf8(std::u16string_view text);

}  // namespace landspout::classfile
