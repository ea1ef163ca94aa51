#include "backends/cuda/math.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include <numbers>

asm(".pushsection .rodata\n.balign 16\n"
    "landspout_libclc:\n.incbin \"" LANDSPOUT_LIBCLC_SUBSET "\"\nlandspout_libclc_end:\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char landspout_libclc[], landspout_libclc_end[];

namespace landspout::backends::cuda {
namespace {

using ir::Op;
using llvm::Value;

Value* approximate(LlvmBuilder& builder, const std::string& instruction, Value* x) {
  auto* type = llvm::FunctionType::get(x->getType(), {x->getType()}, false);
  llvm::CallInst* call = builder.CreateCall(llvm::InlineAsm::get(type, instruction + " $0, $1;", "=f,f", false), {x});
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

/// Null if the GPU has none.
Value* approximation(LlvmBuilder& builder, Op op, Value* x) {
  const auto times = [&](Value* value, double factor) {
    return builder.CreateFMul(value, llvm::ConstantFP::get(x->getType(), factor));
  };
  switch (op) {
    case Op::Exp: return approximate(builder, "ex2.approx.ftz.f32", times(x, std::numbers::log2e));
    case Op::Log: return times(approximate(builder, "lg2.approx.ftz.f32", x), std::numbers::ln2);
    case Op::Sin: return approximate(builder, "sin.approx.ftz.f32", x);
    case Op::Cos: return approximate(builder, "cos.approx.ftz.f32", x);
    default: return nullptr;
  }
}

Value* call_libclc(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  llvm::CallInst* call =
      call_pure(builder, opencl_name_of(c_name_of(op), operands), operands.front()->getType(), operands);
  // Only huge angles get here, and the code for them is long.
  if (op == Op::Sin || op == Op::Cos) call->setIsNoInline();
  return call;
}

Value* through_doubles(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  LlvmValues wide;
  for (Value* operand : operands) wide.push_back(builder.CreateFPExt(operand, builder.getDoubleTy()));
  return builder.CreateFPTrunc(call_libclc(builder, op, wide), builder.getFloatTy());
}

/// libclc's exp and fmod treat subnormals as zero.
Value* float_function(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  return op == Op::Exp || op == Op::Rem ? through_doubles(builder, op, operands) : call_libclc(builder, op, operands);
}

Value* double_function(LlvmBuilder& builder, Op op, LlvmOperands operands) {
  Value* x = operands.front();
  const auto constant = [x](double number) { return llvm::ConstantFP::get(x->getType(), number); };
  switch (op) {
    case Op::Expm1:
    case Op::Sin:
    case Op::Tan:
    case Op::Asin:
    case Op::Atan:  // These lose the sign of a zero.
      return builder.CreateSelect(builder.CreateFCmpOEQ(x, constant(0)), x, call_libclc(builder, op, operands));
    case Op::Pow: {  // It goes astray with huge exponents, which all give the same power.
      Value* huge = constant(0x1p64);
      Value* is_huge = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, operands[1]), huge);
      return call_libclc(builder, op,
                         {x, builder.CreateSelect(is_huge, builder.CreateCopySign(huge, operands[1]), operands[1])});
    }
    default: return call_libclc(builder, op, operands);
  }
}

/// For a NaN, a zero or an infinity, libclc reads far outside its tables and then discards the value.
void keep_within(llvm::GlobalVariable& table) {
  for (llvm::User* user : table.users()) {
    auto* entry = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (entry == nullptr) continue;
    LlvmBuilder builder(entry);
    llvm::Use& index = *std::prev(entry->idx_end());
    Value* last = llvm::ConstantInt::get(index->getType(), table.getValueType()->getArrayNumElements() - 1);
    index.set(builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, builder.CreateFreeze(index), last));
  }
}

}  // namespace

Value* emit_math(LlvmBuilder& builder, Op op, LlvmOperands operands, bool relaxed) {
  if (operands.front()->getType()->isDoubleTy()) return double_function(builder, op, operands);
  Value* fast = relaxed ? approximation(builder, op, operands.front()) : nullptr;
  return fast != nullptr ? fast : float_function(builder, op, operands);
}

void link_math(Compilation& compilation) {
  const auto is_math = [](const llvm::Function& function) { return function.getName().starts_with("_Z"); };
  if (llvm::none_of(compilation.module(), is_math)) return;
  compilation.link_library({landspout_libclc, landspout_libclc_end});
  for (llvm::GlobalVariable& global : compilation.module().globals()) {
    if (global.getName().contains("_TBL")) keep_within(global);
  }
}

}  // namespace landspout::backends::cuda
