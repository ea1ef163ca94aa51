#include "backends/cpu/math_calls.h"

#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>

#include <cmath>

#include "backends/cpu/abi.h"
#include "backends/llvm/lowering.h"

namespace landspout::backends::cpu {
namespace {
using ir::Op;
using llvm::Value;

unsigned lanes_of(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

Value* call_sleef(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  llvm::Type* type = operands.front()->getType();
  const bool is_single = type->getScalarType()->isFloatTy();
  std::string shape = is_single ? "f" : "";
  if (type->isVectorTy()) shape = fmt::format("{}{}", is_single ? 'f' : 'd', lanes_of(operands.front()));
  const char* accuracy = op == Op::Hypot ? "u05" : "u10";
  return call_pure(builder, fmt::format("{}{}{}_{}", kVectorMathPrefix, c_name_of(op), shape, accuracy), type,
                   operands);
}

Value* scalar_math(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  // The C library's cube root can be off by more than 3 ulps.
  return op == Op::Cbrt ? call_sleef(builder, op, operands) : Target().math(builder, op, operands, false);
}

Value* lane_by_lane(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  const auto compute = [&](Value* lane, LlvmOperands results) {
    LlvmValues scalars;
    for (Value* operand : operands) scalars.push_back(builder.CreateExtractElement(operand, lane));
    return LlvmValues{builder.CreateInsertElement(results.front(), scalar_math(builder, op, scalars), lane)};
  };
  return repeat(builder, static_cast<int>(lanes_of(operands.front())), operands.front(), compute).front();
}

Value* register_by_register(LlvmBuilder& builder, Op op, LlvmOperands operands, int vector_bytes) {
  const unsigned lanes = lanes_of(operands.front());
  const unsigned per_register = 8 * vector_bytes / operands.front()->getType()->getScalarSizeInBits();
  LlvmValues parts;
  for (unsigned first = 0; first < lanes; first += per_register) {
    llvm::SmallVector<int> chosen;
    for (unsigned i = 0; i < per_register; ++i) chosen.push_back(static_cast<int>((first + i) % lanes));
    LlvmValues arguments;
    for (Value* operand : operands) arguments.push_back(builder.CreateShuffleVector(operand, chosen));
    parts.push_back(call_sleef(builder, op, arguments));
  }
  Value* whole = parts.size() == 1 ? parts.front() : llvm::concatenateVectors(builder, parts);
  return builder.CreateShuffleVector(whole, llvm::createSequentialMask(0, lanes, 0));
}

/// SLEEF gives infinity for some of the largest finite results of these.
bool overflows_early(Op op) {
  return op == Op::Exp || op == Op::Expm1 || op == Op::Pow || op == Op::Sinh || op == Op::Cosh || op == Op::Log1p;
}

}  // namespace

Value* emit_math(LlvmBuilder& builder, Op op, LlvmOperands operands, int vector_bytes) {
  if (!operands.front()->getType()->isVectorTy()) return scalar_math(builder, op, operands);
  LlvmValues defined;  // Idle lanes may hold poison.
  for (Value* operand : operands) defined.push_back(builder.CreateFreeze(operand));
  if (op == Op::Rem) return lane_by_lane(builder, op, defined);
  Value* result = register_by_register(builder, op, defined, vector_bytes);
  if (!overflows_early(op)) return result;
  Value* is_infinite = builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, result),
                                             llvm::ConstantFP::get(result->getType(), INFINITY));
  return choose(
             builder, builder.CreateOrReduce(is_infinite),
             [&] { return LlvmValues{lane_by_lane(builder, op, defined)}; }, [&] { return LlvmValues{result}; })
      .front();
}

}  // namespace landspout::backends::cpu
