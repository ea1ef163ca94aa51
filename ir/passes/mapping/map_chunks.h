#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: splits each nest into chunks, each a group of one item whose innermost loop is
/// of kind Lanes. Each chunk of a reduction leaves its result in scratch, and serial code combines those in order.
bool map_chunks(Function& function, PassContext& context);

}  // namespace landspout::ir
