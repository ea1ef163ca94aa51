#include "backends/llvm/arithmetic.h"

#include <llvm/IR/Intrinsics.h>

#include <cmath>

#include "ir/error.h"

namespace landspout::backends {
namespace {
using ir::Op;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

[[noreturn]] void unknown(Op op) { throw ir::InternalError("no arithmetic for " + std::string(ir::name_of(op))); }

Value* integer_like(const Value* model, int64_t value) { return llvm::ConstantInt::getSigned(model->getType(), value); }
Value* float_like(const Value* model, double value) { return llvm::ConstantFP::get(model->getType(), value); }
unsigned width_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }

Value* bits_of(LlvmBuilder& builder, Value* value) {
  return builder.CreateBitCast(value, value->getType()->getWithNewType(builder.getIntNTy(width_of(value))));
}

/// No vector unit divides integers, but the quotient of two ints is exact after truncating that of their doubles.
Value* divide(LlvmBuilder& builder, bool is_signed, bool wants_remainder, Value* a, Value* b) {
  using Instruction = llvm::Instruction;
  if (!a->getType()->isVectorTy() || width_of(a) != 32 || llvm::isa<llvm::Constant>(b)) {
    if (wants_remainder) return builder.CreateBinOp(is_signed ? Instruction::SRem : Instruction::URem, a, b);
    return builder.CreateBinOp(is_signed ? Instruction::SDiv : Instruction::UDiv, a, b);
  }
  const auto to_double = [&](Value* value) {
    return builder.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value,
                              a->getType()->getWithNewType(builder.getDoubleTy()));
  };
  Value* quotient = builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                       builder.CreateFDiv(to_double(a), to_double(b)), a->getType());
  return wants_remainder ? builder.CreateSub(a, builder.CreateMul(quotient, b)) : quotient;
}

/// LLVM's division is undefined for a zero divisor and for MIN / -1, so both divide by one instead.
Value* divide_signed(LlvmBuilder& builder, Op op, Value* a, Value* b) {
  if (!llvm::isa<llvm::Constant>(b)) b = builder.CreateFreeze(b);
  Value* one = integer_like(b, 1);
  Value* divisor = builder.CreateSelect(builder.CreateICmpULE(builder.CreateAdd(b, one), one), one, b);
  Value* result = divide(builder, true, op == Op::Rem, a, divisor);
  if (op == Op::Rem) return result;
  return builder.CreateSelect(builder.CreateICmpEQ(b, integer_like(b, -1)), builder.CreateNeg(a), result);
}

Value* nonzero(LlvmBuilder& builder, Value* divisor) {
  if (!llvm::isa<llvm::Constant>(divisor)) divisor = builder.CreateFreeze(divisor);
  return builder.CreateSelect(builder.CreateIsNull(divisor), integer_like(divisor, 1), divisor);
}

Value* multiply_high(LlvmBuilder& builder, Value* a, Value* b) {
  llvm::Type* wide = a->getType()->getWithNewBitWidth(2 * width_of(a));
  Value* product = builder.CreateMul(builder.CreateZExt(a, wide), builder.CreateZExt(b, wide));
  return builder.CreateTrunc(builder.CreateLShr(product, width_of(a)), a->getType());
}

Value* emit_integer(LlvmBuilder& builder, const Operation& operation, Value* a, Value* b) {
  const bool no_wrap = operation.no_wrap;
  const auto distance = [&] { return builder.CreateAnd(b, width_of(b) - 1); };
  switch (operation.op) {
    case Op::Add: return builder.CreateAdd(a, b, "", false, no_wrap);
    case Op::Sub: return builder.CreateSub(a, b, "", false, no_wrap);
    case Op::Mul: return builder.CreateMul(a, b, "", false, no_wrap);
    case Op::Min: return builder.CreateBinaryIntrinsic(intrinsic::smin, a, b);
    case Op::Max: return builder.CreateBinaryIntrinsic(intrinsic::smax, a, b);
    case Op::Div:
    case Op::Rem: return divide_signed(builder, operation.op, a, b);
    case Op::UDiv:
    case Op::URem: return divide(builder, false, operation.op == Op::URem, a, nonzero(builder, b));
    case Op::UMulHigh: return multiply_high(builder, a, b);
    case Op::And: return builder.CreateAnd(a, b);
    case Op::Or: return builder.CreateOr(a, b);
    case Op::Xor: return builder.CreateXor(a, b);
    case Op::Shl: return builder.CreateShl(a, distance(), "", false, no_wrap);
    case Op::Shr: return builder.CreateAShr(a, distance());
    case Op::UShr: return builder.CreateLShr(a, distance());
    case Op::Neg: return builder.CreateNeg(a);
    case Op::Abs: return builder.CreateBinaryIntrinsic(intrinsic::abs, a, builder.getFalse());
    case Op::PopCount: return builder.CreateUnaryIntrinsic(intrinsic::ctpop, a);
    case Op::LeadingZeros: return builder.CreateBinaryIntrinsic(intrinsic::ctlz, a, builder.getFalse());
    case Op::TrailingZeros: return builder.CreateBinaryIntrinsic(intrinsic::cttz, a, builder.getFalse());
    case Op::Eq: return builder.CreateICmpEQ(a, b);
    case Op::Ne: return builder.CreateICmpNE(a, b);
    case Op::Lt: return builder.CreateICmpSLT(a, b);
    case Op::Le: return builder.CreateICmpSLE(a, b);
    case Op::ULt: return builder.CreateICmpULT(a, b);
    default: unknown(operation.op);
  }
}

Value* float_min_max(LlvmBuilder& builder, const Target& target, bool is_min, Value* a, Value* b) {
  if (target.has_exact_min_max(*a->getType())) {
    return builder.CreateBinaryIntrinsic(is_min ? intrinsic::minimum : intrinsic::maximum, a, b);
  }
  // Equal values differ at most in the sign of a zero.
  Value* merged = builder.CreateBinOp(is_min ? llvm::Instruction::Or : llvm::Instruction::And, bits_of(builder, a),
                                      bits_of(builder, b));
  Value* a_wins =
      builder.CreateOr(is_min ? builder.CreateFCmpOLT(a, b) : builder.CreateFCmpOGT(a, b), builder.CreateFCmpUNO(a, a));
  return builder.CreateSelect(builder.CreateFCmpOEQ(a, b), builder.CreateBitCast(merged, a->getType()),
                              builder.CreateSelect(a_wins, a, b));
}

/// C gives 1 for pow(1, NaN) and pow(±1, ±infinity); Java gives NaN.
Value* with_java_power_cases(LlvmBuilder& builder, Value* power, Value* base, Value* exponent) {
  Value* is_unit = builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(intrinsic::fabs, base), float_like(base, 1));
  Value* is_not_finite =
      builder.CreateFCmpUEQ(builder.CreateUnaryIntrinsic(intrinsic::fabs, exponent), float_like(base, INFINITY));
  return builder.CreateSelect(builder.CreateAnd(is_unit, is_not_finite), float_like(base, NAN), power);
}

Value* emit_float(LlvmBuilder& builder, Target& target, const Operation& operation, LlvmOperands operands) {
  Value* a = operands.front();
  Value* b = operands.back();
  if (ir::is_math(operation.op) || operation.op == Op::Rem) {
    Value* result = target.math(builder, operation.op, operands, operation.relaxed);
    return operation.op == Op::Pow ? with_java_power_cases(builder, result, a, b) : result;
  }
  switch (operation.op) {
    case Op::Add: return builder.CreateFAdd(a, b);
    case Op::Sub: return builder.CreateFSub(a, b);
    case Op::Mul: return builder.CreateFMul(a, b);
    case Op::Div: return builder.CreateFDiv(a, b);
    case Op::Min:
    case Op::Max: return float_min_max(builder, target, operation.op == Op::Min, a, b);
    case Op::CopySign: return builder.CreateBinaryIntrinsic(intrinsic::copysign, a, b);
    case Op::Neg: return builder.CreateFNeg(a);
    case Op::Abs: return builder.CreateUnaryIntrinsic(intrinsic::fabs, a);
    case Op::Sqrt: return builder.CreateUnaryIntrinsic(intrinsic::sqrt, a);
    case Op::Floor: return builder.CreateUnaryIntrinsic(intrinsic::floor, a);
    case Op::Ceil: return builder.CreateUnaryIntrinsic(intrinsic::ceil, a);
    case Op::Rint: return builder.CreateUnaryIntrinsic(intrinsic::rint, a);
    case Op::Fma: return builder.CreateIntrinsic(intrinsic::fma, {a->getType()}, operands);
    case Op::Eq: return builder.CreateFCmpOEQ(a, b);
    case Op::Ne: return builder.CreateFCmpUNE(a, b);
    case Op::Lt: return builder.CreateFCmpOLT(a, b);
    case Op::Le: return builder.CreateFCmpOLE(a, b);
    default: unknown(operation.op);
  }
}

Value* saturate(LlvmBuilder& builder, Value* value, llvm::Type* to, ir::Type type) {
  if (!to->isVectorTy()) return builder.CreateIntrinsic(intrinsic::fptosi_sat, {to, value->getType()}, {value});
  // LLVM would take the vector form apart, lane by lane.
  const auto least = static_cast<double>(ir::min_of(type));
  Value* result = builder.CreateFPToSI(value, to);
  result = builder.CreateSelect(builder.CreateFCmpOGT(value, float_like(value, least)), result,
                                integer_like(result, ir::min_of(type)));
  result = builder.CreateSelect(builder.CreateFCmpOGE(value, float_like(value, -least)),
                                integer_like(result, ir::max_of(type)), result);
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value), integer_like(result, 0), result);
}

Value* convert(LlvmBuilder& builder, Value* value, llvm::Type* to, ir::Type type) {
  if (value->getType()->isFPOrFPVectorTy()) {
    return ir::is_float(type) ? builder.CreateFPCast(value, to) : saturate(builder, value, to, type);
  }
  if (width_of(value) == 1) value = builder.CreateZExt(value, value->getType()->getWithNewBitWidth(32));
  return ir::is_float(type) ? builder.CreateSIToFP(value, to) : builder.CreateSExtOrTrunc(value, to);
}

llvm::FastMathFlags relaxed_flags() {
  llvm::FastMathFlags flags;
  flags.setAllowContract();
  flags.setAllowReassoc();
  flags.setAllowReciprocal();
  flags.setApproxFunc();
  flags.setNoSignedZeros();
  return flags;
}

}  // namespace

llvm::Type* scalar_type(llvm::LLVMContext& context, ir::Type type) {
  switch (type) {
    case ir::Type::F32: return llvm::Type::getFloatTy(context);
    case ir::Type::F64: return llvm::Type::getDoubleTy(context);
    case ir::Type::Ref: return llvm::PointerType::get(context, 0);
    case ir::Type::Buffer:
    case ir::Type::State: throw ir::InternalError("buffers and states are not scalars");
    default: return llvm::Type::getIntNTy(context, ir::bit_width(type));
  }
}

Value* emit_operation(LlvmBuilder& builder, Target& target, const Operation& operation, LlvmOperands operands) {
  const LlvmBuilder::FastMathFlagGuard restore_flags(builder);
  if (operation.relaxed && !operands.front()->getType()->isIntOrIntVectorTy())
    builder.setFastMathFlags(relaxed_flags());
  Value* a = operands.front();
  const auto shaped = [a](llvm::Type* scalar) { return a->getType()->getWithNewType(scalar); };
  llvm::Type* result = shaped(scalar_type(builder.getContext(), operation.result));
  switch (operation.op) {
    case Op::Select: return builder.CreateSelect(a, operands[1], operands[2]);
    case Op::Convert: return convert(builder, a, result, operation.result);
    case Op::Bitcast: return builder.CreateBitOrPointerCast(a, result);
    case Op::HalfToFloat: {
      Value* bits = builder.CreateTrunc(a, shaped(builder.getInt16Ty()));
      return builder.CreateFPExt(builder.CreateBitCast(bits, shaped(builder.getHalfTy())), result);
    }
    case Op::FloatToHalf:
      return builder.CreateSExt(bits_of(builder, builder.CreateFPTrunc(a, shaped(builder.getHalfTy()))), result);
    default:
      return a->getType()->isFPOrFPVectorTy() ? emit_float(builder, target, operation, operands)
                                              : emit_integer(builder, operation, a, operands.back());
  }
}

}  // namespace landspout::backends
