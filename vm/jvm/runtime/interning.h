// The one String object for each text that has been interned.
#pragma once

#include <string_view>

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

/// For constants and names. The string is never collected, so unscanned memory may point to it.
Object* intern(std::string_view text);

/// String.intern(). The string goes when nothing else refers to it.
Object* intern_weakly(Object* string);

}  // namespace landspout::jvm
