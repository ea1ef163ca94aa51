#include "backends/llvm/memory.h"

#include <llvm/IR/Module.h>

#include "backends/llvm/arithmetic.h"
#include "ir/error.h"

namespace landspout::backends {
namespace {
using ir::Op;
using llvm::Value;
using Rmw = llvm::AtomicRMWInst;

constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;
constexpr int kWidestAccessBytes = 16;

std::optional<Rmw::BinOp> native_combiner(Op combiner, ir::Element element) {
  if (ir::is_float(ir::type_of(element))) return combiner == Op::Add ? std::optional(Rmw::FAdd) : std::nullopt;
  if (ir::size_of(element) < 4) return std::nullopt;
  switch (combiner) {
    case Op::Add: return Rmw::Add;
    case Op::Min: return Rmw::Min;
    case Op::Max: return Rmw::Max;
    case Op::And: return Rmw::And;
    case Op::Or: return Rmw::Or;
    case Op::Xor: return Rmw::Xor;
    case Op::Store: return Rmw::Xchg;
    default: return std::nullopt;
  }
}

/// One place in a buffer.
class Cell {
 public:
  Cell(Lowering& lowering, const ir::Node& access, Value* base, Value* index)
      : lowering_(lowering),
        builder_(lowering.builder()),
        access_(access),
        info_(access.operand(0)->buffer),
        type_(cell_type(lowering.context(), info_.element)),
        address_(cell_address(builder_, type_, base, index)) {}

  LlvmValues load(size_t count) {
    llvm::Type* type = count == 1 ? type_ : llvm::FixedVectorType::get(type_, count);
    Value* loaded = marked(builder_.CreateAlignedLoad(type, address_, alignment(count), access_.attributes.ordered));
    LlvmValues values;
    for (size_t i = 0; i < count; ++i) {
      values.push_back(widen(count == 1 ? loaded : builder_.CreateExtractElement(loaded, builder_.getInt32(i))));
    }
    return values;
  }

  void store(LlvmOperands values) {
    Value* stored = narrow(values.front());
    if (values.size() > 1) {
      stored = llvm::PoisonValue::get(llvm::FixedVectorType::get(type_, values.size()));
      for (auto [i, value] : llvm::enumerate(values)) {
        stored = builder_.CreateInsertElement(stored, narrow(value), builder_.getInt32(i));
      }
    }
    llvm::StoreInst* store =
        builder_.CreateAlignedStore(stored, address_, alignment(values.size()), access_.attributes.ordered);
    marked(store);
    // A relaxed store may go around the caches. Others see it after the next Fence.
    if (access_.attributes.relaxed) {
      llvm::Metadata* one = llvm::ConstantAsMetadata::get(builder_.getInt32(1));
      store->setMetadata(llvm::LLVMContext::MD_nontemporal, llvm::MDNode::get(builder_.getContext(), one));
    }
  }

  Value* update(Value* operand) {
    if (!is_shared()) {
      Value* old = load(1).front();
      store(combine(old, operand));
      return old;
    }
    const Op combiner = access_.attributes.combiner;
    const std::optional<Rmw::BinOp> native = native_combiner(combiner, info_.element);
    if (!native || !lowering_.target().has_atomic(combiner, ir::type_of(info_.element), info_.space)) {
      return update_by_swapping(operand);
    }
    return marked(builder_.CreateAtomicRMW(*native, address_, operand, alignment(1), kRelaxed, scope()));
  }

  Value* compare_and_swap(Value* expected, Value* replacement) {
    if (is_shared()) return from_bits(swap_bits(to_bits(expected), to_bits(replacement)));
    Value* old = load(1).front();
    store(builder_.CreateSelect(builder_.CreateICmpEQ(to_bits(old), to_bits(expected)), replacement, old));
    return old;
  }

 private:
  Value* update_by_swapping(Value* operand) {
    Join attempt(lowering_.function(), {bits_type()});
    attempt.jump(builder_, {marked(builder_.CreateAlignedLoad(bits_type(), address_, alignment(1), true))});
    Value* expected = attempt.enter(builder_).front();
    Value* old = from_bits(expected);
    Value* replacement = to_bits(combine(old, operand));
    llvm::BasicBlock* change = lowering_.new_block();
    llvm::BasicBlock* done = lowering_.new_block();
    builder_.CreateCondBr(builder_.CreateICmpEQ(replacement, expected), done, change);
    builder_.SetInsertPoint(change);
    Value* found = swap_bits(expected, replacement);
    attempt.add_edge(builder_.GetInsertBlock(), {found});
    builder_.CreateCondBr(builder_.CreateICmpEQ(found, expected), done, attempt.block());
    builder_.SetInsertPoint(done);
    return old;
  }

  Value* swap_bits(Value* expected, Value* replacement) {
    auto* swap =
        builder_.CreateAtomicCmpXchg(address_, expected, replacement, alignment(1), kRelaxed, kRelaxed, scope());
    return builder_.CreateExtractValue(marked(swap), 0);
  }

  Value* combine(Value* old, Value* operand) {
    const Op combiner = access_.attributes.combiner;
    if (combiner == Op::Store) return operand;
    return emit_operation(builder_, lowering_.target(), {combiner, ir::type_of(info_.element)}, {old, operand});
  }

  Value* marked(llvm::Instruction* instruction) {
    lowering_.mark_access(instruction, access_.operand(0));
    return instruction;
  }

  bool is_shared() const {
    return lowering_.target().is_shared(info_.space) && access_.attributes.role != ir::Role::Unshared;
  }
  llvm::SyncScope::ID scope() const {
    return lowering_.context().getOrInsertSyncScopeID(lowering_.target().atomic_scope(info_.space));
  }
  llvm::Align alignment(size_t count) const { return llvm::Align(std::bit_floor(count) * ir::size_of(info_.element)); }
  llvm::Type* bits_type() const { return builder_.getIntNTy(8 * ir::size_of(info_.element)); }
  Value* widen(Value* cell) { return widen_cell(builder_, cell, info_.element); }
  Value* narrow(Value* value) { return narrow_to_cell(builder_, value, info_.element); }
  Value* to_bits(Value* value) { return builder_.CreateBitCast(narrow(value), bits_type()); }
  Value* from_bits(Value* bits) { return widen(builder_.CreateBitCast(bits, type_)); }

  Lowering& lowering_;
  LlvmBuilder& builder_;
  const ir::Node& access_;
  const ir::BufferInfo& info_;
  llvm::Type* type_;
  Value* address_;
};

}  // namespace

llvm::Type* cell_type(llvm::LLVMContext& context, ir::Element element) {
  if (ir::size_of(element) < 4) return llvm::Type::getIntNTy(context, 8 * ir::size_of(element));
  return scalar_type(context, ir::type_of(element));
}

Value* widen_cell(LlvmBuilder& builder, Value* cell, ir::Element element) {
  if (ir::size_of(element) >= 4) return cell;
  return builder.CreateIntCast(cell, cell->getType()->getWithNewBitWidth(32), element != ir::Element::U16);
}

Value* narrow_to_cell(LlvmBuilder& builder, Value* value, ir::Element element) {
  if (ir::size_of(element) >= 4) return value;
  return builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(8 * ir::size_of(element)));
}

Value* cell_address(LlvmBuilder& builder, llvm::Type* cell, Value* base, Value* index) {
  auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(index);
  const bool is_sum = sum != nullptr && sum->getOpcode() == llvm::Instruction::Add;
  auto* offset = is_sum ? llvm::dyn_cast<llvm::ConstantInt>(sum->getOperand(1)) : nullptr;
  if (offset == nullptr) return builder.CreateInBoundsGEP(cell, base, builder.CreateSExt(index, builder.getInt64Ty()));
  // The constant becomes the instruction's own offset. Whether or not the sum wrapped, it is now from 0 to 2^31, so the
  // rest is right as a signed number if the constant is positive, and else as an unsigned one.
  Value* rest = builder.CreateIntCast(sum->getOperand(0), builder.getInt64Ty(), !offset->isNegative());
  return builder.CreateGEP(cell, builder.CreateGEP(cell, base, rest), builder.getInt64(offset->getSExtValue()));
}

uint64_t cell_count(const ir::Node& alloc) {
  ir::require(alloc.operand(0)->is_constant() && alloc.result()->buffer.space != ir::Space::Global,
              "a kernel allocates only Local and Private buffers of constant size");
  return std::max<ir::Bits>(alloc.operand(0)->bits, 1);
}

Value* emit_alloc(Lowering& lowering, const ir::Node& alloc) {
  const ir::BufferInfo& info = alloc.result()->buffer;
  const uint64_t count = cell_count(alloc);
  const int alignment = std::max(info.alignment, kWidestAccessBytes);
  llvm::Type* cell = cell_type(lowering.context(), info.element);
  if (!lowering.target().is_shared(info.space)) {
    return lowering.builder().CreateAddrSpaceCast(lowering.stack_slot(cell, count, alignment),
                                                  lowering.type_of(alloc.result()));
  }
  llvm::Type* array = llvm::ArrayType::get(cell, count);
  // Named as clang would: PoCL gives each group its own copy only of variables that start with the kernel's name.
  const std::string name = lowering.builder().GetInsertBlock()->getParent()->getName().str() + ".local_" +
                           std::to_string(lowering.module().global_size());
  auto* storage = new llvm::GlobalVariable(
      lowering.module(), array, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(array), name, nullptr,
      llvm::GlobalValue::NotThreadLocal, lowering.target().address_space(info.space));
  storage->setAlignment(llvm::Align(alignment));
  return storage;
}

LlvmValues emit_access(Lowering& lowering, const ir::Node& access, LlvmOperands operands) {
  Cell cell(lowering, access, operands[0], operands[1]);
  switch (access.op) {
    case Op::Load: return cell.load(access.results().size());
    case Op::Store: cell.store(operands.drop_front(2)); return {};
    case Op::Atomic: return {cell.update(operands[2])};
    default: return {cell.compare_and_swap(operands[2], operands[3])};
  }
}

}  // namespace landspout::backends
