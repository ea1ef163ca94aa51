// The values of one pass over the body of a Lanes loop, in which each lane of a vector stands for one iteration.
#pragma once
#include <optional>
#include <unordered_map>

#include "backends/cpu/cpu_target.h"
#include "backends/llvm/arithmetic.h"
#include "backends/llvm/lowering.h"

namespace landspout::backends::cpu {

/// Lane k holds `first + k * stride`, if `holds` is null or true. All three are scalars.
struct Progression {
  llvm::Value* first = nullptr;
  llvm::Value* stride = nullptr;
  llvm::Value* holds = nullptr;

  std::optional<int64_t> constant_stride() const;
};

/// A value that differs between lanes.
struct Varying {
  llvm::Value* vector = nullptr;
  std::optional<Progression> progression;
  bool follows_index = false;  ///< The lanes differ by arithmetic on the index alone.
};

/// A value that is the same in all lanes stays a scalar, and the Lowering keeps it.
class Lanes {
 public:
  Lanes(Lowering& scalar_lowering, CpuTarget& cpu, int lane_count)
      : lowering(scalar_lowering), builder(scalar_lowering.builder()), target(cpu), width(lane_count) {}

  Lowering& lowering;
  LlvmBuilder& builder;
  CpuTarget& target;
  const int width;
  /// The lanes that run the current code, or null for all. Code with effects runs only if there is at least one.
  llvm::Value* mask = nullptr;
  /// If set, nothing has been written yet, and a branch here has other code run these iterations from their start.
  llvm::BasicBlock* at_edge = nullptr;

  llvm::FixedVectorType* vector_of(llvm::Type* scalar) const { return llvm::FixedVectorType::get(scalar, width); }
  llvm::FixedVectorType* mask_type() const { return vector_of(builder.getInt1Ty()); }
  llvm::Value* splat(llvm::Value* scalar) const { return builder.CreateVectorSplat(width, scalar); }
  Varying sequence(llvm::Value* first, llvm::Value* stride) const;

  bool is_uniform(const ir::Value* value) const { return !varying_.contains(value); }
  bool are_uniform(const ir::Values& values) const;
  /// Any value, as if it varied.
  Varying spread(const ir::Value* value) const;
  llvm::Value* vector(const ir::Value* value) const { return spread(value).vector; }
  /// A scalar if it is uniform, else a vector.
  llvm::Value* lowered(const ir::Value* value) const { return is_uniform(value) ? scalar(value) : vector(value); }
  /// Its value in the first active lane.
  llvm::Value* scalar(const ir::Value* value) const;
  void bind(const ir::Value* value, const Varying& varying) { varying_[value] = varying; }
  /// Takes a scalar or a vector.
  void bind(const ir::Value* value, llvm::Value* lowered);

  /// A pure operation in every lane. Integer results keep what is known of their progression.
  Varying apply(const Operation& operation, llvm::ArrayRef<Varying> operands) const;

  llvm::Value* full_mask() const { return mask != nullptr ? mask : llvm::ConstantInt::getTrue(mask_type()); }
  /// The active lanes in which `condition` holds. The others may hold poison.
  llvm::Value* active_where(llvm::Value* condition) const;
  llvm::Value* any(llvm::Value* lanes) const { return builder.CreateIsNotNull(bits_of(lanes)); }
  llvm::Value* first_lane() const;
  llvm::Value* last_lane() const;
  /// `fresh` in the active lanes, `old` in the others.
  llvm::Value* blend(llvm::Value* fresh, llvm::Value* old) const;
  /// Combines all lanes of a vector, always in the same order.
  llvm::Value* reduce(const Operation& combiner, llvm::Value* vector) const;

  /// Emits a loop over the active lanes, in order. `body` gets the lane's number.
  void for_each_lane(llvm::function_ref<void(llvm::Value* lane)> body) const;
  /// Puts a vector in memory, where pick() finds a lane whose number is not constant. A scalar passes through both.
  struct Spilled {
    llvm::Value* scalar_or_slot;
    llvm::Type* element = nullptr;
  };
  Spilled spill(llvm::Value* scalar_or_vector) const;
  llvm::Value* pick(const Spilled& spilled, llvm::Value* lane) const;

 private:
  llvm::Value* bits_of(llvm::Value* lanes) const { return builder.CreateBitCast(lanes, builder.getIntNTy(width)); }
  llvm::Value* lowest_bit(llvm::Value* bits) const;

  std::unordered_map<const ir::Value*, Varying> varying_;
};

}  // namespace landspout::backends::cpu
