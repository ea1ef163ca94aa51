#include "backends/cpu/lane_body.h"

#include "backends/cpu/lane_memory.h"
#include "backends/cpu/row_walk.h"
#include "ir/walk.h"

namespace landspout::backends::cpu {
namespace {
using ir::Node;
using ir::Op;
using llvm::Value;

/// A branch this short costs less than the test that would skip it.
constexpr int kLongestUntestedBranch = 16;

/// What follows a structured node.
struct Exit {
  Value* entry_mask = nullptr;
  std::optional<Join> join;  ///< If the lanes leave together.
  // If they do not, they leave their results in slots and wait at `block` for the others.
  llvm::BasicBlock* block = nullptr;
  llvm::AllocaInst* arrived = nullptr;
  llvm::SmallVector<llvm::AllocaInst*> slots;
};

/// One argument of an inner loop.
struct Carried {
  const ir::Value* argument;
  const ir::Value* initial;
  const ir::Value* next;  ///< Null for the index of a For.
  const ir::Value* step;  ///< What is added in each round, if that is all that happens.
  /// All lanes add the same, so one scalar distance from `initial` is carried, and a progression stays one.
  bool is_offset = false;
};

/// For a check, which is an If that only reports a failure and returns, the region that does so.
std::optional<size_t> failing_side(const Node& node) {
  if (node.op != Op::If || !node.results().empty()) return std::nullopt;
  const auto reports = [](const Node* inner) {
    return ir::is_pure(inner->op) || inner->op == Op::Return ||
           (inner->op == Op::Atomic && inner->operand(0)->buffer.space == ir::Space::Global);
  };
  for (const size_t side : {0, 1}) {
    const ir::Region& region = node.region(side);
    const bool fails = region.last()->op == Op::Return && llvm::all_of(region.nodes(), reports);
    if (fails && node.region(1 - side).first()->op == Op::Yield) return side;
  }
  return std::nullopt;
}

class BodyEmitter {
 public:
  BodyEmitter(Lanes& lanes, const Divergence& divergence, const Node& loop)
      : loop_(loop), lanes_(lanes), lowering_(lanes.lowering), builder_(lanes.builder), divergence_(divergence) {}

  LlvmValues emit_body() {
    const ir::Region& body = loop_.region();
    if (divergence_.diverges(loop_)) {
      emit_structure(loop_, [&] { emit_region(body); });
    } else {
      emit_contents(body);
    }
    LlvmValues yielded;
    for (const ir::Value* value : divergence_.diverges(loop_) ? loop_.results() : body.last()->operands())
      yielded.push_back(lanes_.vector(value));
    return yielded;
  }

 private:
  void emit_contents(const ir::Region& region) {
    for (const Node* node = region.first(); node != region.last(); node = node->next()) emit(*node);
  }
  void emit(const Node& node) {
    if (lanes_.at_edge != nullptr && failing_side(node)) return leave_failures_to_other_code(node);
    const bool leaves_trace = lanes_.at_edge != nullptr && has_lasting_effect(node);
    // A loop may come back to its start after a write. Any other node is asked about its contents in turn.
    if (leaves_trace && ir::is_loop(node.op)) lanes_.at_edge = nullptr;
    emit_node(node);
    if (leaves_trace) lanes_.at_edge = nullptr;
  }

  bool has_lasting_effect(const Node& node) const {
    if (ir::is_access(node.op)) return node.op != Op::Load && !divergence_.is_per_lane(node.operand(0));
    if (node.op == Op::Print) return true;
    const auto has_one = [this](const ir::Region* region) {
      return llvm::any_of(region->nodes(), [this](const Node* inner) { return has_lasting_effect(*inner); });
    };
    return !failing_side(node) && llvm::any_of(node.regions(), has_one);
  }

  void leave_failures_to_other_code(const Node& check) {
    llvm::BasicBlock* passed = lowering_.new_block();
    builder_.CreateCondBr(lanes_.any(split(lanes_.vector(check.operand(0)))[*failing_side(check)]), lanes_.at_edge,
                          passed);
    builder_.SetInsertPoint(passed);
  }

  /// Of the lanes that fail, the first is the only one that would have got here in order.
  void emit_failure(const ir::Region& region) {
    for (ir::Value* value : ir::captures_of(*region.owner())) {
      if (!lanes_.is_uniform(value)) lowering_.bind(value, lanes_.scalar(value));
    }
    for (const Node* node = region.first(); node != region.last(); node = node->next()) lowering_.lower_default(*node);
  }

  void emit_node(const Node& node) {
    switch (node.op) {
      case Op::If: return divergence_.diverges(node) ? emit_divergent_if(node) : emit_shared_if(node);
      case Op::Block: return emit_structure(node, [&] { emit_region(node.region()); });
      case Op::Loop:
      case Op::For: return emit_structure(node, [&] { emit_loop(node); });
      case Op::Print: return emit_print(node);
      case Op::Alloc:
        return lowering_.bind(
            node.result(),
            lanes_.target.reserve(lowering_, node, divergence_.is_per_lane(node.result()) ? lanes_.width : 1));
      default: break;
    }
    if (divergence_.is_row_walk(node)) return emit_row_walk(lanes_, node);
    if (ir::is_access(node.op)) return emit_lane_access(lanes_, node, divergence_.is_per_lane(node.operand(0)));
    if (lanes_.are_uniform(node.operands())) return lowering_.lower_default(node);
    llvm::SmallVector<Varying> operands;
    for (const ir::Value* operand : node.operands()) operands.push_back(lanes_.spread(operand));
    lanes_.bind(node.result(), lanes_.apply(Operation::of(node), operands));
  }

  void emit_region(const ir::Region& region) {
    if (region.last()->op == Op::Return && failing_side(*region.owner())) {
      emit_failure(region);
    } else {
      emit_contents(region);
    }
    emit_terminator(*region.last());
  }

  void emit_terminator(const Node& node) {
    if (divergence_.aborts(node)) return lowering_.lower_default(node);
    const Node& left = divergence_.left_by(node);
    if (node.op != Op::Return) leave(left, node.operands());
    if (divergence_.diverges(left)) builder_.CreateBr(when_empty_);
  }

  void emit_print(const Node& node) {
    llvm::SmallVector<Lanes::Spilled> spilled;
    for (const ir::Value* operand : node.operands()) spilled.push_back(lanes_.spill(lanes_.lowered(operand)));
    lanes_.for_each_lane([&](Value* lane) {
      for (auto [operand, source] : llvm::zip(node.operands(), spilled))
        lowering_.bind(operand, lanes_.pick(source, lane));
      lowering_.lower_default(node);
    });
  }

  llvm::Type* type_of(const ir::Value* value) const {
    llvm::Type* scalar = lowering_.type_of(value);
    return divergence_.varies(value) ? lanes_.vector_of(scalar) : scalar;
  }

  /// `value` in the form that `receiver` has.
  Value* shaped_like(const ir::Value* receiver, const ir::Value* value) const {
    return divergence_.varies(receiver) ? lanes_.vector(value) : lanes_.scalar(value);
  }

  /// Emits the contents of a structured node, which end their last block, and then goes on after it.
  void emit_structure(const Node& node, llvm::function_ref<void()> contents) {
    Exit exit{.entry_mask = lanes_.mask};
    exits_[&node] = &exit;
    if (!divergence_.diverges(node)) {
      llvm::SmallVector<llvm::Type*> types;
      for (const ir::Value* result : node.results()) types.push_back(type_of(result));
      if (divergence_.drops_lanes(node)) types.push_back(lanes_.mask_type());
      exit.join.emplace(lowering_.function(), types);
      contents();
      const LlvmValues merged = exit.join->enter(builder_);
      for (auto [result, value] : llvm::zip(node.results(), merged)) lanes_.bind(result, value);
      lanes_.mask = divergence_.drops_lanes(node) ? merged.back() : exit.entry_mask;
      return;
    }
    exit.block = lowering_.new_block();
    exit.arrived = slot(llvm::Constant::getNullValue(lanes_.mask_type()));
    for (const ir::Value* result : node.results()) {
      exit.slots.push_back(slot(llvm::PoisonValue::get(lanes_.vector_of(lowering_.type_of(result)))));
    }
    llvm::BasicBlock* outer = std::exchange(when_empty_, exit.block);
    contents();
    when_empty_ = outer;
    reunite(node, exit);
  }

  llvm::AllocaInst* slot(Value* initial) {
    llvm::AllocaInst* place = lowering_.stack_slot(initial->getType());
    builder_.CreateStore(initial, place);
    return place;
  }
  Value* read(llvm::AllocaInst* place) { return builder_.CreateLoad(place->getAllocatedType(), place); }

  /// The active lanes leave `node`. That ends the block only if they are all its lanes.
  void leave(const Node& node, std::span<ir::Value* const> results) {
    Exit& exit = *exits_.at(&node);
    if (exit.join) {
      LlvmValues values;
      for (auto [receiver, value] : llvm::zip(node.results(), results)) values.push_back(shaped_like(receiver, value));
      if (divergence_.drops_lanes(node)) values.push_back(lanes_.full_mask());
      exit.join->jump(builder_, values);
      return;
    }
    for (auto [place, value] : llvm::zip(exit.slots, results)) {
      builder_.CreateStore(lanes_.blend(lanes_.vector(value), read(place)), place);
    }
    builder_.CreateStore(builder_.CreateOr(read(exit.arrived), lanes_.full_mask()), exit.arrived);
  }

  void reunite(const Node& node, const Exit& exit) {
    builder_.SetInsertPoint(exit.block);
    lanes_.mask = exit.entry_mask;
    if (divergence_.drops_lanes(node)) continue_with(read(exit.arrived));
    if (&node == &loop_) return_unless_all(read(exit.arrived));
    for (auto [result, place] : llvm::zip(node.results(), exit.slots)) {
      Value* vector = read(place);
      lanes_.bind(result,
                  divergence_.varies(result) ? vector : builder_.CreateExtractElement(vector, lanes_.first_lane()));
    }
  }

  void return_unless_all(Value* arrived) {
    llvm::BasicBlock* failed = lowering_.new_block();
    llvm::BasicBlock* next = lowering_.new_block();
    builder_.CreateCondBr(lanes_.any(builder_.CreateXor(arrived, lanes_.full_mask())), failed, next);
    LlvmBuilder(failed).CreateRetVoid();
    builder_.SetInsertPoint(next);
  }

  void continue_with(Value* mask) {
    llvm::BasicBlock* next = lowering_.new_block();
    builder_.CreateCondBr(lanes_.any(mask), next, when_empty_);
    builder_.SetInsertPoint(next);
    lanes_.mask = mask;
  }

  std::array<Value*, 2> split(Value* condition) const {
    return {lanes_.active_where(condition), lanes_.active_where(builder_.CreateNot(condition))};
  }

  void emit_shared_if(const Node& node) {
    emit_structure(node, [&] {
      const ir::Value* condition = node.operand(0);
      const std::array blocks = {lowering_.new_block(), lowering_.new_block()};
      std::array masks = {lanes_.mask, lanes_.mask};
      if (divergence_.varies(condition)) {
        const size_t side = *divergence_.aborting_side(node);
        masks[side] = split(lanes_.vector(condition))[side];
        builder_.CreateCondBr(lanes_.any(masks[side]), blocks[side], blocks[1 - side]);
      } else {
        builder_.CreateCondBr(lanes_.scalar(condition), blocks[0], blocks[1]);
      }
      for (const size_t side : {0, 1}) {
        builder_.SetInsertPoint(blocks[side]);
        lanes_.mask = masks[side];
        emit_region(node.region(side));
      }
    });
  }

  bool needs_test(const ir::Region& region) const {
    int length = 0;
    for (const Node* node = region.first(); node != region.last(); node = node->next()) {
      if (!ir::is_pure(node->op) || ir::is_math(node->op) || ++length > kLongestUntestedBranch) return true;
    }
    return region.last()->op != Op::Yield && region.last()->op != Op::Break;
  }

  void emit_divergent_if(const Node& node) {
    emit_structure(node, [&] {
      const std::array<Value*, 2> masks = split(lanes_.vector(node.operand(0)));
      const std::array ends = {lowering_.new_block(), when_empty_};
      for (const size_t side : {0, 1}) {
        if (side > 0) builder_.SetInsertPoint(ends[0]);
        when_empty_ = ends[side];
        lanes_.mask = masks[side];
        if (needs_test(node.region(side))) continue_with(masks[side]);
        emit_region(node.region(side));
      }
    });
  }

  std::vector<Carried> carried_by(const Node& loop) const {
    const ir::Region& body = loop.region();
    std::vector<Carried> all;
    if (loop.op == Op::For) all.push_back({body.argument(0), loop.operand(0), nullptr, loop.operand(2)});
    const size_t first_initial = loop.op == Op::For ? ir::ForLoop::kFirstInitial : 0;
    for (size_t i = 0; all.size() < body.arguments().size(); ++i) {
      const ir::Value* argument = body.argument(all.size());
      const ir::Value* next = body.last()->op == Op::Yield ? body.last()->operand(i) : argument;
      const Node* sum = ir::is_integer(argument->type) ? next->defined_by(Op::Add) : nullptr;
      const bool is_counter = sum != nullptr && sum->operand(0) == argument;
      all.push_back({argument, loop.operand(first_initial + i), next, is_counter ? sum->operand(1) : nullptr});
    }
    for (Carried& each : all) {
      each.is_offset = divergence_.varies(each.argument) && each.step != nullptr && !divergence_.varies(each.step);
    }
    return all;
  }

  Value* initial_state(const Carried& carried) const {
    if (carried.is_offset) return llvm::Constant::getNullValue(lowering_.type_of(carried.argument));
    return shaped_like(carried.argument, carried.initial);
  }

  void bind_state(const Carried& carried, Value* state) {
    if (!carried.is_offset) return lanes_.bind(carried.argument, state);
    const Varying offset = lanes_.sequence(state, llvm::Constant::getNullValue(state->getType()));
    lanes_.bind(carried.argument,
                lanes_.apply({Op::Add, carried.argument->type}, {lanes_.spread(carried.initial), offset}));
  }

  Value* next_state(const Carried& carried, Value* state) const {
    if (carried.is_offset) return builder_.CreateAdd(state, lanes_.scalar(carried.step));
    if (carried.next != nullptr) return shaped_like(carried.argument, carried.next);
    return builder_.CreateNSWAdd(state, shaped_like(carried.argument, carried.step));
  }

  void emit_loop(const Node& node) {
    const std::vector<Carried> carried = carried_by(node);
    const bool carries_mask = divergence_.diverges(node) || divergence_.drops_lanes(node);
    LlvmValues state;
    for (const Carried& each : carried) state.push_back(initial_state(each));
    if (carries_mask) state.push_back(lanes_.full_mask());
    Join head(lowering_.function(), types_of(state));
    head.jump(builder_, state);
    state = head.enter(builder_);
    if (carries_mask) lanes_.mask = state.back();
    for (auto [each, value] : llvm::zip(carried, state)) bind_state(each, value);
    if (node.op == Op::For) emit_range_test(node);
    emit_contents(node.region());
    if (node.region().last()->op != Op::Yield) return emit_terminator(*node.region().last());
    for (auto [each, value] : llvm::zip(carried, state)) value = next_state(each, value);
    if (carries_mask) state.back() = lanes_.full_mask();
    hint_unroll(head.jump(builder_, state), node.attributes.unroll);
  }

  void emit_range_test(const Node& loop) {
    const std::span arguments(loop.region().arguments());
    if (divergence_.diverges(loop)) {
      const auto [staying, leaving] =
          split(builder_.CreateICmpSLT(lanes_.vector(arguments[0]), lanes_.vector(loop.operand(1))));
      lanes_.mask = leaving;
      leave(loop, arguments.subspan(1));
      return continue_with(staying);
    }
    llvm::BasicBlock* body = lowering_.new_block();
    llvm::BasicBlock* done = lowering_.new_block();
    builder_.CreateCondBr(builder_.CreateICmpSLT(lanes_.scalar(arguments[0]), lanes_.scalar(loop.operand(1))), body,
                          done);
    builder_.SetInsertPoint(done);
    leave(loop, arguments.subspan(1));
    builder_.SetInsertPoint(body);
  }

  const Node& loop_;
  Lanes& lanes_;
  Lowering& lowering_;
  LlvmBuilder& builder_;
  const Divergence& divergence_;
  std::unordered_map<const Node*, Exit*> exits_;
  llvm::BasicBlock* when_empty_ = nullptr;  // Where the next waiting lanes are, once the active ones have all left.
};

}  // namespace

LlvmValues emit_lane_body(Lanes& lanes, const Divergence& divergence, const Node& loop) {
  return BodyEmitter(lanes, divergence, loop).emit_body();
}

}  // namespace landspout::backends::cpu
