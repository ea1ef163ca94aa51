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
using Seen = llvm::SmallPtrSet<const Value*, kMostValuesSearched>;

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
bool is_never_negation(const Value* value, Seen& seen) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || !seen.insert(value).second) return true;
  if (seen.size() > kMostValuesSearched) return false;
  switch (instruction->getOpcode()) {
    case llvm::Instruction::Load:
      return !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(instruction->getOperand(0)));
    case llvm::Instruction::Add:
    case llvm::Instruction::PHI:
    case llvm::Instruction::ExtractElement:
      return llvm::all_of(instruction->operands(),
                          [&](const Value* operand) { return is_never_negation(operand, seen); });
    case llvm::Instruction::Call:
    case llvm::Instruction::ZExt:
    case llvm::Instruction::And:
    case llvm::Instruction::LShr: return true;
    default: return false;
  }
}

/// The same 32 bits, of which the assembler then knows nothing.
Value* hidden(llvm::IRBuilder<>& builder, Value* word) {
  llvm::Type* type = word->getType();
  auto* permute =
      llvm::InlineAsm::get(llvm::FunctionType::get(type, {type}, false), "prmt.b32 $0, $1, 0, 0x3210;", "=r,r", false);
  return builder.CreateCall(permute, {word});
}

void hide_result(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(instruction.getNextNode());
  Value* result = hidden(builder, &instruction);
  instruction.replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != result; });
}

bool may_lose_sign(const llvm::MinMaxIntrinsic& extreme) {
  const auto may_merge = [&](const llvm::User* user) {
    const auto* other = llvm::dyn_cast<llvm::MinMaxIntrinsic>(user);
    return other != nullptr ? other->getIntrinsicID() == extreme.getIntrinsicID()
                            : llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::TruncInst>(user);
  };
  Seen seen;
  return extreme.getType()->isIntegerTy(32) && extreme.isSigned() && llvm::any_of(extreme.users(), may_merge) &&
         !(is_never_negation(extreme.getLHS(), seen) && is_never_negation(extreme.getRHS(), seen));
}

/// Whether the float, or a choice that it takes part in, may be compared with a constant that is not positive.
bool may_have_sign_tested(const Value* value, Seen& seen) {
  if (!seen.insert(value).second) return false;
  return seen.size() > kMostValuesSearched || llvm::any_of(value->users(), [&](const llvm::User* user) {
           if (llvm::isa<llvm::FCmpInst>(user)) {
             const auto* limit = llvm::dyn_cast<llvm::ConstantFP>(user->getOperand(1));
             return limit != nullptr && (limit->isNegative() || limit->isZero());
           }
           return user->getType() == value->getType() &&
                  llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::BitCastInst>(user) &&
                  may_have_sign_tested(user, seen);
         });
}

bool may_lose_nan(const llvm::IntrinsicInst& call) {
  Seen seen;
  return call.getIntrinsicID() == llvm::Intrinsic::fabs && call.getType()->isFloatTy() &&
         may_have_sign_tested(&call, seen);
}

/// Code generation makes high products of shifts and of divisions by constants, so any of these may be one.
void hide_low_word_of_minuend(llvm::Instruction& difference) {
  const auto* left = llvm::dyn_cast<llvm::Instruction>(difference.getOperand(0));
  if (left == nullptr || !difference.getType()->isIntegerTy(64) ||
      !(left->isCast() || left->isShift() || left->isIntDivRem() || left->isBitwiseLogicOp()))
    return;
  llvm::IRBuilder<> builder(&difference);
  Value* low = hidden(builder, builder.CreateTrunc(difference.getOperand(0), builder.getInt32Ty()));
  Value* high = builder.CreateAnd(difference.getOperand(0), ~uint64_t{UINT32_MAX});
  difference.setOperand(0, builder.CreateOr(high, builder.CreateZExt(low, difference.getType())));
}

void hide_from_assembler(llvm::Instruction& instruction, int architecture) {
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
    if (architecture >= kFirstWithTripleExtremes && may_lose_sign(*extreme)) hide_result(instruction);
  } else if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    if (may_lose_nan(*call)) hide_result(instruction);
  } else if (instruction.getOpcode() == llvm::Instruction::Sub) {
    hide_low_word_of_minuend(instruction);
  }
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
    for (llvm::Instruction& instruction : llvm::instructions(function)) hide_from_assembler(instruction, architecture);
  }
}

void keep_negative_zeros(std::string& ptx) {
  constexpr std::string_view kChoice = "selp.f32";
  for (size_t at = ptx.find(kChoice); at != std::string::npos; at = ptx.find(kChoice, at + 1)) {
    const std::string_view operands = std::string_view(ptx).substr(at, ptx.find(';', at) - at);
    if (operands.find("0f80000000") != std::string::npos) ptx.replace(at, kChoice.size(), "selp.b32");
  }
}

}  // namespace landspout::backends::cuda
