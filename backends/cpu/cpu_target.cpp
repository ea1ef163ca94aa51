#include "backends/cpu/cpu_target.h"

#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "backends/cpu/abi.h"
#include "backends/llvm/memory.h"
#include "ir/error.h"

namespace landspout::backends::cpu {
namespace {

enum EntryParameter : uint8_t { kArguments, kScratch, kFirstGroupId };
constexpr uint64_t kStackBudget = uint64_t{16} * 1024;

/// SLEEF's other functions overflow early or give up on part of the range.
bool has_vector_form(ir::Op op) {
  return op != ir::Op::Rem && op != ir::Op::Sinh && op != ir::Op::Cosh && op != ir::Op::Log1p;
}

std::string sleef_name(ir::Op op, const llvm::Type& type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  const bool is_single = type.getScalarType()->isFloatTy();
  std::string shape = is_single ? "f" : "";
  if (vector != nullptr) shape = fmt::format("{}{}", is_single ? 'f' : 'd', vector->getNumElements());
  return fmt::format("{}{}{}_{}", kVectorMathPrefix, c_name_of(op), shape, op == ir::Op::Hypot ? "u05" : "u10");
}

}  // namespace

llvm::Function* CpuTarget::declare(Lowering& lowering) {
  LlvmBuilder& builder = lowering.builder();
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Type* id = builder.getInt32Ty();
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer, id, id, id}, false),
                             llvm::Function::ExternalLinkage, kEntrySymbol, lowering.module());
  function->setDoesNotThrow();
  function->addParamAttr(kScratch, llvm::Attribute::NoAlias);
  function->addParamAttr(kScratch, llvm::Attribute::getWithAlignment(lowering.context(), llvm::Align(kAlignment)));
  function->addFnAttr("prefer-vector-width", std::to_string(8 * vector_bytes_));
  return function;
}

LlvmValues CpuTarget::parameters(Lowering& lowering) {
  LlvmBuilder& builder = lowering.builder();
  LlvmValues values;
  for (const ir::Value* parameter : lowering.source().parameters()) {
    llvm::Value* slot = builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), lowering.function().getArg(kArguments),
                                                           parameter->index);
    // The machine is little-endian, so a narrow scalar starts where its bits do.
    values.push_back(builder.CreateLoad(lowering.type_of(parameter), slot));
  }
  return values;
}

bool CpuTarget::lower(Lowering& lowering, const ir::Node& node) {
  if (node.op != ir::Op::Alloc) return false;
  lowering.bind(node.result(), reserve(lowering, node, 1));
  return true;
}

llvm::Value* CpuTarget::group_id(LlvmBuilder& builder, int dimension) {
  return builder.GetInsertBlock()->getParent()->getArg(kFirstGroupId + dimension);
}

void CpuTarget::print(LlvmBuilder& builder, const std::string& format, LlvmOperands values) {
  call_printf(builder, kPrintSymbol, format, values);
}

llvm::Value* CpuTarget::math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, bool relaxed) {
  llvm::Type* type = operands.front()->getType();
  if (!type->isVectorTy()) {
    // The C library's cube root can be off by more than 3 ulps.
    if (op == ir::Op::Cbrt) return call_pure(builder, sleef_name(op, *type), type, operands);
    return Target::math(builder, op, operands, relaxed);
  }
  if (has_vector_form(op)) return library_vector_math(builder, op, operands);
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (uint64_t lane = 0; lane < llvm::cast<llvm::FixedVectorType>(type)->getNumElements(); ++lane) {
    LlvmValues scalars;
    for (llvm::Value* operand : operands) scalars.push_back(builder.CreateExtractElement(operand, lane));
    result = builder.CreateInsertElement(result, math(builder, op, scalars, relaxed), lane);
  }
  return result;
}

llvm::Value* CpuTarget::library_vector_math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands) const {
  const auto* type = llvm::cast<llvm::FixedVectorType>(operands.front()->getType());
  const unsigned lanes = type->getNumElements();
  const unsigned per_register = 8 * vector_bytes_ / type->getScalarSizeInBits();
  LlvmValues parts;
  for (unsigned first = 0; first < lanes; first += per_register) {
    llvm::SmallVector<int> chosen;
    for (unsigned i = 0; i < per_register; ++i) chosen.push_back(static_cast<int>((first + i) % lanes));
    LlvmValues arguments;
    for (llvm::Value* operand : operands) arguments.push_back(builder.CreateShuffleVector(operand, chosen));
    llvm::Type* part = arguments.front()->getType();
    parts.push_back(call_pure(builder, sleef_name(op, *part), part, arguments));
  }
  llvm::Value* whole = parts.size() == 1 ? parts.front() : llvm::concatenateVectors(builder, parts);
  return builder.CreateShuffleVector(whole, llvm::createSequentialMask(0, lanes, 0));
}

llvm::Value* CpuTarget::reserve(Lowering& lowering, llvm::Type* cell, uint64_t count) {
  const uint64_t bytes = llvm::alignTo(count * cell->getPrimitiveSizeInBits() / 8, kAlignment);
  if (stack_bytes_ + bytes <= kStackBudget) {
    stack_bytes_ += bytes;
    return lowering.stack_slot(cell, count, kAlignment);
  }
  LlvmBuilder& builder = lowering.builder();
  const uint64_t offset = std::exchange(scratch_bytes_, scratch_bytes_ + bytes);
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), lowering.function().getArg(kScratch), offset);
}

llvm::Value* CpuTarget::reserve(Lowering& lowering, const ir::Node& alloc, int copies) {
  return reserve(lowering, cell_type(lowering.context(), alloc.result()->buffer.element), cell_count(alloc) * copies);
}

void CpuTarget::publish_scratch_size(llvm::Module& module) const {
  llvm::Type* type = llvm::Type::getInt64Ty(module.getContext());
  llvm::GlobalVariable* size = module.getOrInsertGlobal(kScratchSizeSymbol, type);
  size->setInitializer(llvm::ConstantInt::get(type, scratch_bytes_));
  size->setConstant(true);
}

}  // namespace landspout::backends::cpu
