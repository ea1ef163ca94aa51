#include "backends/cpu/lane_memory.h"

#include <llvm/Analysis/VectorUtils.h>

#include "backends/cpu/gather.h"
#include "backends/llvm/memory.h"
#include "ir/analysis/affine.h"
#include "ir/fold.h"

namespace landspout::backends::cpu {
namespace {
using ir::Op;
using llvm::Value;

/// Up to this stride, whole vectors and a shuffle beat a gather.
constexpr int64_t kWidestShuffledStride = 4;

/// The nearest store before or after `store`, if only pure nodes lie between and it writes the adjacent element.
const ir::Node* adjacent_store(const ir::Node& store, int direction) {
  const ir::Node* other = &store;
  do {
    other = direction > 0 ? other->next() : other->previous();
  } while (other != nullptr && ir::is_pure(other->op));
  if (other == nullptr || other->op != Op::Store || other->operand(0) != store.operand(0) ||
      other->operands().size() != 3 || other->attributes.ordered) {
    return nullptr;
  }
  const ir::Polynomial gap = ir::Polynomial::of(other->operand(1)) - ir::Polynomial::of(store.operand(1));
  return gap.as_constant() == direction ? other : nullptr;
}

/// The stores to consecutive elements that `store` is one of, such as the lanes of a `Float4`; empty if too many.
llvm::SmallVector<const ir::Node*> record_stores(const ir::Node& store) {
  if (store.operands().size() != 3 || store.attributes.ordered) return {};
  llvm::SmallVector<const ir::Node*> stores = {&store};
  for (const int direction : {-1, 1}) {
    for (const ir::Node* other = adjacent_store(store, direction); other != nullptr;
         other = adjacent_store(*other, direction)) {
      if (std::ssize(stores) == kWidestShuffledStride) return {};
      stores.insert(direction > 0 ? stores.end() : stores.begin(), other);
    }
  }
  return stores;
}

class LaneAccess {
 public:
  LaneAccess(Lanes& lanes, const ir::Node& node, bool is_per_lane)
      : lanes_(lanes),
        builder_(lanes.builder),
        node_(node),
        buffer_(node.operand(0)),
        is_per_lane_(is_per_lane),
        cell_(cell_type(builder_.getContext(), buffer_->buffer.element)),
        alignment_(ir::size_of(buffer_->buffer.element)) {}

  void load() {
    if (has_one_address()) return lanes_.lowering.lower_default(node_);
    for (const ir::Value* result : node_.results()) {
      const Varying index = cell_index(result->index);
      const LlvmValues cells = by_pattern(
          index, true, [&](Value* first, int stride) { return LlvmValues{load_strided(first, stride)}; },
          [&] { return LlvmValues{emit_gather(lanes_, buffer_, index)}; });
      lanes_.bind(result, widen_cell(builder_, cells.front(), buffer_->buffer.element));
    }
  }

  void store() {
    if (store_record()) return;
    for (size_t i = 2; i < node_.operands().size(); ++i) {
      const Varying index = cell_index(static_cast<int>(i - 2));
      Value* cells = narrow_to_cell(builder_, lanes_.vector(node_.operand(i)), buffer_->buffer.element);
      by_pattern(
          index, lanes_.target.has_cheap_masks(),
          [&](Value* first, int stride) { return store_strided(cells, first, stride); },
          [&] { return scatter(cells, index.vector); });
      if (!is_per_lane_) lanes_.at_edge = nullptr;
    }
  }

  void update() {
    const ir::Value* result = node_.result();
    const Op combiner = node_.attributes.combiner;
    if (node_.op != Op::Atomic || !result->uses.empty() || !ir::is_combiner(combiner)) return update_lane_by_lane();
    if (!has_one_address())
      return node_.attributes.role == ir::Role::Unshared ? update_unshared() : update_lane_by_lane();
    Value* identity = lanes_.splat(lanes_.lowering.constant(result->type, ir::identity_of(combiner, result->type)));
    Value* total = lanes_.reduce({combiner, result->type}, lanes_.blend(lanes_.vector(node_.operand(2)), identity));
    emit_access(lanes_.lowering, node_, {base(), lanes_.scalar(node_.operand(1)), total});
  }

 private:
  bool has_one_address() const { return !is_per_lane_ && lanes_.is_uniform(node_.operand(1)); }
  /// Then a whole vector can be read and written back, whatever the mask.
  bool owns_whole_vector() const { return is_per_lane_ && lanes_.is_uniform(node_.operand(1)); }
  Value* base() const { return lanes_.lowering.value(buffer_); }
  Value* address(Value* index) const { return builder_.CreateGEP(cell_, base(), index); }

  Value* marked(llvm::Instruction* instruction) const {
    lanes_.lowering.mark_access(instruction, buffer_);
    return instruction;
  }

  /// If the lanes' records lie end to end, the last store of a record writes them all as one run without gaps.
  bool store_record() {
    const llvm::SmallVector<const ir::Node*> stores = record_stores(node_);
    const int count = static_cast<int>(stores.size());
    if (is_per_lane_ || count < 2 || lanes_.mask != nullptr) return false;
    const Varying index = lanes_.spread(stores.front()->operand(1));
    if (!index.progression || index.progression->holds != nullptr || index.progression->constant_stride() != count)
      return false;
    lanes_.at_edge = nullptr;
    if (stores.back() != &node_) return true;
    llvm::SmallVector<Value*> fields;
    for (const ir::Node* store : stores)
      fields.push_back(narrow_to_cell(builder_, lanes_.vector(store->operand(2)), buffer_->buffer.element));
    Value* records = builder_.CreateShuffleVector(llvm::concatenateVectors(builder_, fields),
                                                  llvm::createInterleaveMask(lanes_.width, count));
    store_run(records, cell_address(builder_, cell_, base(), index.progression->first), nullptr);
    return true;
  }

  Varying cell_index(int offset) const {
    const auto combine = [&](Op op, const Varying& a, int first, int stride) {
      return lanes_.apply({op, ir::Type::I32, true},
                          {a, lanes_.sequence(builder_.getInt32(first), builder_.getInt32(stride))});
    };
    Varying index = lanes_.spread(node_.operand(1));
    if (offset != 0) index = combine(Op::Add, index, offset, 0);
    return is_per_lane_ ? combine(Op::Add, combine(Op::Mul, index, lanes_.width, 0), 0, 1) : index;
  }

  /// Takes the regular way if the lanes' addresses are close and evenly spaced, which may be known only at run time.
  LlvmValues by_pattern(const Varying& index, bool allows_gaps, llvm::function_ref<LlvmValues(Value*, int)> regular,
                        llvm::function_ref<LlvmValues()> irregular) const {
    const std::optional<int64_t> stride = index.progression ? index.progression->constant_stride() : std::nullopt;
    if (!stride || *stride < -1 || *stride > (allows_gaps ? kWidestShuffledStride : 1)) return irregular();
    const auto strided = [&] {
      // If lane 0 is idle, its index may be negative.
      Value* first = index.progression->first;
      return regular(lanes_.mask == nullptr ? cell_address(builder_, cell_, base(), first) : address(first),
                     static_cast<int>(*stride));
    };
    if (index.progression->holds == nullptr) return strided();
    Value* holds = builder_.CreateFreeze(index.progression->holds);
    if (lanes_.at_edge == nullptr) return choose(builder_, holds, strided, irregular);
    llvm::BasicBlock* inside = lanes_.lowering.new_block();
    builder_.CreateCondBr(holds, inside, lanes_.at_edge);
    builder_.SetInsertPoint(inside);
    return strided();
  }

  Value* reversed(Value* vector) const { return vector != nullptr ? builder_.CreateVectorReverse(vector) : nullptr; }
  Value* last_address(Value* first) const {
    return builder_.CreateGEP(cell_, first, builder_.getInt32(1 - lanes_.width));
  }

  /// Puts zeros between the lanes.
  Value* with_gaps(Value* vector, int stride) const {
    llvm::SmallVector<int> chosen(static_cast<size_t>(lanes_.width) * stride, lanes_.width);
    for (int lane = 0; lane < lanes_.width; ++lane) chosen[lane * stride] = lane;
    return builder_.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()), chosen);
  }

  Value* load_run(Value* first, int count, Value* mask) const {
    auto* type = llvm::FixedVectorType::get(cell_, count);
    if (mask == nullptr) return marked(builder_.CreateAlignedLoad(type, first, alignment_));
    return marked(builder_.CreateMaskedLoad(type, first, alignment_, mask, llvm::Constant::getNullValue(type)));
  }

  Value* load_strided(Value* first, int stride) const {
    const int width = lanes_.width;
    if (stride == 0) return lanes_.splat(marked(builder_.CreateLoad(cell_, first)));
    if (stride == 1) return load_run(first, width, owns_whole_vector() ? nullptr : lanes_.mask);
    if (stride == -1) return reversed(load_run(last_address(first), width, reversed(lanes_.mask)));
    if (lanes_.mask != nullptr) {
      Value* run = load_run(first, width * stride, with_gaps(lanes_.mask, stride));
      return builder_.CreateShuffleVector(run, llvm::createStrideMask(0, stride, width));
    }
    // The second half ends at the last lane's element, because the buffer may end there.
    const int half = width * stride / 2;
    Value* second = builder_.CreateGEP(cell_, first, builder_.getInt32(half - (stride - 1)));
    llvm::SmallVector<int> chosen;
    for (int lane = 0; lane < width; ++lane) chosen.push_back(lane * stride + (lane < width / 2 ? 0 : stride - 1));
    return builder_.CreateShuffleVector(load_run(first, half, nullptr), load_run(second, half, nullptr), chosen);
  }

  void store_run(Value* cells, Value* first, Value* mask) const {
    if (mask != nullptr) {
      marked(builder_.CreateMaskedStore(cells, first, alignment_, mask));
    } else {
      marked(builder_.CreateAlignedStore(cells, first, alignment_));
    }
  }

  LlvmValues store_strided(Value* cells, Value* first, int stride) const {
    if (owns_whole_vector()) {
      store_run(lanes_.blend(cells, load_run(first, lanes_.width, nullptr)), first, nullptr);
    } else if (stride == 0) {
      marked(builder_.CreateStore(builder_.CreateExtractElement(cells, lanes_.last_lane()), first));
    } else if (stride == 1) {
      store_run(cells, first, lanes_.mask);
    } else if (stride == -1) {
      store_run(reversed(cells), last_address(first), reversed(lanes_.mask));
    } else {
      store_run(with_gaps(cells, stride), first, with_gaps(lanes_.full_mask(), stride));
    }
    return {};
  }

  LlvmValues scatter(Value* cells, Value* indices) const {
    marked(builder_.CreateMaskedScatter(cells, address(indices), alignment_, lanes_.mask));
    return {};
  }

  /// Lanes with evenly spaced addresses do not meet.
  void update_unshared() {
    const Varying index = cell_index(0);
    const auto one_by_one = [&] { return update_lane_by_lane(), LlvmValues(); };
    const auto all_at_once = [&](Value* first, int stride) {
      if (stride == 0) return one_by_one();
      Value* cells = emit_operation(builder_, lanes_.target, {node_.attributes.combiner, node_.result()->type},
                                    {load_strided(first, stride), lanes_.vector(node_.operand(2))});
      return store_strided(cells, first, stride);
    };
    by_pattern(index, false, all_at_once, one_by_one);
  }

  void update_lane_by_lane() const {
    llvm::SmallVector<Lanes::Spilled> spilled = {{base()}, lanes_.spill(cell_index(0).vector)};
    for (const ir::Value* operand : llvm::drop_begin(node_.operands(), 2))
      spilled.push_back(lanes_.spill(lanes_.lowered(operand)));
    llvm::Type* type = lanes_.lowering.type_of(node_.result());
    const bool is_used = !node_.result()->uses.empty();
    Value* results = is_used ? lanes_.target.reserve(lanes_.lowering, type, lanes_.width) : nullptr;
    lanes_.for_each_lane([&](Value* lane) {
      LlvmValues operands;
      for (const Lanes::Spilled& operand : spilled) operands.push_back(lanes_.pick(operand, lane));
      Value* old = emit_access(lanes_.lowering, node_, operands).front();
      if (is_used) builder_.CreateStore(old, builder_.CreateInBoundsGEP(type, results, lane));
    });
    if (is_used) lanes_.bind(node_.result(), builder_.CreateAlignedLoad(lanes_.vector_of(type), results, alignment_));
  }

  Lanes& lanes_;
  LlvmBuilder& builder_;
  const ir::Node& node_;
  const ir::Value* buffer_;
  bool is_per_lane_;
  llvm::Type* cell_;
  llvm::Align alignment_;
};

}  // namespace

void emit_lane_access(Lanes& lanes, const ir::Node& access, bool is_per_lane) {
  LaneAccess emitter(lanes, access, is_per_lane);
  switch (access.op) {
    case Op::Load: return emitter.load();
    case Op::Store: return emitter.store();
    default: return emitter.update();
  }
}

}  // namespace landspout::backends::cpu
