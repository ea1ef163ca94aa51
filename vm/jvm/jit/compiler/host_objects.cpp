// Memory, classes, allocation and monitors, in LLVM IR.
#include <llvm/IR/MDBuilder.h>

#include "ir/analysis/heap.h"
#include "vm/jvm/jit/compiler/graph.h"
#include "vm/jvm/jit/compiler/host_target.h"

namespace landspout::jvm::jit {
namespace {

constexpr auto kSequential = llvm::AtomicOrdering::SequentiallyConsistent;

}  // namespace

llvm::MDNode* HostTarget::tag_of(int64_t alias_class) {
  llvm::MDBuilder metadata(lowering_->context());
  llvm::MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(alias_class), metadata.createTBAARoot("heap"));
  return metadata.createTBAAStructTagNode(type, type, 0);
}

llvm::Value* HostTarget::load(llvm::Type* type, Pointer structure, size_t offset) {
  return in_class(kVmMemory, builder().CreateLoad(type, at(structure, offset)));
}

void HostTarget::store(Pointer structure, size_t offset, llvm::Value* value) {
  in_class(kVmMemory, builder().CreateStore(value, at(structure, offset)));
}

llvm::BasicBlock* HostTarget::expect(llvm::Value* condition, llvm::BasicBlock* otherwise) {
  llvm::BasicBlock* rest = lowering_->new_block();
  builder().CreateCondBr(condition, rest, otherwise, llvm::MDBuilder(lowering_->context()).createLikelyBranchWeights());
  builder().SetInsertPoint(rest);
  return rest;
}

llvm::Type* HostTarget::type_of(ir::Element element) {
  const int size = ir::size_of(element);
  return size < 4 ? builder().getIntNTy(8 * size) : lowering_->type_of(ir::type_of(element));
}

llvm::Value* HostTarget::lower_header(const ir::Node& node) {
  Pointer object = operand(node, 0);
  if (!node.operand(0)->defined_by(Op::Header)) {
    Pointer stand_in = pointer(reinterpret_cast<int64_t>(runtime_.null_stand_in));
    object = builder().CreateSelect(builder().CreateIsNull(object), stand_in, object);
  }
  return load(type_of(node.attributes.element), object, node.attributes.number);
}

/// Tries the head of an interface's chain, or else the class itself, its display and its last hit. Only then it
/// searches.
llvm::Value* HostTarget::lower_subtype_test(const ir::Node& node) {
  backends::LlvmBuilder& b = builder();
  Pointer klass = operand(node, 0);
  Pointer super = operand(node, 1);
  const auto holds_super = [&](Pointer base, size_t offset) {
    return b.CreateICmpEQ(load(b.getPtrTy(), base, offset), super);
  };
  Join after(lowering_->function(), b.getInt1Ty());
  const Class* known = pointer_in<Class>(node.operand(1));
  llvm::Value* is_hit = nullptr;
  if (known && known->is_interface()) {
    Pointer table = first_table(klass, *known);
    llvm::BasicBlock* compare = lowering_->new_block();
    after.add_edge(b.GetInsertBlock(), {b.CreateICmpEQ(klass, super)});
    b.CreateCondBr(b.CreateIsNull(table), after.block(), compare);
    b.SetInsertPoint(compare);
    is_hit = holds_super(table, offsetof(InterfaceTable, interface));
  } else {
    is_hit = b.CreateOr(holds_super(klass, offsetof(Class, last_supertype)), b.CreateICmpEQ(klass, super));
  }
  if (!known) {
    llvm::Value* index =
        b.CreateURem(load(b.getInt32Ty(), super, offsetof(Class, display_index)), b.getInt32(Class::kDisplaySize));
    is_hit = b.CreateOr(is_hit, holds_super(b.CreateGEP(b.getPtrTy(), klass, index), offsetof(Class, display)));
  }
  llvm::BasicBlock* search = lowering_->new_block();
  expect(is_hit, search);
  after.jump(b, {b.getTrue()});
  b.SetInsertPoint(search);
  llvm::CallInst* answer = call(runtime_.is_subtype, b.getInt1Ty(), {klass, super});
  answer->setDoesNotAccessMemory();
  after.jump(b, {answer});
  return after.enter(b).front();
}

/// In the class's chain for the interface.
HostTarget::Pointer HostTarget::first_table(Pointer klass, const Class& interface) {
  const size_t offset = offsetof(Class, interface_chains) + Class::chain_of(interface) * sizeof(InterfaceTable*);
  return load(builder().getPtrTy(), klass, offset);
}

/// Runtime::select(), with its commonest case in line.
llvm::Value* HostTarget::lower_selection(const ir::Node& node) {
  backends::LlvmBuilder& b = builder();
  const Method& declared = *pointer_in<Method>(node.operand(1));
  Join after(lowering_->function(), b.getPtrTy());
  if (!declared.is(classfile::kPrivate)) {
    llvm::BasicBlock* search = lowering_->new_block();
    Pointer table = first_table(operand(node, 0), *declared.owner);
    expect(b.CreateIsNotNull(table), search);
    Pointer interface = load(b.getPtrTy(), table, offsetof(InterfaceTable, interface));
    expect(b.CreateICmpEQ(interface, pointer(reinterpret_cast<int64_t>(declared.owner))), search);
    Pointer methods = load(b.getPtrTy(), table, offsetof(InterfaceTable, selected));
    after.jump(b, {load(b.getPtrTy(), methods, declared.index * sizeof(Method*))});
    b.SetInsertPoint(search);
  }
  llvm::CallInst* found = call(runtime_.select, b.getPtrTy(), {operand(node, 0), operand(node, 1)});
  found->setDoesNotAccessMemory();
  after.jump(b, {found});
  return after.enter(b).front();
}

HostTarget::Pointer HostTarget::address_of(const ir::Node& access) {
  if (access.operand(0)->is_constant(0)) return builder().CreateIntToPtr(operand(access, 1), builder().getPtrTy());
  const bool is_raw = access.op == Op::HeapSwap || access.attributes.number == ir::kAnyMemory;
  return is_raw ? builder().CreatePtrAdd(operand(access, 0), operand(access, 1))
                : builder().CreateInBoundsPtrAdd(operand(access, 0), operand(access, 1));
}

llvm::Value* HostTarget::lower_load(const ir::Node& node) {
  const ir::Element element = node.attributes.element;
  llvm::LoadInst* access = in_class(node.attributes.number, builder().CreateLoad(type_of(element), address_of(node)));
  if (node.attributes.ordered) {
    access->setAtomic(kSequential);
  } else {
    access->setAlignment(llvm::Align(1));
  }
  if (ir::size_of(element) >= 4) return access;
  return builder().CreateIntCast(access, builder().getInt32Ty(), /*isSigned=*/element != ir::Element::U16);
}

void HostTarget::lower_store(const ir::Node& node) {
  const ir::Element element = node.attributes.element;
  llvm::Value* value = operand(node, 2);
  if (ir::size_of(element) < 4) value = builder().CreateTrunc(value, type_of(element));
  llvm::StoreInst* access = in_class(node.attributes.number, builder().CreateStore(value, address_of(node)));
  if (node.attributes.ordered) {
    access->setAtomic(kSequential);
  } else if (element == ir::Element::Ref && !node.operand(2)->is_constant()) {
    // It may publish an object, whose class and final fields have to be written first.
    access->setAtomic(llvm::AtomicOrdering::Release);
  } else {
    access->setAlignment(llvm::Align(1));
  }
}

llvm::Value* HostTarget::lower_swap(const ir::Node& node) {
  return builder().CreateExtractValue(
      builder().CreateAtomicCmpXchg(address_of(node), operand(node, 2), operand(node, 3), {}, kSequential, kSequential),
      0);
}

/// Pops the thread's free list, as pop_free_list() does.
llvm::Value* HostTarget::lower_new(const ir::Node& node) {
  backends::LlvmBuilder& b = builder();
  const Class& klass = *pointer_in<Class>(node.operand(0));
  llvm::Value* length = klass.is_array() ? operand(node, 1) : b.getInt32(0);
  llvm::Value* bytes = b.CreateAdd(b.CreateMul(b.CreateZExt(length, b.getInt64Ty()), b.getInt64(klass.element_size)),
                                   b.getInt64(klass.is_array() ? kArrayDataOffset : klass.instance_size));
  Join after(lowering_->function(), b.getPtrTy());
  llvm::BasicBlock* slow = lowering_->new_block();
  expect(klass.strength == Strength::Strong ? b.CreateICmpULE(bytes, b.getInt64(kMaxSmallObject)) : b.getFalse(), slow);
  const size_t lists =
      offsetof(Thread, free_lists) + static_cast<size_t>(klass.contents) * sizeof(Thread::free_lists[0]);
  llvm::Value* granules = b.CreateUDiv(b.CreateAdd(bytes, b.getInt64(kGranule - 1)), b.getInt64(kGranule));
  Pointer head = b.CreateGEP(b.getPtrTy(), at(thread_, lists), granules);
  Pointer object = load(b.getPtrTy(), head, 0);
  expect(b.CreateIsNotNull(object), slow);
  // The collector follows the list from the thread, so the object leaves it before its link is overwritten.
  in_class(kVmMemory, b.CreateStore(load(b.getPtrTy(), object, 0), head, /*isVolatile=*/true));
  in_class(kVmMemory, b.CreateStore(operand(node, 0), object, /*isVolatile=*/true));
  if (klass.is_array()) store(object, offsetof(Object, length), length);
  after.jump(b, {object});

  b.SetInsertPoint(slow);
  Pointer made = call(runtime_.allocate, b.getPtrTy(), {operand(node, 0), length});
  leave_unless(b.CreateIsNotNull(made), ir::state_of(node));
  after.jump(b, {made});
  return after.enter(b).front();
}

void HostTarget::lower_monitor(const ir::Node& node) {
  backends::LlvmBuilder& b = builder();
  const bool enters = node.op == Op::MonitorEnter;
  Pointer object = operand(node, 0);
  llvm::Value* from = b.getInt32(0);
  llvm::Value* to = load(b.getInt32Ty(), thread_, offsetof(Thread, lock_id));
  if (!enters) std::swap(from, to);
  llvm::Value* swap = b.CreateAtomicCmpXchg(at(object, offsetof(Object, lock)), from, to, {}, kSequential, kSequential);
  llvm::BasicBlock* slow = lowering_->new_block();
  llvm::BasicBlock* after = expect(b.CreateExtractValue(swap, 1), slow);
  b.SetInsertPoint(slow);
  if (enters) {
    show_position(node);
    call(runtime_.enter_monitor, b.getVoidTy(), {thread_, object});
  } else {
    llvm::Value* was_owner = call(runtime_.exit_monitor, b.getInt1Ty(), {thread_, object});
    if (const ir::Value* state = ir::state_of(node)) leave_unless(was_owner, state);
  }
  b.CreateBr(after);
  b.SetInsertPoint(after);
}

}  // namespace landspout::jvm::jit
