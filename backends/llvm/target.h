// What the shared lowering asks of the machine that it generates code for.
#pragma once
#include <llvm/IR/IRBuilder.h>

#include "ir/graph.h"

namespace landspout::backends {

class Lowering;
using LlvmBuilder = llvm::IRBuilder<>;
using LlvmValues = llvm::SmallVector<llvm::Value*, 4>;
using LlvmOperands = llvm::ArrayRef<llvm::Value*>;

/// The defaults suit a CPU. Those for which a CPU has no meaning throw InternalError.
class Target {
 public:
  virtual ~Target() = default;

  /// Of pointers to buffers. A Private buffer is always a stack slot, cast to this space if need be.
  virtual unsigned address_space(ir::Space /*space*/) const { return 0; }
  /// By default it has the IR function's name, parameters (Bool is i1) and results. Override it to set a calling
  /// convention and attributes, or together with parameters() for another signature.
  virtual llvm::Function* declare(Lowering& lowering);
  /// The values of the IR function's parameters. The builder is in the entry block.
  virtual LlvmValues parameters(Lowering& lowering);
  /// Sees every node first. Returns true if it has emitted the node and bound its results.
  virtual bool lower(Lowering& /*lowering*/, const ir::Node& /*node*/) { return false; }

  /// Both are i32.
  virtual llvm::Value* group_id(LlvmBuilder& builder, int dimension);
  virtual llvm::Value* local_id(LlvmBuilder& builder, int dimension);
  virtual void barrier(LlvmBuilder& builder);
  virtual void fence(LlvmBuilder& builder);
  /// The value and the result are i32: the lowering splits other types.
  virtual llvm::Value* shuffle(LlvmBuilder& builder, llvm::Value* value, llvm::Value* lane);
  /// The values have had C's promotions: they are i32, i64 or double.
  virtual void print(LlvmBuilder& builder, const std::string& format, LlvmOperands values);

  /// C's function for a Math1 or Math2 operation, or fmod for Rem. The lowering adds Java's special cases.
  /// The operands are vectors only in a target that made them so.
  virtual llvm::Value* math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, bool relaxed);
  /// Whether llvm.minimum and llvm.maximum keep NaN and order the zeros. If not, they are made of comparisons.
  virtual bool has_exact_min_max(const llvm::Type& /*type*/) const { return true; }

  /// Whether other threads see the space. If not, its atomics are plain loads and stores.
  virtual bool is_shared(ir::Space space) const { return space != ir::Space::Private; }
  /// Asked for what LLVM's atomicrmw can express. If false, a loop of compare-and-swap does it.
  virtual bool has_atomic(ir::Op /*combiner*/, ir::Type /*type*/, ir::Space /*space*/) const { return true; }
  /// The name of the synchronization scope of atomics in the space; empty for the whole system.
  virtual llvm::StringRef atomic_scope(ir::Space /*space*/) const { return ""; }
};

/// Calls an external function, which is declared from the arguments' types on first use.
llvm::CallInst* call_external(LlvmBuilder& builder, llvm::StringRef name, llvm::Type* result, LlvmOperands arguments,
                              llvm::CallingConv::ID convention = llvm::CallingConv::C);

/// As call_external, for a function whose result depends on its arguments alone.
llvm::CallInst* call_pure(LlvmBuilder& builder, llvm::StringRef name, llvm::Type* result, LlvmOperands arguments,
                          llvm::CallingConv::ID convention = llvm::CallingConv::C);

/// Calls an external function that has printf's signature.
void call_printf(LlvmBuilder& builder, llvm::StringRef name, const std::string& format, LlvmOperands values);

/// The name of the double form of Target::math's function in C: "sin", "fmod".
std::string c_name_of(ir::Op op);

/// The mangled name of an OpenCL function of floats and doubles: "_Z3sinf".
std::string opencl_name_of(const std::string& function, LlvmOperands arguments);

}  // namespace landspout::backends
