#include "backends/llvm/x86_miscompiles.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace landspout::backends {
namespace {

/// Instruction selection moves a truncation up through arithmetic.
constexpr int kSearchDepth = 4;

bool may_become_short(const llvm::Value* value, int depth) {
  return llvm::any_of(value->users(), [&](const llvm::User* user) {
    if (llvm::isa<llvm::TruncInst>(user) && user->getType()->getScalarSizeInBits() <= 16) return true;
    return depth > 0 && llvm::isa<llvm::CastInst, llvm::BinaryOperator, llvm::SelectInst, llvm::FreezeInst>(user) &&
           may_become_short(user, depth - 1);
  });
}

/// If the factors fit in 16 bits, LLVM 22 makes a 16-bit high product of `(short) (a * b >> 20)` for longs, and then
/// shifts zeros into it. It needs to see the distance for that.
void hide_distance(llvm::Instruction& shift) {
  namespace patterns = llvm::PatternMatch;
  const llvm::APInt* distance = nullptr;
  const auto* type = llvm::dyn_cast<llvm::VectorType>(shift.getType());
  if (type == nullptr || type->getScalarSizeInBits() != 64 ||
      !match(&shift,
             patterns::m_Shr(patterns::m_Mul(patterns::m_Value(), patterns::m_Value()), patterns::m_APInt(distance))) ||
      distance->ule(16) || !may_become_short(&shift, kSearchDepth))
    return;
  llvm::IRBuilder<> builder(&shift);
  llvm::Type* word = builder.getInt64Ty();
  auto* hide = llvm::InlineAsm::get(llvm::FunctionType::get(word, {word}, false), "", "=r,0", false);
  llvm::Value* hidden = builder.CreateCall(hide, {builder.getInt(*distance)});
  shift.setOperand(1, builder.CreateVectorSplat(type->getElementCount(), hidden));
}

}  // namespace

void avoid_x86_miscompiles(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) hide_distance(instruction);
  }
}

}  // namespace landspout::backends
