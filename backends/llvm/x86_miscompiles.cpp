#include "backends/llvm/x86_miscompiles.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace landspout::backends {
namespace {

/// LLVM 22 makes a 16-bit high product of `(short) ((long) a * b >> 20)` for shorts, and then shifts zeros into it.
/// It gets a 32-bit product right.
void narrow_product_of_shorts(llvm::Instruction& product) {
  llvm::Type* type = product.getType();
  const auto is_short = [&](const llvm::Value* factor) {
    return llvm::ComputeMaxSignificantBits(factor, product.getDataLayout()) <= 16;
  };
  if (product.getOpcode() != llvm::Instruction::Mul || !type->isVectorTy() || type->getScalarSizeInBits() != 64 ||
      !llvm::all_of(product.operands(), is_short))
    return;
  llvm::IRBuilder<> builder(&product);
  const auto narrowed = [&](int i) { return builder.CreateTrunc(product.getOperand(i), type->getWithNewBitWidth(32)); };
  product.replaceAllUsesWith(builder.CreateSExt(builder.CreateMul(narrowed(0), narrowed(1)), type));
  product.eraseFromParent();
}

}  // namespace

void avoid_x86_miscompiles(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      narrow_product_of_shorts(instruction);
  }
}

}  // namespace landspout::backends
