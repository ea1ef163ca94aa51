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

}  // namespace

Value* emit_math(LlvmBuilder& builder, Op op, LlvmOperands operands, bool relaxed) {
  llvm::Type* type = operands.front()->getType();
  Value* fast = relaxed && type->isFloatTy() ? approximation(builder, op, operands.front()) : nullptr;
  return fast != nullptr ? fast : call_pure(builder, opencl_name_of(c_name_of(op), operands), type, operands);
}

void link_math(Compilation& compilation) {
  const auto is_math = [](const llvm::Function& function) { return function.getName().starts_with("_Z"); };
  if (llvm::any_of(compilation.module(), is_math)) compilation.link_library({landspout_libclc, landspout_libclc_end});
}

}  // namespace landspout::backends::cuda
