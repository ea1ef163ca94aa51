#include "backends/llvm/target.h"

#include <llvm/IR/Module.h>

#include "backends/llvm/lowering.h"
#include "ir/error.h"
#include "ir/walk.h"

namespace landspout::backends {
namespace {

[[noreturn]] void lacks(const std::string& what) { throw ir::InternalError("this target has no " + what); }

llvm::Module& module_of(const LlvmBuilder& builder) { return *builder.GetInsertBlock()->getModule(); }

llvm::Type* result_type(Lowering& lowering) {
  llvm::SmallVector<llvm::Type*> types;
  for (const ir::Type type : lowering.source().result_types) types.push_back(lowering.type_of(type));
  if (types.empty()) return lowering.builder().getVoidTy();
  return types.size() == 1 ? types.front() : llvm::StructType::get(lowering.context(), types);
}

void describe_buffers(const ir::Function& source, llvm::Function& function) {
  ir::Effects effects;
  for (const ir::Node* node : source.body().nodes()) {
    const ir::Effects own = ir::effects_of(*node);
    effects.writes.insert(effects.writes.end(), own.writes.begin(), own.writes.end());
    effects.synchronizes |= own.synchronizes;
  }
  for (const ir::Value* parameter : source.parameters()) {
    if (parameter->type != ir::Type::Buffer) continue;
    llvm::Argument* argument = function.getArg(parameter->index);
    const llvm::Align alignment(std::max(parameter->buffer.alignment, ir::size_of(parameter->buffer.element)));
    argument->addAttr(llvm::Attribute::getWithAlignment(function.getContext(), alignment));
    // LLVM moves the accesses of a noalias pointer across barriers.
    const bool is_written = effects.may_write(parameter);
    if (!is_written) argument->addAttr(llvm::Attribute::ReadOnly);
    if (!is_written || (parameter->buffer.alias_group == 0 && !effects.synchronizes)) {
      argument->addAttr(llvm::Attribute::NoAlias);
    }
  }
}

}  // namespace

llvm::Function* Target::declare(Lowering& lowering) {
  const ir::Function& source = lowering.source();
  llvm::SmallVector<llvm::Type*> types;
  for (const ir::Value* parameter : source.parameters()) types.push_back(lowering.type_of(parameter));
  auto* function = llvm::Function::Create(llvm::FunctionType::get(result_type(lowering), types, false),
                                          llvm::Function::ExternalLinkage, source.name, lowering.module());
  function->setDoesNotThrow();
  describe_buffers(source, *function);
  return function;
}

LlvmValues Target::parameters(Lowering& lowering) {
  return LlvmValues(llvm::make_pointer_range(lowering.function().args()));
}

llvm::Value* Target::group_id(LlvmBuilder& /*builder*/, int /*dimension*/) { lacks("groups"); }
llvm::Value* Target::local_id(LlvmBuilder& /*builder*/, int /*dimension*/) { lacks("work-items"); }
void Target::barrier(LlvmBuilder& /*builder*/) { lacks("barriers"); }
llvm::Value* Target::shuffle(LlvmBuilder& /*builder*/, llvm::Value* /*value*/, llvm::Value* /*lane*/) {
  lacks("shuffles");
}

void Target::fence(LlvmBuilder& builder) {
  builder.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent,
                      builder.getContext().getOrInsertSyncScopeID(atomic_scope(ir::Space::Global)));
}

void Target::print(LlvmBuilder& builder, const std::string& format, LlvmOperands values) {
  call_printf(builder, "printf", format, values);
}

llvm::Value* Target::math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, bool /*relaxed*/) {
  llvm::Type* type = operands.front()->getType();
  return call_pure(builder, c_name_of(op) + (type->isFloatTy() ? "f" : ""), type, operands);
}

llvm::CallInst* call_external(LlvmBuilder& builder, llvm::StringRef name, llvm::Type* result, LlvmOperands arguments,
                              llvm::CallingConv::ID convention) {
  auto callee =
      module_of(builder).getOrInsertFunction(name, llvm::FunctionType::get(result, types_of(arguments), false));
  llvm::cast<llvm::Function>(callee.getCallee())->setCallingConv(convention);
  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  call->setCallingConv(convention);
  call->setDoesNotThrow();
  return call;
}

llvm::CallInst* call_pure(LlvmBuilder& builder, llvm::StringRef name, llvm::Type* result, LlvmOperands arguments,
                          llvm::CallingConv::ID convention) {
  llvm::CallInst* call = call_external(builder, name, result, arguments, convention);
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

void call_printf(LlvmBuilder& builder, llvm::StringRef name, const std::string& format, LlvmOperands values) {
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, true);
  LlvmValues arguments = {builder.CreateGlobalString(format)};
  llvm::append_range(arguments, values);
  builder.CreateCall(module_of(builder).getOrInsertFunction(name, type), arguments);
}

std::string c_name_of(ir::Op op) { return op == ir::Op::Rem ? "fmod" : std::string(ir::name_of(op)); }

std::string opencl_name_of(const std::string& function, LlvmOperands arguments) {
  std::string name = "_Z" + std::to_string(function.size()) + function;
  for (const llvm::Value* argument : arguments) name += argument->getType()->isFloatTy() ? 'f' : 'd';
  return name;
}

}  // namespace landspout::backends
