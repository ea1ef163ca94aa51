#include "backends/cpu/gather.h"

#include <llvm/Analysis/VectorUtils.h>

#include "backends/llvm/memory.h"

namespace landspout::backends::cpu {
namespace {
using llvm::Value;

constexpr int kWordBytes = 4;
constexpr int kWordsInRegister = 16;  // With AVX-512.

class Gather {
 public:
  Gather(Lanes& lanes, const ir::Value* buffer, const Varying& index)
      : lanes_(lanes),
        builder_(lanes.builder),
        buffer_(buffer),
        size_(ir::size_of(buffer->buffer.element)),
        may_be_close_(index.follows_index && !index.progression && lanes.target.has_cheap_masks() &&
                      lanes.width >= kWordsInRegister) {}

  Value* cells(Value* indices) const {
    llvm::Type* cell = cell_type(builder_.getContext(), buffer_->buffer.element);
    Value* base = lanes_.lowering.value(buffer_);
    if (size_ < kWordBytes && lanes_.target.has_cheap_masks())
      return builder_.CreateTrunc(within_words(base, indices), lanes_.vector_of(cell));
    if (size_ == kWordBytes && may_be_close_)
      return builder_.CreateBitCast(words(base, indices), lanes_.vector_of(cell));
    return gather(cell, base, indices, lanes_.full_mask());
  }

 private:
  Value* marked(llvm::Instruction* load) const {
    lanes_.lowering.mark_access(load, buffer_);
    return load;
  }

  Value* gather(llvm::Type* cell, Value* base, Value* indices, Value* mask) const {
    llvm::Type* type = indices->getType()->getWithNewType(cell);
    return marked(builder_.CreateMaskedGather(type, builder_.CreateGEP(cell, base, indices),
                                              llvm::Align(cell->getScalarSizeInBits() / 8), mask,
                                              llvm::Constant::getNullValue(type)));
  }

  /// No instruction gathers bytes or shorts. The aligned word around one lies in the same page, so it can be read.
  Value* within_words(Value* base, Value* indices) const {
    const int per_word = kWordBytes / size_;
    Value* excess = builder_.CreateAnd(builder_.CreatePtrToInt(base, builder_.getInt32Ty()), kWordBytes - 1);
    Value* cells = builder_.CreateAdd(indices, lanes_.splat(builder_.CreateUDiv(excess, builder_.getInt32(size_))));
    Value* around = words(builder_.CreatePtrAdd(base, builder_.CreateNeg(excess)),
                          builder_.CreateLShr(cells, std::countr_zero<unsigned>(per_word)));
    return builder_.CreateLShr(
        around, builder_.CreateShl(builder_.CreateAnd(cells, per_word - 1), std::countr_zero<unsigned>(8 * size_)));
  }

  Value* words(Value* base, Value* indices) const {
    if (!may_be_close_) return gather(builder_.getInt32Ty(), base, indices, lanes_.full_mask());
    LlvmValues parts;
    for (int first = 0; first < lanes_.width; first += kWordsInRegister) {
      const auto part = llvm::createSequentialMask(first, kWordsInRegister, 0);
      parts.push_back(register_of_words(base, builder_.CreateShuffleVector(indices, part),
                                        builder_.CreateShuffleVector(lanes_.full_mask(), part)));
    }
    return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(builder_, parts);
  }

  Value* register_of_words(Value* base, Value* indices, Value* mask) const {
    llvm::Type* type = indices->getType();
    const auto active_or = [&](int32_t idle) {
      return builder_.CreateSelect(mask, indices, llvm::ConstantInt::get(type, idle));
    };
    Value* lowest = builder_.CreateIntMinReduce(active_or(INT32_MAX));
    Value* span = builder_.CreateSub(builder_.CreateIntMaxReduce(active_or(0)), lowest);
    const auto permuted = [&] {
      const auto window = [&](int start) {
        Value* places = builder_.CreateAdd(builder_.CreateStepVector(type), llvm::ConstantInt::get(type, start));
        Value* wanted = builder_.CreateICmpULE(places, builder_.CreateVectorSplat(kWordsInRegister, span));
        Value* first = builder_.CreateConstGEP1_32(builder_.getInt32Ty(),
                                                   builder_.CreateGEP(builder_.getInt32Ty(), base, lowest), start);
        return marked(builder_.CreateMaskedLoad(type, first, llvm::Align(kWordBytes), wanted,
                                                llvm::Constant::getNullValue(type)));
      };
      Value* places =
          builder_.CreateFreeze(builder_.CreateSub(indices, builder_.CreateVectorSplat(kWordsInRegister, lowest)));
      return LlvmValues{
          call_pure(builder_, "llvm.x86.avx512.vpermi2var.d.512", type, {window(0), places, window(kWordsInRegister)})};
    };
    return choose(builder_, builder_.CreateICmpULT(span, builder_.getInt32(2 * kWordsInRegister)), permuted,
                  [&] { return LlvmValues{gather(builder_.getInt32Ty(), base, indices, mask)}; })
        .front();
  }

  Lanes& lanes_;
  LlvmBuilder& builder_;
  const ir::Value* buffer_;
  int size_;
  bool may_be_close_;
};

}  // namespace

Value* emit_gather(Lanes& lanes, const ir::Value* buffer, const Varying& index) {
  return Gather(lanes, buffer, index).cells(index.vector);
}

}  // namespace landspout::backends::cpu
