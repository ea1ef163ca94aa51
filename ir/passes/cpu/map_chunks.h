#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// For a device without work-groups: splits each nest into chunks, each a group of one item.
///
/// The dimension of least stride becomes a Lanes loop, and a chunk is some whole rows of it or a part of one. Each
/// chunk of a reduction leaves its result in scratch, and serial code combines those in order.
bool map_chunks(Function& function, PassContext& context);

}  // namespace landspout::ir
