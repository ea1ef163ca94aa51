// Java's arithmetic in LLVM IR, bit for bit. The operands may be scalars, or vectors of one length.
#pragma once
#include "backends/llvm/target.h"

namespace landspout::backends {

/// A Ref is a pointer. Buffers and states have no type here.
llvm::Type* scalar_type(llvm::LLVMContext& context, ir::Type type);

/// An operation that ir::fold() defines.
struct Operation {
  ir::Op op;
  ir::Type result;
  bool no_wrap = false;
  bool relaxed = false;

  static Operation of(const ir::Node& node) {
    return {node.op, node.result()->type, node.attributes.no_wrap, node.attributes.relaxed};
  }
};

llvm::Value* emit_operation(LlvmBuilder& builder, Target& target, const Operation& operation, LlvmOperands operands);

}  // namespace landspout::backends
