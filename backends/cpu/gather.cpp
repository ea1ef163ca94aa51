#include "backends/cpu/gather.h"

#include <llvm/Analysis/VectorUtils.h>

#include "backends/llvm/memory.h"

namespace landspout::backends::cpu {
namespace {
using llvm::Value;

constexpr int kWordBytes = 4;
constexpr int kPageBytes = 4096;
constexpr int kWordsInRegister = 16;  // With AVX-512.

class Gather {
 public:
  Gather(Lanes& lanes, const ir::Value* buffer, const Varying& index)
      : lanes_(lanes),
        builder_(lanes.builder),
        buffer_(buffer),
        size_(ir::size_of(buffer->buffer.element)),
        may_be_close_(index.follows_index && buffer->buffer.space == ir::Space::Global && !index.progression &&
                      lanes.target.has_cheap_masks() && lanes.width >= kWordsInRegister) {}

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

  /// The window starts at the first lane's word. It may pass the buffer's end, but not the end of that word's page.
  Value* register_of_words(Value* base, Value* indices, Value* mask) const {
    llvm::Type* type = indices->getType();
    indices = builder_.CreateFreeze(indices);
    Value* first = builder_.CreateExtractElement(indices, uint64_t{0});
    Value* window = builder_.CreateGEP(builder_.getInt32Ty(), base, first);
    Value* places = builder_.CreateSub(indices, builder_.CreateVectorSplat(kWordsInRegister, first));
    Value* is_outside = builder_.CreateICmpUGE(places, llvm::ConstantInt::get(type, 2 * kWordsInRegister));
    Value* in_page = builder_.CreateAnd(builder_.CreatePtrToInt(window, builder_.getInt32Ty()), kPageBytes - 1);
    Value* fits = builder_.CreateAnd(
        {builder_.CreateExtractElement(mask, uint64_t{0}),
         builder_.CreateICmpULE(in_page, builder_.getInt32(kPageBytes - 2 * kWordsInRegister * kWordBytes)),
         builder_.CreateNot(builder_.CreateOrReduce(builder_.CreateAnd(is_outside, mask)))});
    const auto permuted = [&] {
      const auto half = [&](unsigned number) {
        return marked(builder_.CreateAlignedLoad(type, builder_.CreateConstGEP1_32(type, window, number),
                                                 llvm::Align(kWordBytes)));
      };
      return LlvmValues{call_pure(builder_, "llvm.x86.avx512.vpermi2var.d.512", type, {half(0), places, half(1)})};
    };
    const auto gathered = [&] { return LlvmValues{gather(builder_.getInt32Ty(), base, indices, mask)}; };
    return choose(builder_, fits, permuted, gathered).front();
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
