// Sorts the calls of a method into groups that should cost about the same.
#pragma once

#include <compare>

#include "vm/jvm/heap/values.h"

namespace landspout::jvm {

/// Orders of magnitude, as bit widths. Calls that agree in all are taken to cost about the same.
struct CallSize {
  int elements = 0;   // Of the arrays that the arguments are or hold.
  int integers = 0;   // Of the largest whole argument, which may be a trip count.
  uint64_t kind = 0;  // Tells lambdas, and the pipelines of streams, apart.

  auto operator<=>(const CallSize&) const = default;
};

/// Of the arrays that an object is or holds, roughly.
uint64_t count_elements(Object* object);

/// Mixes an object's class into a CallSize::kind.
uint64_t with_class_of(const Object* object, uint64_t kind);

CallSize measure_call(std::span<const BasicType> types, const Slot* args);

/// The length of the longest array among the arguments, or 0.
int32_t longest_array(std::span<const BasicType> types, const Slot* args);

}  // namespace landspout::jvm
