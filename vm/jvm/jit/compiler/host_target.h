// Lowers the Java heap's operations to LLVM IR, as a function with the signature of an Entry.
#pragma once

#include <unordered_map>

#include "backends/llvm/lowering.h"
#include "vm/jvm/jit/runtime.h"

namespace landspout::jvm::jit {

class HostTarget : public backends::Target {
 public:
  HostTarget(const Runtime& runtime, Code& code, const std::vector<StateLayout>& layouts)
      : runtime_(runtime), code_(code), layouts_(layouts) {}

  llvm::Function* declare(backends::Lowering& lowering) override;
  backends::LlvmValues parameters(backends::Lowering& lowering) override;
  bool lower(backends::Lowering& lowering, const ir::Node& node) override;

 private:
  using Join = backends::Join;
  using Pointer = llvm::Value*;

  // host_target.cpp: the frame, calls and exits.
  void check_stack();
  void link_frame();
  void unlink_frame();
  void show_position(const ir::Node& node);
  void lower_fence(const ir::Node& node);
  void lower_invoke(const ir::Node& node);
  /// Without a state, the method returns with its pending exception.
  void leave_unless(llvm::Value* condition, const ir::Value* state, Guess guess = kNoGuess);
  Join& exit_for(const ir::Value* state);
  void emit_side_exit(const ir::Node& state, llvm::Value* guess);
  void store_slot(size_t index, llvm::Value* value);

  // host_objects.cpp
  llvm::Value* lower_header(const ir::Node& node);
  llvm::Value* lower_subtype_test(const ir::Node& node);
  llvm::Value* lower_selection(const ir::Node& node);
  Pointer first_table(Pointer klass, const Class& interface);
  llvm::Value* lower_load(const ir::Node& node);
  void lower_store(const ir::Node& node);
  llvm::Value* lower_swap(const ir::Node& node);
  llvm::Value* lower_new(const ir::Node& node);
  void lower_monitor(const ir::Node& node);
  Pointer address_of(const ir::Node& access);
  llvm::Type* type_of(ir::Element element);
  template <typename Access>
  Access* in_class(int64_t alias_class, Access* access) {
    if (alias_class != 0) access->setMetadata(llvm::LLVMContext::MD_tbaa, tag_of(alias_class));
    return access;
  }
  llvm::MDNode* tag_of(int64_t alias_class);
  /// These access the VM's own structures.
  llvm::Value* load(llvm::Type* type, Pointer structure, size_t offset);
  void store(Pointer structure, size_t offset, llvm::Value* value);
  /// Goes on if the condition holds, which it nearly always does.
  llvm::BasicBlock* expect(llvm::Value* condition, llvm::BasicBlock* otherwise);

  backends::LlvmBuilder& builder() { return lowering_->builder(); }
  llvm::Value* operand(const ir::Node& node, size_t i) const { return lowering_->value(node.operand(i)); }
  Pointer pointer(int64_t address);
  Pointer at(Pointer structure, size_t offset) { return builder().CreatePtrAdd(structure, builder().getInt64(offset)); }
  template <typename Function>
  llvm::CallInst* call(Function* function, llvm::Type* result, backends::LlvmOperands arguments) {
    return call_pointer(pointer(reinterpret_cast<int64_t>(function)), result, arguments);
  }
  llvm::CallInst* call_pointer(Pointer function, llvm::Type* result, backends::LlvmOperands arguments);

  const Runtime& runtime_;
  Code& code_;
  const std::vector<StateLayout>& layouts_;
  backends::Lowering* lowering_ = nullptr;
  Pointer thread_ = nullptr;
  Pointer slots_ = nullptr;   // For the arguments of calls, and the operands of side exits.
  Pointer frame_ = nullptr;   // Null if nothing in the code needs to be seen on the stack.
  Pointer caller_ = nullptr;  // The frame below.
  std::unordered_map<const ir::Value*, Join> exits_;
  std::optional<Join> common_exit_;
};

}  // namespace landspout::jvm::jit
