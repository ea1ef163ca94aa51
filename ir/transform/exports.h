#pragma once
#include "ir/transform/rewrite.h"

namespace landspout::ir {

/// Brings values that the Grid computes to the code after it, through scratch. They are stored before `inside`.
void export_values(const Values& values, Grid grid, Node* inside);

}  // namespace landspout::ir
