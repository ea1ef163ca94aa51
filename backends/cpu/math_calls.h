#pragma once
#include "backends/llvm/target.h"

namespace landspout::backends::cpu {

/// Target::math for the CPU: the C library's functions for scalars, and SLEEF's for vectors.
llvm::Value* emit_math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, int vector_bytes);

}  // namespace landspout::backends::cpu
