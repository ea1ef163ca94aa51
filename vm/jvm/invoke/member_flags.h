// The bits of MemberName.flags above the modifiers. Stack frames of a StackWalker use them too.
#pragma once

#include "vm/jvm/classes/method.h"

namespace landspout::jvm {

constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kIsCallerSensitive = 0x100000;
constexpr int32_t kIsTrustedFinal = 0x200000;
constexpr int32_t kIsHiddenMember = 0x400000;
constexpr int kReferenceKindShift = 24;

inline int32_t member_flags(const Method& method) {
  return method.access | (method.is_constructor() ? kIsConstructor : kIsMethod) |
         (method.is_caller_sensitive ? kIsCallerSensitive : 0);
}

}  // namespace landspout::jvm
