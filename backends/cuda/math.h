// Mathematical functions for PTX, which has no library of its own. They come from libclc, built into Landspout.
#pragma once
#include "backends/llvm/codegen.h"
#include "backends/llvm/target.h"

namespace landspout::backends::cuda {

/// As Target::math. Relaxed float functions use the GPU's approximations.
llvm::Value* emit_math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, bool relaxed);

/// Adds the functions that the module calls.
void link_math(Compilation& compilation);

}  // namespace landspout::backends::cuda
