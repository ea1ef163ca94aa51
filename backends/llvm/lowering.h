// The one translation from an IR function to LLVM IR. A Target supplies what differs between machines, and may take
// over any node, using the methods here.
#pragma once
#include <unordered_map>

#include "backends/llvm/target.h"

namespace landspout::backends {

/// A block that several edges reach, each with values.
class Join {
 public:
  Join(llvm::Function& function, llvm::ArrayRef<llvm::Type*> types);

  llvm::BasicBlock* block() const { return block_; }
  /// Ends the builder's block with a branch here.
  llvm::BranchInst* jump(LlvmBuilder& builder, LlvmOperands values);
  /// Records the values of an edge that the caller makes.
  void add_edge(llvm::BasicBlock* from, LlvmOperands values);
  /// Moves the builder here, and gives the merged values.
  LlvmValues enter(LlvmBuilder& builder);

 private:
  llvm::BasicBlock* block_;
  llvm::SmallVector<llvm::PHINode*, 4> phis_;
};

class Lowering {
 public:
  Lowering(const ir::Function& source, llvm::Module& module, Target& target);

  /// Adds the function to the module.
  llvm::Function* run();

  const ir::Function& source() const { return source_; }
  llvm::Module& module() const { return module_; }
  llvm::LLVMContext& context() const { return builder_.getContext(); }
  llvm::Function& function() const { return *function_; }
  LlvmBuilder& builder() { return builder_; }
  Target& target() const { return target_; }

  llvm::Type* type_of(ir::Type type) const;
  llvm::Type* type_of(const ir::Value* value) const;
  llvm::Value* constant(ir::Type type, ir::Bits bits) const;
  llvm::Value* value(const ir::Value* value) const;
  LlvmValues values(std::span<ir::Value* const> values) const;
  void bind(const ir::Value* value, llvm::Value* lowered) { values_[value->id] = lowered; }
  void bind(std::span<ir::Value* const> values, LlvmOperands lowered);

  /// Offers the node to the target, and lowers it if the target declines.
  void lower(const ir::Node& node);
  /// Lowers the node without asking the target, which is still asked about its contents.
  void lower_default(const ir::Node& node);

  llvm::BasicBlock* new_block() const { return llvm::BasicBlock::Create(context(), "", function_); }
  /// Room for `count` values in the function's frame.
  llvm::AllocaInst* stack_slot(llvm::Type* type, uint64_t count = 1, uint64_t alignment = 1);
  /// Tells LLVM which buffers a memory access cannot touch.
  void mark_access(llvm::Instruction* access, const ir::Value* buffer);

 private:
  /// Where the terminators that leave a structured node go.
  struct Exits {
    Join* yield = nullptr;
    Join* leave = nullptr;
  };

  Join join_for(std::span<ir::Value* const> values) const;
  void lower(const ir::Region& region);
  void lower_if(const ir::Node& node);
  void lower_block(const ir::Node& node);
  void lower_loop(const ir::Node& node);
  void lower_for(const ir::Node& node);
  void lower_return(const ir::Node& node);
  void lower_shuffle(const ir::Node& node);
  void lower_print(const ir::Node& node);
  void create_alias_scopes();

  const ir::Function& source_;
  llvm::Module& module_;
  Target& target_;
  LlvmBuilder builder_;
  llvm::Function* function_ = nullptr;
  std::vector<llvm::Value*> values_;
  std::unordered_map<const ir::Node*, Exits> exits_;
  std::unordered_map<const ir::Value*, llvm::AAMDNodes> alias_scopes_;
};

llvm::SmallVector<llvm::Type*> types_of(LlvmOperands values);

/// Emits `if (condition) then(); else otherwise();` and merges the values that the two give.
LlvmValues choose(LlvmBuilder& builder, llvm::Value* condition, llvm::function_ref<LlvmValues()> then,
                  llvm::function_ref<LlvmValues()> otherwise);

/// Emits a loop of `count` rounds, at least one, that LLVM will not unroll. `round` gets the number of the round and
/// what the one before gave.
LlvmValues repeat(LlvmBuilder& builder, int count, LlvmOperands initial,
                  llvm::function_ref<LlvmValues(llvm::Value*, LlvmOperands)> round);

/// Asks LLVM to unroll the loop that `back_edge` closes: by `factor`, not at all if it is 1, as it likes if it is 0.
void hint_unroll(llvm::BranchInst* back_edge, int factor);

}  // namespace landspout::backends
