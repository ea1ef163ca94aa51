#include "ir/passes/loops/unblock_loops.h"

#include <algorithm>
#include <ranges>

#include "ir/analysis/affine.h"
#include "ir/analysis/linear_model.h"
#include "ir/clone.h"
#include "ir/passes/scalar/hoist_invariants.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/interchange.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

bool counts_from_zero(ForLoop loop) { return loop.low()->is_constant(0) && loop.step()->is_constant(1); }

/// The sums and products that are made of some indices, and the operands through which those are used for anything
/// else.
struct Arithmetic {
  std::vector<Node*> nodes;
  std::vector<Use> ends;

  void follow(const Value* value) {
    for (const Use& use : value->uses) {
      const Op op = use.node->op;
      if (op != Op::Add && op != Op::Sub && op != Op::Mul && (op != Op::Shl || !use.node->operand(1)->is_constant())) {
        ends.push_back(use);
      } else if (std::ranges::count(nodes, use.node) == 0) {
        nodes.push_back(use.node);
        follow(use.node->result());
      }
    }
  }
};

class Unblocking {
 public:
  Unblocking(ForLoop blocks, PassContext& context)
      : blocks_(blocks), context_(context), speculation_(context.speculation) {}

  bool run() {
    if (escapes(*blocks_.node) ||
        !(find_offsets() || (find_block() && is_as_parallel() && (lie_end_to_end() || are_dealt_out()))))
      return false;
    const auto lets_through = [&](ForLoop loop) { return can_interchange(blocks_, loop, speculation_); };
    if (!std::ranges::all_of(between_, lets_through)) return false;
    for (const ForLoop loop : between_) interchange(blocks_, loop);
    join();
    return true;
  }

 private:
  enum class Form : uint8_t { Offsets, EndToEnd, DealtOut };

  /// A loop from 0 to a constant size whose index, like that over blocks, only serves as `block * size + offset`. Both
  /// are Parallel, or they are the two halves of one fold.
  bool find_offsets() {
    const bool carries = blocks_.carried_count() != 0;
    if (!counts_from_zero(blocks_) || blocks_.kind() != (carries ? LoopKind::Sequential : LoopKind::Parallel))
      return false;
    for (block_ = {ending_loop(blocks_)}; block_.node != nullptr && block_.kind() == blocks_.kind();
         block_ = {ending_loop(block_)}) {
      if (counts_offsets()) return form_ = Form::Offsets, true;
      between_.push_back(block_);
    }
    between_.clear();
    return false;
  }

  bool counts_offsets() {
    Value* size = block_.high();
    if (!counts_from_zero(block_) || !size->is_constant() || size->bits <= 0 || size->type != blocks_.index()->type)
      return false;
    arithmetic_ = {};
    for (const ForLoop loop : {blocks_, block_}) arithmetic_.follow(loop.index());
    const auto uses_only_the_sum = [&](const Use& use) {
      const Polynomial sum = Polynomial::of(use.node->operand(use.operand));
      const std::optional<Polynomial> stride = sum.stride(block_.index());
      return stride && sum.stride(blocks_.index()) == *stride * Polynomial(size->bits) &&
             !sum.has_factor([&](Value* factor) { return std::ranges::count(arithmetic_.nodes, factor->node) > 0; });
    };
    return std::ranges::all_of(arithmetic_.ends, uses_only_the_sum) &&
           speculation_.is_exact(Op::Mul, blocks_.high(), size, blocks_.node);
  }

  bool find_block() {
    block_ = {block_of(blocks_)};
    if (block_.node == nullptr || enclosing(blocks_.node, Op::Grid) != nullptr || !is_formula(block_.low()) ||
        !is_formula(block_.high()) || blocks_.node->defines_inside(block_.step()))
      return false;
    for (ForLoop loop{ending_loop(blocks_)}; loop.node != block_.node; loop = {ending_loop(loop)}) {
      if (loop.node == nullptr) return false;
      between_.push_back(loop);
    }
    return true;
  }

  /// Whether it is computed from the index over blocks and values from outside alone.
  bool is_formula(const Value* value) const {
    if (value == blocks_.index() || !blocks_.node->defines_inside(value)) return true;
    return value->node != nullptr && is_pure(value->node->op) &&
           std::ranges::all_of(value->node->operands(), [&](const Value* operand) { return is_formula(operand); });
  }

  Value* formula_at(Value* value, Cloner& cloner, Builder& builder) const {
    if (blocks_.node->defines_inside(value) && cloner.lookup(builder, value) == value) {
      for (Value* operand : value->node->operands()) formula_at(operand, cloner, builder);
      cloner.clone(builder, *value->node);
    }
    return cloner.lookup(builder, value);
  }

  Value* in_block(Value* index, Value* value, Builder& builder) const {
    Cloner cloner;
    cloner.map(blocks_.index(), index);
    return formula_at(value, cloner, builder);
  }

  /// No parallelism may be lost.
  bool is_as_parallel() const {
    if (blocks_.kind() != LoopKind::Parallel)
      return block_.kind() == LoopKind::Sequential && block_.node->attributes.role == blocks_.node->attributes.role;
    return free_combiners(block_) == blocks_.node->attributes.combiners &&
           has_disjoint_iterations(block_, speculation_);
  }

  /// Each block starts where the last has ended, until a limit cuts them off for good.
  bool lie_end_to_end() {
    if (!block_.step()->is_constant(1)) return false;
    using Side = LinearModel::Side;
    LoopNest nest(blocks_, speculation_);
    LinearModel model(nest, {}, {blocks_, blocks_});
    model.require(model.equal(model.add(model.of(blocks_.index(), Side::First), model.of(blocks_.step(), Side::First)),
                              model.of(blocks_.index(), Side::Second)));
    const LinearModel::Form low = model.of(block_.low(), Side::First);
    const LinearModel::Form high = model.of(block_.high(), Side::First);
    const LinearModel::Form next_low = model.of(block_.low(), Side::Second);
    const LinearModel::Form next_high = model.of(block_.high(), Side::Second);
    return !model.is_possible({model.at_most(next_low, low, 1)}) &&
           !model.is_possible({model.at_most(next_low, high, 1)}) &&
           !model.is_possible({model.at_most(next_high, high, 1)}) &&
           !model.is_possible({model.at_most(high, next_low, 1), model.at_most(high, next_high, 1)});
  }

  /// `for (i = worker; i < n; i += workers)`. Joining those changes the order.
  bool are_dealt_out() {
    form_ = Form::DealtOut;
    return blocks_.kind() == LoopKind::Parallel && block_.low() == blocks_.index() && blocks_.low()->is_constant(0) &&
           blocks_.step()->is_constant(1) && !blocks_.node->defines_inside(block_.high()) &&
           !effects_of(*blocks_.node).may_throw &&
           speculation_.compares(Op::Eq, block_.step(), blocks_.high(), blocks_.node);
  }

  void join() {
    Builder builder(blocks_.node);
    Value* low = in_block(blocks_.low(), block_.low(), builder);
    Value* high = block_.high();
    if (form_ == Form::Offsets) {
      high = builder.mul(blocks_.high(), high);
      for (Node* node : arithmetic_.nodes) node->attributes.no_wrap = false;
    } else if (form_ == Form::EndToEnd) {
      Value* trips =
          builder.convert(builder.trip_count(blocks_.low(), blocks_.high(), blocks_.step()), blocks_.index()->type);
      Value* last = builder.add(builder.mul(builder.add(trips, -1), blocks_.step()), blocks_.low());
      high = builder.select(builder.lt(blocks_.low(), blocks_.high()), in_block(last, block_.high(), builder), low);
    }
    context_.applied(blocks_.node, "this loop over blocks and the loop within a block become one");
    const ForLoop joined = builder.for_loop(
        low, high, builder.constant(low->type, 1), blocks_.initials(), [&](Value* index, const Values& carried) {
          blocks_.index()->replace_with(blocks_.low());  // The new index stands for both.
          block_.index()->replace_with(index);
          for (size_t i = 0; i < carried.size(); ++i) block_.carried(i)->replace_with(carried[i]);
          while (blocks_.body().first() != block_.node) builder.insert(blocks_.body().first());
          return move_body(builder, block_.body());
        });
    joined.node->attributes = blocks_.node->attributes;
    blocks_.node->replace_with(joined.node->results());
  }

  ForLoop blocks_;
  ForLoop block_{};
  std::vector<ForLoop> between_;
  PassContext& context_;
  Speculation& speculation_;
  Form form_ = Form::EndToEnd;
  Arithmetic arithmetic_;
};

}  // namespace

Node* block_of(ForLoop blocks) {
  Node* block = nullptr;
  Values derived = {blocks.index()};
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const auto [user, operand] : derived[next]->uses) {
      if (is_pure(user->op)) {
        if (std::ranges::count(derived, user->result()) == 0) derived.push_back(user->result());
      } else if (user->op != Op::For || operand > 1 || (block != nullptr && block != user)) {
        return nullptr;
      } else {
        block = user;
      }
    }
  }
  return block;
}

bool unblock_loops(Function& function, PassContext& context) {
  bool changed = false;
  const std::vector<Node*> loops = collect(function.body(), Op::For);
  for (Node* loop : std::views::reverse(loops)) {
    if (loop->parent() == nullptr || !Unblocking({loop}, context).run()) continue;
    context.speculation.forget();
    hoist_invariants(function, context);
    simplify(function);
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
