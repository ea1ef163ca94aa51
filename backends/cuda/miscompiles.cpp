#include "backends/cuda/miscompiles.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "backends/nvidia.h"

namespace landspout::backends::cuda {
namespace {

using llvm::Value;

constexpr unsigned kMostValuesSearched = 32;

/// LLVM takes `x < y ? x : y` for a minimum, though that prefers -0 to +0 and the choice does not.
Value* choose_between_bits(llvm::Instruction& choice) {
  Value* left = nullptr;
  Value* right = nullptr;
  const llvm::SelectPatternFlavor flavor = llvm::matchSelectPattern(&choice, left, right).Flavor;
  if ((flavor != llvm::SPF_FMINNUM && flavor != llvm::SPF_FMAXNUM) || choice.hasNoSignedZeros()) return nullptr;
  llvm::IRBuilder<> builder(&choice);
  llvm::Type* type = choice.getType();
  llvm::Type* bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  const auto arm = [&](int operand) { return builder.CreateBitCast(choice.getOperand(operand), bits); };
  return builder.CreateBitCast(builder.CreateSelect(choice.getOperand(0), arm(1), arm(2)), type);
}

/// The assembler takes the result of `abs` for positive, which that of MIN_VALUE is not.
Value* multiply_by_sign(llvm::Instruction& instruction) {
  namespace patterns = llvm::PatternMatch;
  Value* x = nullptr;
  if (!instruction.getType()->isIntegerTy() ||
      !match(&instruction, patterns::m_Intrinsic<llvm::Intrinsic::abs>(patterns::m_Value(x), patterns::m_Zero())))
    return nullptr;
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* word = builder.getInt32Ty();
  Value* mask = builder.CreateSExtOrTrunc(builder.CreateAShr(x, x->getType()->getScalarSizeInBits() - 1), word);
  // In assembly, or LLVM makes an `abs` of the product again.
  auto* make_odd =
      llvm::InlineAsm::get(llvm::FunctionType::get(word, {word}, false), "or.b32 $0, $1, 1;", "=r,r", false);
  return builder.CreateMul(x, builder.CreateSExtOrTrunc(builder.CreateCall(make_odd, {mask}), x->getType()));
}

/// The assembler merges a 16-bit minimum or maximum with a test of its result, and gets the test wrong.
Value* compare_words(llvm::MinMaxIntrinsic& extreme) {
  llvm::Type* type = extreme.getType();
  if (!type->isIntegerTy() || type->getIntegerBitWidth() >= 32) return nullptr;
  llvm::IRBuilder<> builder(&extreme);
  const auto widened = [&](Value* x) { return builder.CreateIntCast(x, builder.getInt32Ty(), extreme.isSigned()); };
  return builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(extreme.getIntrinsicID(), widened(extreme.getLHS()), widened(extreme.getRHS())),
      type);
}

/// Whether the assembler cannot find the value to be a negation, even after it has unrolled loops.
bool is_plain(const Value* value, llvm::SmallPtrSetImpl<const Value*>& seen) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || !seen.insert(value).second) return true;
  if (seen.size() > kMostValuesSearched) return false;
  switch (instruction->getOpcode()) {
    case llvm::Instruction::Load:
      return !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(instruction->getOperand(0)));
    case llvm::Instruction::Add:
    case llvm::Instruction::PHI:
    case llvm::Instruction::ExtractElement:
      return llvm::all_of(instruction->operands(), [&](const Value* operand) { return is_plain(operand, seen); });
    case llvm::Instruction::Call:
    case llvm::Instruction::ZExt:
    case llvm::Instruction::And:
    case llvm::Instruction::LShr: return true;
    default: return false;
  }
}

/// See kFirstWithTripleExtremes.
void keep_apart(llvm::MinMaxIntrinsic& extreme) {
  const auto may_merge = [&](const llvm::User* user) {
    const auto* other = llvm::dyn_cast<llvm::MinMaxIntrinsic>(user);
    return other != nullptr ? other->getIntrinsicID() == extreme.getIntrinsicID()
                            : llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::TruncInst>(user);
  };
  llvm::SmallPtrSet<const Value*, kMostValuesSearched> seen;
  llvm::Type* word = extreme.getType();
  if (!word->isIntegerTy(32) || !extreme.isSigned() || llvm::none_of(extreme.users(), may_merge) ||
      (is_plain(extreme.getLHS(), seen) && is_plain(extreme.getRHS(), seen)))
    return;
  llvm::IRBuilder<> builder(extreme.getNextNode());
  auto* permute =
      llvm::InlineAsm::get(llvm::FunctionType::get(word, {word}, false), "prmt.b32 $0, $1, 0, 0x3210;", "=r,r", false);
  Value* kept = builder.CreateCall(permute, {&extreme});
  extreme.replaceUsesWithIf(kept, [&](const llvm::Use& use) { return use.getUser() != kept; });
}

Value* safe_form_of(llvm::Instruction& instruction) {
  if (auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) return compare_words(*extreme);
  return llvm::isa<llvm::SelectInst>(instruction) ? choose_between_bits(instruction) : multiply_by_sign(instruction);
}

}  // namespace

void avoid_miscompiles(llvm::Module& module, int architecture) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (Value* safe = safe_form_of(instruction)) {
        instruction.replaceAllUsesWith(safe);
        instruction.eraseFromParent();
      }
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
      if (extreme != nullptr && architecture >= kFirstWithTripleExtremes) keep_apart(*extreme);
    }
  }
}

}  // namespace landspout::backends::cuda
