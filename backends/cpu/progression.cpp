#include "backends/cpu/progression.h"

namespace landspout::backends::cpu {
namespace {
using ir::Op;
using llvm::Value;

bool is_low_mask(const Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant != nullptr && constant->getValue().isMask();
}

class Derivation {
 public:
  Derivation(const Lanes& lanes, const Operation& operation, llvm::ArrayRef<Varying> operands)
      : lanes_(lanes),
        builder_(lanes.builder),
        operation_(operation),
        count_(operands.size()),
        a_(*operands.front().progression),
        b_(*operands.back().progression) {
    if (ir::is_combiner(operation.op) && a_.constant_stride() == 0) std::swap(a_, b_);
  }

  std::optional<Progression> derive() {
    const bool is_scaled = b_.constant_stride() == 0;
    if (is_scaled && a_.constant_stride() == 0) return with_stride(stride(0));
    switch (operation_.op) {
      case Op::Add:
      case Op::Sub:
      case Op::Neg: return with_stride(compute(a_.stride, b_.stride, false));
      case Op::Mul:
      case Op::Shl: return is_scaled ? with_stride(compute(a_.stride, b_.first, false)) : std::nullopt;
      case Op::Convert:
        return operation_.result == ir::Type::I32 ? with_stride(compute(a_.stride, nullptr, false)) : between_ends(1);
      case Op::Min:
      case Op::Max:
      case Op::Rem:
      case Op::URem: return is_scaled ? between_ends(1) : std::nullopt;
      case Op::And: return is_scaled && is_low_mask(b_.first) ? between_ends(1) : std::nullopt;
      case Op::Div:
      case Op::UDiv:
      case Op::Shr:
      case Op::UShr: return is_scaled ? between_ends(0) : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  Value* compute(Value* a, Value* b, bool no_wrap) const {
    const Operation operation{operation_.op, operation_.result, no_wrap};
    return emit_operation(builder_, lanes_.target, operation, LlvmOperands({a, b}).take_front(count_));
  }

  Value* stride(int64_t value) const {
    return llvm::ConstantInt::get(lanes_.lowering.type_of(operation_.result), value);
  }
  Value* both(Value* a, Value* b) const { return a == nullptr ? b : b == nullptr ? a : builder_.CreateAnd(a, b); }

  std::optional<Progression> with_stride(Value* stride) const {
    // Lane 0 may be idle, and then nothing keeps its sum from wrapping.
    const bool no_wrap = operation_.no_wrap && lanes_.mask == nullptr;
    return Progression{compute(a_.first, b_.first, no_wrap), stride, both(a_.holds, b_.holds)};
  }

  /// For operations that have the stride in every lane if they have it between the first lane and the last.
  std::optional<Progression> between_ends(int expected_stride) const {
    if (a_.constant_stride() != 1) return std::nullopt;
    Value* last = builder_.CreateAdd(a_.first, llvm::ConstantInt::get(a_.first->getType(), lanes_.width - 1));
    Value* first_result = compute(a_.first, b_.first, false);
    Value* growth = builder_.CreateSub(compute(last, b_.first, false), first_result);
    Value* holds = builder_.CreateAnd(builder_.CreateIsNotNeg(builder_.CreateOr(a_.first, last)),
                                      builder_.CreateICmpEQ(growth, stride(expected_stride * (lanes_.width - 1))));
    return Progression{first_result, stride(expected_stride), both(holds, both(a_.holds, b_.holds))};
  }

  const Lanes& lanes_;
  LlvmBuilder& builder_;
  const Operation& operation_;
  size_t count_;
  Progression a_;
  Progression b_;
};

}  // namespace

std::optional<Progression> derive_progression(const Lanes& lanes, const Operation& operation,
                                              llvm::ArrayRef<Varying> operands) {
  const bool all_known = llvm::all_of(operands, [](const Varying& each) { return each.progression.has_value(); });
  if (!ir::is_integer(operation.result) || !all_known) return std::nullopt;
  return Derivation(lanes, operation, operands).derive();
}

}  // namespace landspout::backends::cpu
