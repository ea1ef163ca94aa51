#include "vm/jvm/jit/compiler/host_target.h"

#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

#include "ir/analysis/heap.h"
#include "ir/walk.h"

namespace landspout::jvm::jit {
namespace {

using ir::Op;

size_t slots_of(const ir::Value* value) { return value->type == ir::Type::I64 || value->type == ir::Type::F64 ? 2 : 1; }

size_t slots_needed(const ir::Function& function) {
  size_t most = 1;
  ir::walk(function.body(), [&](const ir::Node* node) {
    size_t count = 0;
    for (const ir::Value* operand : node->operands()) {
      if (node->op == Op::Invoke) count += slots_of(operand);
      if (node->op == Op::FrameState && !operand->is_constant()) ++count;
    }
    most = std::max(most, count);
  });
  return most;
}

bool shows_position(const ir::Node* node) {
  return node->op == Op::Invoke || node->op == Op::MonitorEnter || node->op == Op::Fence;
}

}  // namespace

llvm::Function* HostTarget::declare(backends::Lowering& lowering) {
  lowering_ = &lowering;
  llvm::Type* ptr = builder().getPtrTy();
  auto* function = llvm::Function::Create(llvm::FunctionType::get(builder().getInt64Ty(), {ptr, ptr, ptr}, false),
                                          llvm::Function::ExternalLinkage, lowering.source().name, lowering.module());
  function->setDoesNotThrow();
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);  // Unsafe adds addresses to it.
  return function;
}

backends::LlvmValues HostTarget::parameters(backends::Lowering& lowering) {
  thread_ = lowering.function().getArg(0);
  slots_ = lowering.stack_slot(builder().getInt64Ty(), slots_needed(lowering.source()));
  if (code_.loop_bci == kWholeMethod && ir::contains(lowering.source().body(), Op::Invoke)) check_stack();
  // The method on the stack keeps its class loaded, and so this code.
  if (code_.method->owner->lifetime.is_limited()) {
    builder().CreateStore(lowering.function().getArg(2), lowering.stack_slot(builder().getPtrTy(), 1),
                          /*isVolatile=*/true);
  }
  if (!ir::collect_if(lowering.source().body(), shows_position).empty()) link_frame();
  return {thread_, lowering.function().getArg(1)};
}

/// The interpreter knows how to throw StackOverflowError.
void HostTarget::check_stack() {
  llvm::Value* limit = load(builder().getPtrTy(), thread_, offsetof(Thread, stack_limit));
  llvm::BasicBlock* overflow = lowering_->new_block();
  llvm::BasicBlock* rest = expect(builder().CreateICmpUGE(slots_, limit), overflow);
  builder().SetInsertPoint(overflow);
  const backends::LlvmValues arguments(llvm::make_pointer_range(lowering_->function().args()));
  llvm::CallInst* result = call(runtime_.interpret, builder().getInt64Ty(), arguments);
  result->setTailCallKind(llvm::CallInst::TCK_NoTail);
  builder().CreateRet(result);
  builder().SetInsertPoint(rest);
}

void HostTarget::link_frame() {
  frame_ = lowering_->stack_slot(builder().getPtrTy(), sizeof(Frame) / sizeof(void*));
  caller_ = load(builder().getPtrTy(), thread_, offsetof(Thread, top_frame));
  // Another thread may walk the frame at any time.
  builder().CreateStore(caller_, at(frame_, offsetof(Frame, caller)), /*isVolatile=*/true);
  builder().CreateStore(pointer(0), at(frame_, offsetof(Frame, method)), /*isVolatile=*/true);
  builder().CreateStore(pointer(0), at(frame_, offsetof(Frame, position)), /*isVolatile=*/true);
  builder().CreateStore(frame_, at(thread_, offsetof(Thread, top_frame)), /*isVolatile=*/true);
}

void HostTarget::unlink_frame() {
  if (frame_) builder().CreateStore(caller_, at(thread_, offsetof(Thread, top_frame)), /*isVolatile=*/true);
}

void HostTarget::show_position(const ir::Node& node) {
  builder().CreateStore(pointer(node.attributes.number), at(frame_, offsetof(Frame, position)), /*isVolatile=*/true);
}

bool HostTarget::lower(backends::Lowering& lowering, const ir::Node& node) {
  llvm::Value* result = nullptr;
  switch (node.op) {
    case Op::FrameState: break;
    case Op::Header: result = lower_header(node); break;
    case Op::IsSubtype: result = lower_subtype_test(node); break;
    case Op::HeapLoad: result = lower_load(node); break;
    case Op::HeapStore: lower_store(node); break;
    case Op::HeapSwap: result = lower_swap(node); break;
    case Op::New: result = lower_new(node); break;
    case Op::MonitorEnter:
    case Op::MonitorExit: lower_monitor(node); break;
    case Op::Fence: lower_fence(node); break;
    case Op::Invoke: lower_invoke(node); break;
    case Op::KeepAlive: builder().CreateIntrinsic(llvm::Intrinsic::fake_use, {operand(node, 0)}); break;
    case Op::Guard:
      leave_unless(operand(node, 0), ir::state_of(node), static_cast<Guess>(node.attributes.number));
      break;
    case Op::Compute:
      if (node.attributes.number == reinterpret_cast<int64_t>(runtime_.select)) {
        result = lower_selection(node);
        break;
      }
      result = call_pointer(pointer(node.attributes.number), lowering.type_of(node.result()),
                            lowering.values(node.operands()));
      llvm::cast<llvm::CallInst>(result)->setDoesNotAccessMemory();
      break;
    case Op::Return: unlink_frame(); return false;
    default: return false;
  }
  if (result) lowering.bind(node.result(), result);
  return true;
}

/// On x86-64 only a full fence needs an instruction.
void HostTarget::lower_fence(const ir::Node& node) {
  const auto restrain_compiler = [&] {
    builder().CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
  };
  restrain_compiler();
  show_position(node);
  if (node.attributes.ordered) {
    builder().CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
  } else {
    restrain_compiler();
  }
}

void HostTarget::store_slot(size_t index, llvm::Value* value) { store(slots_, index * sizeof(Slot), value); }

void HostTarget::lower_invoke(const ir::Node& node) {
  const ir::Value* state = ir::state_of(node);
  size_t slot = 0;
  for (size_t i = 1; i < node.operands().size() && node.operand(i) != state; ++i) {
    llvm::Value* argument = operand(node, i);
    // The interpreter copies whole slots, which is slow after a narrower store.
    if (ir::bit_width(node.operand(i)->type) == 32) {
      argument =
          builder().CreateZExt(builder().CreateBitCast(argument, builder().getInt32Ty()), builder().getInt64Ty());
    }
    store_slot(slot, argument);
    slot += slots_of(node.operand(i));
  }
  show_position(node);
  Pointer entry = load(builder().getPtrTy(), operand(node, 0), offsetof(Method, entry));
  llvm::Value* result = call_pointer(entry, builder().getInt64Ty(), {thread_, slots_, operand(node, 0)});
  const StateLayout* layout = state ? &layouts_.at(state->node->attributes.number) : nullptr;
  if (!layout || !layout->frames.empty()) {
    leave_unless(builder().CreateIsNull(load(builder().getPtrTy(), thread_, offsetof(Thread, exception))), state,
                 layout ? layout->guess : kNoGuess);
  }
  if (node.results().empty()) return;
  result = builder().CreateTrunc(result, builder().getIntNTy(ir::bit_width(node.result()->type)));
  lowering_->bind(node.result(), builder().CreateBitOrPointerCast(result, lowering_->type_of(node.result())));
}

void HostTarget::leave_unless(llvm::Value* condition, const ir::Value* state, Guess guess) {
  Join& exit = exit_for(state);
  exit.add_edge(builder().GetInsertBlock(), {builder().getInt32(guess)});
  expect(condition, exit.block());
}

HostTarget::Join& HostTarget::exit_for(const ir::Value* state) {
  const auto [entry, is_new] = exits_.try_emplace(state, lowering_->function(), builder().getInt32Ty());
  if (!is_new) return entry->second;
  const llvm::IRBuilderBase::InsertPointGuard come_back(builder());
  llvm::Value* guess = entry->second.enter(builder()).front();
  if (state) {
    emit_side_exit(*state->node, guess);
  } else {
    unlink_frame();
    builder().CreateRet(builder().getInt64(0));
  }
  return entry->second;
}

void HostTarget::emit_side_exit(const ir::Node& state, llvm::Value* guess) {
  SideExit& exit = code_.exits.emplace_back(&code_, layouts_.at(state.attributes.number));
  size_t slot = 0;
  for (const ir::Value* value : state.operands()) {
    exit.operands.push_back(value->is_constant() ? std::optional<Slot>(value->bits) : std::nullopt);
    if (!value->is_constant()) store_slot(slot++, lowering_->value(value));
  }
  const bool is_first = !common_exit_;
  if (is_first)
    common_exit_.emplace(lowering_->function(), llvm::ArrayRef<llvm::Type*>{builder().getPtrTy(), guess->getType()});
  common_exit_->jump(builder(), {pointer(reinterpret_cast<int64_t>(&exit)), guess});
  if (!is_first) return;
  const backends::LlvmValues which = common_exit_->enter(builder());
  Pointer caller = frame_ ? caller_ : load(builder().getPtrTy(), thread_, offsetof(Thread, top_frame));
  builder().CreateRet(call(runtime_.leave, builder().getInt64Ty(),
                           {which[0], which[1], slots_, caller, lowering_->function().getArg(1)}));
}

HostTarget::Pointer HostTarget::pointer(int64_t address) {
  return llvm::ConstantExpr::getIntToPtr(builder().getInt64(address), builder().getPtrTy());
}

llvm::CallInst* HostTarget::call_pointer(Pointer function, llvm::Type* result, backends::LlvmOperands arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* made = builder().CreateCall(llvm::FunctionType::get(result, types, false), function, arguments);
  made->setDoesNotThrow();
  return made;
}

}  // namespace landspout::jvm::jit
