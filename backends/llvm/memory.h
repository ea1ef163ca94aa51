// Buffers in LLVM IR: their storage, and loads, stores and atomics at one index.
#pragma once
#include "backends/llvm/lowering.h"

namespace landspout::backends {

llvm::Type* cell_type(llvm::LLVMContext& context, ir::Element element);

/// From what a cell holds to the value that a load gives, and back. Both take vectors too.
llvm::Value* widen_cell(LlvmBuilder& builder, llvm::Value* cell, ir::Element element);
llvm::Value* narrow_to_cell(LlvmBuilder& builder, llvm::Value* value, ir::Element element);

/// The address of a cell, for an i32 index that is not negative.
llvm::Value* cell_address(LlvmBuilder& builder, llvm::Type* cell, llvm::Value* base, llvm::Value* index);

/// The size of a Local or Private buffer, which must be a constant.
uint64_t cell_count(const ir::Node& alloc);
llvm::Value* emit_alloc(Lowering& lowering, const ir::Node& alloc);

/// The results of a Load, Store, Atomic or CompareAndSwap with the given scalar operands.
LlvmValues emit_access(Lowering& lowering, const ir::Node& access, LlvmOperands operands);

}  // namespace landspout::backends
