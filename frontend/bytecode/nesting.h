#pragma once
#include "frontend/bytecode/method_plan.h"

namespace landspout::frontend {

/// Finds the loops of a plan whose edges and liveness are known, and gives each block its place.
/// Throws UnstructuredCode if the graph is irreducible.
void nest_blocks(const classfile::Code& code, MethodPlan& plan);

}  // namespace landspout::frontend
