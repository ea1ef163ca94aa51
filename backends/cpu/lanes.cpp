#include "backends/cpu/lanes.h"

#include <llvm/Analysis/VectorUtils.h>

#include "backends/cpu/progression.h"

namespace landspout::backends::cpu {
using llvm::Value;

std::optional<int64_t> Progression::constant_stride() const {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(stride);
  return constant != nullptr ? std::optional(constant->getSExtValue()) : std::nullopt;
}

Varying Lanes::sequence(Value* first, Value* stride) const {
  Value* offsets = builder.CreateMul(builder.CreateStepVector(vector_of(first->getType())), splat(stride));
  return {builder.CreateAdd(splat(first), offsets), Progression{first, stride}, true};
}

bool Lanes::are_uniform(const ir::Values& values) const {
  return llvm::all_of(values, [this](const ir::Value* value) { return is_uniform(value); });
}

Varying Lanes::spread(const ir::Value* value) const {
  if (const auto found = varying_.find(value); found != varying_.end()) return found->second;
  Value* shared = lowering.value(value);
  if (!ir::is_integer(value->type)) return {splat(shared), std::nullopt, true};
  return {splat(shared), Progression{shared, llvm::Constant::getNullValue(shared->getType())}, true};
}

Value* Lanes::scalar(const ir::Value* value) const {
  return is_uniform(value) ? lowering.value(value) : builder.CreateExtractElement(vector(value), first_lane());
}

void Lanes::bind(const ir::Value* value, Value* lowered) {
  if (lowered->getType()->isVectorTy()) return bind(value, Varying{lowered});
  lowering.bind(value, lowered);
}

Varying Lanes::apply(const Operation& operation, llvm::ArrayRef<Varying> operands) const {
  LlvmValues vectors;
  for (const Varying& operand : operands) vectors.push_back(operand.vector);
  return {emit_operation(builder, target, operation, vectors), derive_progression(*this, operation, operands),
          llvm::all_of(operands, [](const Varying& operand) { return operand.follows_index; })};
}

Value* Lanes::active_where(Value* condition) const {
  return mask != nullptr ? builder.CreateAnd(mask, builder.CreateFreeze(condition)) : condition;
}

Value* Lanes::lowest_bit(Value* bits) const {
  return builder.CreateZExtOrTrunc(builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, builder.getTrue()),
                                   builder.getInt32Ty());
}

Value* Lanes::first_lane() const { return mask != nullptr ? lowest_bit(bits_of(mask)) : builder.getInt32(0); }

Value* Lanes::last_lane() const {
  Value* last = builder.getInt32(width - 1);
  if (mask == nullptr) return last;
  Value* idle = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, bits_of(mask), builder.getTrue());
  return builder.CreateSub(last, builder.CreateZExtOrTrunc(idle, last->getType()));
}

Value* Lanes::blend(Value* fresh, Value* old) const {
  return mask != nullptr ? builder.CreateSelect(mask, fresh, old) : fresh;
}

Value* Lanes::reduce(const Operation& combiner, Value* vector) const {
  for (unsigned half = width / 2; half > 0; half /= 2) {
    Value* low = builder.CreateShuffleVector(vector, llvm::createSequentialMask(0, half, 0));
    Value* high = builder.CreateShuffleVector(vector, llvm::createSequentialMask(half, half, 0));
    vector = emit_operation(builder, target, combiner, {low, high});
  }
  return builder.CreateExtractElement(vector, uint64_t{0});
}

void Lanes::for_each_lane(llvm::function_ref<void(Value*)> body) const {
  if (mask == nullptr) {
    repeat(builder, width, {}, [&](Value* lane, LlvmOperands) { return body(lane), LlvmValues(); });
    return;
  }
  Join head(lowering.function(), {builder.getIntNTy(width)});
  head.jump(builder, {bits_of(mask)});
  Value* left = head.enter(builder).front();
  body(lowest_bit(left));
  Value* next = builder.CreateAnd(left, builder.CreateSub(left, builder.getIntN(width, 1)));
  llvm::BasicBlock* done = lowering.new_block();
  head.add_edge(builder.GetInsertBlock(), {next});
  builder.CreateCondBr(builder.CreateIsNull(next), done, head.block());
  builder.SetInsertPoint(done);
}

Lanes::Spilled Lanes::spill(Value* scalar_or_vector) const {
  if (!scalar_or_vector->getType()->isVectorTy()) return {scalar_or_vector};
  llvm::Type* element = scalar_or_vector->getType()->getScalarType();
  // In memory a vector of Bool is packed into bits.
  if (element->isIntegerTy(1)) scalar_or_vector = builder.CreateZExt(scalar_or_vector, vector_of(builder.getInt8Ty()));
  Value* slot = target.reserve(lowering, scalar_or_vector->getType()->getScalarType(), width);
  builder.CreateAlignedStore(scalar_or_vector, slot, llvm::Align(1));
  return {slot, element};
}

Value* Lanes::pick(const Spilled& spilled, Value* lane) const {
  if (spilled.element == nullptr) return spilled.scalar_or_slot;
  return builder.CreateLoad(spilled.element, builder.CreateInBoundsGEP(spilled.element, spilled.scalar_or_slot, lane));
}

}  // namespace landspout::backends::cpu
