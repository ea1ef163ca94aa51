#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// In a Grid that the user shaped, lets one work-item do the work of several along y, if they load the same values in
/// an inner loop and take the same way to every barrier. Those loads are then made once.
bool merge_items(Function& function, PassContext& context);

/// If there are very many groups, whose work-items load a few values and then meet at barriers, one group does the work
/// of up to four along x, each with its own local arrays. More loads are then in flight, and the barriers are shared.
bool merge_groups(Function& function, PassContext& context);

}  // namespace landspout::ir
