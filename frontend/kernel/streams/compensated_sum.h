#pragma once
#include "frontend/kernel/streams/traversal.h"

namespace landspout::frontend {

/// Pushes the sum of a stream of doubles, and adds the number of its elements to `count`. `also` sees each on the top.
///
/// Each step is the JDK's own, so a sequential stream gets its very bits. A parallel one is dealt out to many such
/// sums, whose results are summed in the same way by fewer, and at last by one. That repeats exactly on every device.
void sum_doubles(const Traversal& stream, Traversal::Variable count, const Walker::Action& also = [] {});

}  // namespace landspout::frontend
