#pragma once
#include "ir/builder.h"

namespace landspout::ir {

/// A simpler way to compute a pure operation, built with `builder`, or null if there is none.
///
/// Every rule keeps Java's bits, but one: a math function between float conversions becomes its float form. The
/// canonical form has constants on the right, and an added constant outermost: `(i + 1) + j` is `(i + j) + 1`.
Value* peephole(Builder& builder, Op op, Type type, const Values& operands);

}  // namespace landspout::ir
