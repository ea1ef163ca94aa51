#include "ir/transform/idle_blocks.h"

#include "ir/clone.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// After a trial in vain, up to so many blocks run without one.
constexpr int kLongestRun = 64;

Value* differs(Builder& builder, Value* a, Value* b) {
  if (!is_float(a->type)) return builder.op(Op::Ne, {a, b});
  const Type bits = a->type == Type::F64 ? Type::I64 : Type::I32;
  return builder.op(Op::Ne, {builder.bitcast(a, bits), builder.bitcast(b, bits)});
}

/// Whether an iteration that starts from `state` would not be idle.
Value* is_active(Builder& builder, ForLoop loop, Value* index, const Values& state) {
  Node* block = builder.node(Op::Block, {}, {Type::Bool});
  builder.fill(block->add_region(), [&] {
    Cloner cloner;
    cloner.map(loop.index(), index);
    for (size_t i = 0; i < state.size(); ++i) cloner.map(loop.carried(i), state[i]);
    const Values next = cloner.clone_body(builder, loop.body());
    Value* changes = builder.boolean(false);
    for (size_t i = 0; i < next.size(); ++i) changes = builder.either(changes, differs(builder, next[i], state[i]));
    return Values{changes};
  });
  const Values yes = {builder.boolean(true)};
  const auto acts = [&](const Node* node) {
    return class_of(node->op) == OpClass::Write || node->op == Op::Return ||
           (node->op == Op::Break && !block->contains(node->target));
  };
  for (Node* node : collect_if(*block, acts)) {
    Region* region = node->parent();
    if (region == nullptr) continue;
    erase_after(node);
    node->erase();
    Builder(*region).break_to(block, yes);
  }
  return block->result();
}

Value* any_is_active(Builder& builder, ForLoop loop, Value* low, Value* high, const Values& state) {
  const auto body = [&](Value* index, const Values& seen) {
    return Values{builder.either(seen[0], to_cell(builder, is_active(builder, loop, index, state)))};
  };
  const ForLoop trial = builder.for_loop(low, high, builder.i32(1), {builder.i32(0)}, body);
  trial.node->attributes = {.loop = LoopKind::Lanes, .combiners = {Op::Or}};
  return builder.op(Op::Ne, {trial.node->result(), builder.i32(0)});
}

/// Each round skips one block, or runs some in order. It carries the index, the length of such a run, and the state.
void skip_in(ForLoop loop, int block) {
  Builder builder(loop.node);
  const auto joined = [](Value* index, Value* run, Values state) {
    state.insert(state.begin(), {index, run});
    return state;
  };
  Node* rounds = builder.node(Op::Loop, joined(loop.low(), builder.i32(block), loop.initials()));
  for (const Value* result : loop.node->results()) rounds->add_result(result->type);
  Region& round = rounds->add_region();
  for (const Value* initial : rounds->operands()) round.add_argument(initial->type);
  builder.fill(round, [&] {
    Value* first = round.argument(0);
    Value* run = round.argument(1);
    const Values state(round.arguments().begin() + 2, round.arguments().end());
    builder.if_then(builder.le(loop.high(), first), [&] { builder.break_to(rounds, state); });
    Value* left = builder.sub(loop.high(), first);  // Unsigned.
    const auto has_more_than = [&](Value* count) { return builder.op(Op::ULt, {count, left}); };
    const Values must_run = builder.if_else(
        has_more_than(builder.i32(block - 1)),
        [&] { return Values{any_is_active(builder, loop, first, builder.add(first, block), state)}; },
        [&] { return Values{builder.boolean(true)}; });
    const auto in_order = [&] {
      Value* end = builder.select(has_more_than(run), builder.add(first, run), loop.high());
      const ForLoop copy{Cloner().clone(builder, *loop.node)};
      Values operands = joined(end, loop.step(), state);
      operands.insert(operands.begin(), first);
      copy.node->set_operands(operands);
      return joined(end, builder.min(builder.mul(run, 2), builder.i32(kLongestRun * block)), copy.node->results());
    };
    return builder.if_else(must_run[0], in_order,
                           [&] { return joined(builder.add(first, block), builder.i32(block), state); });
  });
  loop.node->replace_with(rounds->results());
}

}  // namespace

bool expand_idle_loops(Function& kernel, int lanes) {
  const std::vector<Node*> loops =
      collect_if(kernel.body(), [](const Node* node) { return node->attributes.role == Role::OftenIdle; });
  for (Node* loop : loops) skip_in({loop}, idle_block_length(lanes));
  return !loops.empty();
}

}  // namespace landspout::ir
