#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Keeps the host from waiting in each round of a loop around Grids, as in a solver that stops when it has converged.
///
/// Carried values that come from the device stay there, in scratch. An exit only records that it was taken; from then
/// on the loop's Grids and stores do nothing, and the host, which looks every few rounds, takes the exit late.
/// Runs when all parallel loops are Grids, before place_serial_code() gives the recording to a work-item.
bool run_ahead(Function& function, PassContext& context);

}  // namespace landspout::ir
