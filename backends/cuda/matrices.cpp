#include "backends/cuda/matrices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <algorithm>
#include <numeric>

#include "backends/llvm/memory.h"
#include "backends/nvidia.h"
#include "ir/walk.h"
#include "ir/warp_operations.h"

namespace landspout::backends::cuda {
namespace {

using ir::Op;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

LlvmValues parts_of(LlvmBuilder& builder, Value* structure) {
  LlvmValues parts;
  for (unsigned i = 0; i < structure->getType()->getStructNumElements(); ++i)
    parts.push_back(builder.CreateExtractValue(structure, i));
  return parts;
}

/// Of the buffer and the index that are the node's operands from `first` on.
Value* address_in(Lowering& lowering, const ir::Node& node, size_t first) {
  const ir::Value* buffer = node.operand(first);
  return cell_address(lowering.builder(), cell_type(lowering.context(), buffer->buffer.element), lowering.value(buffer),
                      lowering.value(node.operand(first + 1)));
}

LlvmValues multiply_matrices(Lowering& lowering, const ir::Node& product) {
  const LlvmValues operands = lowering.values(product.operands());
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  llvm::Type* sum = types.back();
  const std::string constraints =
      fmt::format("={0},={0},={0},={0},r,r,r,r,r,r,{0},{0},{0},{0}", sum->isFloatTy() ? 'f' : 'r');
  auto* type = llvm::FunctionType::get(llvm::StructType::get(sum, sum, sum, sum), types, false);
  llvm::CallInst* call = lowering.builder().CreateCall(
      llvm::InlineAsm::get(type, matrix_instruction(product, '$'), constraints, false), operands);
  call->setConvergent();
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return parts_of(lowering.builder(), call);
}

LlvmValues load_matrices(Lowering& lowering, const ir::Node& load) {
  Value* address = address_in(lowering, load, 0);
  const intrinsic::ID form = load.op == Op::LoadMatrices ? intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_b16
                                                         : intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_trans_b16;
  llvm::CallInst* call = lowering.builder().CreateIntrinsic(form, {address->getType()}, {address});
  call->setConvergent();
  return parts_of(lowering.builder(), call);
}

/// Only the widest form can bypass the first cache.
void start_copy(Lowering& lowering, const ir::Node& copy) {
  LlvmBuilder& builder = lowering.builder();
  const auto bytes = static_cast<int>(copy.operand(4)->bits) * ir::size_of(copy.operand(0)->buffer.element);
  // The source lies outside its buffer if nothing is to be read. LLVM's intrinsics lack the predicate that says so.
  const LlvmValues operands = {address_in(lowering, copy, 2), builder.CreateFreeze(address_in(lowering, copy, 0)),
                               builder.CreateNot(lowering.value(copy.operand(5)))};
  const std::string text =
      fmt::format("cp.async.{}.shared.global [$0], [$1], {}, $2;", bytes == 16 ? "cg" : "ca", bytes);
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), types_of(operands), false);
  builder.CreateCall(llvm::InlineAsm::get(type, text, "l,l,b,~{memory}", true), operands)->setDoesNotThrow();
}

/// Assembly that updates `sums` in place. They are its operands from 0 on, and the `inputs` come after their old
/// values.
LlvmValues update_sums(LlvmBuilder& builder, const std::string& text, LlvmValues sums, LlvmOperands inputs,
                       std::string_view input_constraints) {
  auto* result = llvm::StructType::get(builder.getContext(), types_of(sums));
  std::string outputs;
  std::string ties;
  for (size_t i = 0; i < sums.size(); ++i) {
    outputs += sums[i]->getType()->isFloatTy() ? "=f," : "=r,";
    ties += fmt::format("{},", i);
  }
  sums.append(inputs.begin(), inputs.end());
  const std::string constraints = fmt::format("{}{}{}~{{memory}}", outputs, ties, input_constraints);
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(result, types_of(sums), false), text, constraints, true), sums);
  call->setConvergent();
  call->setDoesNotThrow();
  return parts_of(builder, call);
}

/// PTX's matrix descriptor: the start, the distances to the next 64 columns and to the next 8 lines, all in pieces, and
/// the kind of swizzling.
Value* describe_panel(Lowering& lowering, const ir::Node& product) {
  constexpr uint64_t kSwizzles128Bytes = uint64_t{1} << 62;
  constexpr uint64_t kToNextLines = uint64_t{8} * ir::kPanelPieces;
  constexpr int kStartBits = 14;
  const uint64_t to_next_columns = product.op == Op::MultiplyPanel ? 1 : ir::kTransposedPanelLines * ir::kPanelPieces;
  LlvmBuilder& builder = lowering.builder();
  Value* address = builder.CreatePtrToInt(address_in(lowering, product, 0), builder.getInt32Ty());
  Value* start =
      builder.CreateAnd(builder.CreateUDiv(address, builder.getInt32(ir::kPanelPieceBytes)), (1 << kStartBits) - 1);
  return builder.CreateOr(builder.CreateZExt(start, builder.getInt64Ty()),
                          kSwizzles128Bytes | kToNextLines << 32 | to_next_columns << 16);
}

/// Neighbouring products share a fence and a batch.
LlvmValues multiply_panel(Lowering& lowering, const ir::Node& product) {
  const size_t count = product.results().size();
  const LlvmValues operands = lowering.values(product.operands());
  LlvmValues sums(operands.begin() + ir::kFirstPanelSum, operands.end());
  const bool starts_from_zero = std::ranges::all_of(std::span(product.operands()).subspan(ir::kFirstPanelSum),
                                                    [](const ir::Value* sum) { return sum->is_constant(0); });
  if (starts_from_zero) std::ranges::fill(sums, llvm::UndefValue::get(sums[0]->getType()));
  const ir::MatrixFormat format = product.attributes.format;
  const std::string_view form = format == ir::MatrixFormat::Half   ? "k16.f32.f16.f16"
                                : format == ir::MatrixFormat::Tf32 ? "k8.f32.tf32.tf32"
                                                                   : "k32.s32.s8.s8";
  std::string options = starts_from_zero ? "0" : "1";
  if (format != ir::MatrixFormat::Int8) options += ", 1, 1";
  if (format == ir::MatrixFormat::Half) options += product.op == Op::MultiplyPanel ? ", 0" : ", 1";
  std::vector<size_t> numbers(2 * count + 5);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto is_product = [](const ir::Node* node) { return node != nullptr && ir::multiplies_panel(node->op); };
  const std::string text = fmt::format(
      "{}wgmma.mma_async.sync.aligned.m64n{}{} {{${}}}, {{${}}}, ${}, {};{}",
      is_product(product.previous()) ? "" : "wgmma.fence.sync.aligned;\n\t", 2 * count, form,
      fmt::join(std::span(numbers).first(count), ", $"), fmt::join(std::span(numbers).subspan(2 * count, 4), ", $"),
      numbers.back(), options, is_product(product.next()) ? "" : "\n\twgmma.commit_group.sync.aligned;");
  const LlvmValues inputs = {operands[2], operands[3], operands[4], operands[5], describe_panel(lowering, product)};
  return update_sums(lowering.builder(), text, sums, inputs, "r,r,r,r,l,");
}

}  // namespace

ir::Values panels_of(const ir::Function& kernel) {
  ir::Values panels;
  for (const ir::Node* product :
       ir::collect_if(kernel.body(), [](const ir::Node* node) { return ir::multiplies_panel(node->op); })) {
    if (std::ranges::count(panels, product->operand(0)) == 0) panels.push_back(product->operand(0));
  }
  return panels;
}

bool ends_writing_panels(const ir::Node& node, const ir::Values& panels) {
  const auto stores = [&](const ir::Node* each) {
    return each->op == Op::Store && std::ranges::count(panels, each->operand(0)) != 0;
  };
  const auto copies = [&](const ir::Node* each) {
    return each->op == Op::CopyAsync && std::ranges::count(panels, each->operand(2)) != 0;
  };
  if (!stores(&node)) return node.op == Op::AwaitCopies && ir::any_within(node.function().body(), copies);
  const ir::Node* next = node.next();
  while (ir::is_pure(next->op)) next = next->next();
  return !stores(next);
}

void release_panels(LlvmBuilder& builder) {
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), false);
  builder.CreateCall(llvm::InlineAsm::get(type, "fence.proxy.async.shared::cta;", "~{memory}", true))
      ->setDoesNotThrow();
}

bool lower_matrix_operation(Lowering& lowering, const ir::Node& node) {
  switch (node.op) {
    case Op::MatrixMultiply: lowering.bind(node.results(), multiply_matrices(lowering, node)); return true;
    case Op::LoadMatrices:
    case Op::LoadTransposedMatrices: lowering.bind(node.results(), load_matrices(lowering, node)); return true;
    case Op::MultiplyPanel:
    case Op::MultiplyTransposedPanel: lowering.bind(node.results(), multiply_panel(lowering, node)); return true;
    case Op::AwaitPanels:
      lowering.bind(node.results(), update_sums(lowering.builder(), "wgmma.wait_group.sync.aligned 0;",
                                                lowering.values(node.operands()), {}, ""));
      return true;
    case Op::CopyAsync: start_copy(lowering, node); return true;
    case Op::AwaitCopies:
      lowering.builder().CreateIntrinsic(intrinsic::nvvm_cp_async_commit_group, {});
      lowering.builder().CreateIntrinsic(intrinsic::nvvm_cp_async_wait_group, {lowering.value(node.operand(0))});
      return true;
    default: return false;
  }
}

}  // namespace landspout::backends::cuda
