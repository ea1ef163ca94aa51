#pragma once
#include "backends/llvm/target.h"

namespace landspout::backends::cpu {

/// Lowers one kernel to the function that abi.h describes.
class CpuTarget : public Target {
 public:
  CpuTarget(int vector_bytes, bool vectorizes) : vector_bytes_(vector_bytes), vectorizes_(vectorizes) {}

  llvm::Function* declare(Lowering& lowering) override;
  LlvmValues parameters(Lowering& lowering) override;
  bool lower(Lowering& lowering, const ir::Node& node) override;
  llvm::Value* group_id(LlvmBuilder& builder, int dimension) override;
  llvm::Value* local_id(LlvmBuilder& builder, int /*dimension*/) override { return builder.getInt32(0); }
  void print(LlvmBuilder& builder, const std::string& format, LlvmOperands values) override;
  llvm::Value* math(LlvmBuilder& builder, ir::Op op, LlvmOperands operands, bool relaxed) override;
  bool is_shared(ir::Space space) const override { return space == ir::Space::Global; }

  int vector_bytes() const { return vector_bytes_; }
  /// AVX-512 stores under a mask as fast as without.
  bool has_cheap_masks() const { return vector_bytes_ == 64; }
  /// Room for `count` cells. A kernel may run on a Java thread's small stack, so all but a little goes to scratch.
  llvm::Value* reserve(Lowering& lowering, llvm::Type* cell, uint64_t count);
  /// Room for `copies` of an Alloc's buffer.
  llvm::Value* reserve(Lowering& lowering, const ir::Node& alloc, int copies);
  void publish_scratch_size(llvm::Module& module) const;

 private:
  int vector_bytes_;
  bool vectorizes_;
  uint64_t stack_bytes_ = 0;
  uint64_t scratch_bytes_ = 0;
};

}  // namespace landspout::backends::cpu
