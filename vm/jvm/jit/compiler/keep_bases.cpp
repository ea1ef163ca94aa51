#include "vm/jvm/jit/compiler/keep_bases.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace landspout::jvm::jit {
namespace {

/// The objects from outside the loop that it indexes.
llvm::SmallSetVector<llvm::Value*, 8> bases_in(const llvm::Loop& loop) {
  llvm::SmallSetVector<llvm::Value*, 8> bases;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (!address || address->hasAllConstantIndices()) continue;
      llvm::Value* base = llvm::getUnderlyingObject(address);
      if (llvm::isa<llvm::LoadInst, llvm::PHINode, llvm::SelectInst, llvm::IntToPtrInst, llvm::CallInst>(base) &&
          loop.isLoopInvariant(base)) {
        bases.insert(base);
      }
    }
  }
  return bases;
}

}  // namespace

void keep_bases_alive(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
    for (llvm::Value* base : bases_in(*loop)) builder.CreateIntrinsic(llvm::Intrinsic::fake_use, {base});
  }
}

}  // namespace landspout::jvm::jit
