// A string literal has no fields of its own in a kernel. It gets them when the JDK's code reads one, so that all of
// String's methods that only read work on it.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// Nothing unless the virtual string is constant text.
std::optional<Slot> read_literal(Context& context, const Slot& string, const Field& field);

}  // namespace landspout::frontend
