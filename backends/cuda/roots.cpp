// Each refines the hardware's estimate with one Newton step, as the driver's fast paths do for normal operands.
#include "backends/cuda/roots.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace landspout::backends::cuda {
namespace {

using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

Value* number(LlvmBuilder& builder, double value) { return llvm::ConstantFP::get(builder.getFloatTy(), value); }

Value* fma(LlvmBuilder& builder, Value* a, Value* b, Value* c) {
  return builder.CreateIntrinsic(intrinsic::fma, {a->getType()}, {a, b, c});
}

Value* square_root(LlvmBuilder& builder, Value* x) {
  Value* is_tiny = builder.CreateFCmpOLT(x, number(builder, 0x1p-100));
  const auto scale_if_tiny = [&](Value* value, double factor) {
    return builder.CreateSelect(is_tiny, builder.CreateFMul(value, number(builder, factor)), value);
  };
  Value* scaled = scale_if_tiny(x, 0x1p64);
  Value* inverse = builder.CreateIntrinsic(intrinsic::nvvm_rsqrt_approx_ftz_f, {scaled});
  Value* estimate = builder.CreateFMul(scaled, inverse);
  Value* error = fma(builder, builder.CreateFNeg(estimate), estimate, scaled);
  Value* root = fma(builder, error, builder.CreateFMul(inverse, number(builder, 0.5)), estimate);
  Value* is_zero_or_infinity =
      builder.CreateAnd(builder.CreateFCmpUNO(estimate, estimate), builder.CreateFCmpOGE(x, number(builder, 0)));
  return builder.CreateSelect(is_zero_or_infinity, x, scale_if_tiny(root, 0x1p-32));
}

/// Neither a root nor its reciprocal is ever subnormal. The estimate is exact for zero and infinity.
Value* reciprocal_of_root(LlvmBuilder& builder, Value* root) {
  Value* estimate = builder.CreateIntrinsic(intrinsic::nvvm_rcp_approx_ftz_f, {root});
  Value* error = fma(builder, builder.CreateFNeg(estimate), root, number(builder, 1));
  return builder.CreateSelect(builder.CreateFCmpUNO(error, error), estimate, fma(builder, estimate, error, estimate));
}

}  // namespace

Value* emit_root(Lowering& lowering, const ir::Node& node) {
  if ((node.op != ir::Op::Sqrt && node.op != ir::Op::Div) || node.result()->type != ir::Type::F32 ||
      node.attributes.relaxed)
    return nullptr;
  Value* operand = lowering.values(node.operands()).back();
  if (node.op == ir::Op::Sqrt) return square_root(lowering.builder(), operand);
  const bool inverts_root =
      node.operand(0)->is_constant(ir::bits_of(1.0F)) && node.operand(1)->defined_by(ir::Op::Sqrt) != nullptr;
  return inverts_root ? reciprocal_of_root(lowering.builder(), operand) : nullptr;
}

}  // namespace landspout::backends::cuda
