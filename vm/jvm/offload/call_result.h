// What a call on a device can hand back, and how that becomes the method's result.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// The length of the long[] that OffloadedCall.keep() fills.
constexpr int32_t kResultWords = 5;

/// Nothing, a number, an Optional or an array of numbers, or statistics. The JDK's methods that return an Object or an
/// Optional count, since the frontend will see whether that holds a number.
bool device_can_return(const Method& method);
/// In an array. The caller then has to say how long it may be.
bool returns_numbers(const Method& method);

/// `room` is what such a caller has provided, or else null.
Slot result_from(const Method& method, std::span<const int64_t> words, Object* room);

}  // namespace landspout::jvm
