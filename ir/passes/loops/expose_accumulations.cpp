#include "ir/passes/loops/expose_accumulations.h"

#include <algorithm>

#include "ir/analysis/accumulation.h"
#include "ir/analysis/affine.h"
#include "ir/edit.h"
#include "ir/fold.h"
#include "ir/transform/restarts.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// `if (x > best) best = x` on floats is max(), but for ignoring a NaN and for which of two zeros it keeps.
bool use_float_extreme(Value* accumulator) {
  bool changed = false;
  for (const Use use : std::vector(accumulator->uses)) {
    Node* choice = use.node;
    const Node* test = choice->op == Op::Select && use.operand == 2 ? choice->operand(0)->node : nullptr;
    if (test == nullptr || (test->op != Op::Lt && test->op != Op::Le) || test->result()->uses.size() != 1) continue;
    Value* candidate = choice->operand(1);
    const bool is_max = test->operands() == Values{accumulator, candidate};
    if (!is_max && test->operands() != Values{candidate, accumulator}) continue;
    const Op extreme = is_max ? Op::Max : Op::Min;
    Builder builder(choice);
    Value* number = builder.select(builder.eq(candidate, candidate), candidate,
                                   builder.constant(candidate->type, identity_of(extreme, candidate->type)));
    Node* condition = choice->operand(0)->node;
    choice->replace_with({builder.op(extreme, {accumulator, number})});
    condition->erase();
    changed = true;
  }
  return changed;
}

bool is_flag(ForLoop loop, const Accumulation& accumulation) {
  const Chain& chain = accumulation.chain;
  return !accumulation.contest && !chain.combiner && !chain.is_observed && chain.has_one_restart() &&
         !loop.node->defines_inside(chain.restarts.front());
}

bool reduce_flags(ForLoop loop) {
  std::vector<Accumulation> flags = find_accumulations(loop).found;
  std::erase_if(flags, [&](const Accumulation& each) { return !is_flag(loop, each); });
  for (const Accumulation& flag : flags) {
    const size_t position = flag.carried.front();
    Value* is_set = loop.node->result(track_restarts(loop, flag));
    Builder after(loop.node->next());
    loop.node->result(position)->replace_with(
        after.select(after.eq(is_set, after.i32(0)), loop.initial(position), flag.chain.restarts.front()));
  }
  return !flags.empty();
}

/// Whether `load` reads in each iteration what `store` wrote in the one before.
bool follows(const Node* load, const Node* store, ForLoop loop) {
  const Polynomial written = Polynomial::of(store->operand(1));
  const std::optional<Polynomial> stride = written.stride(loop.index());
  const auto varies = [&](const Value* factor) { return factor != loop.index() && loop.node->defines_inside(factor); };
  return load->operand(0) == store->operand(0) && stride && !stride->is_zero() && !written.has_factor(varies) &&
         written - Polynomial::of(load->operand(1)) == *stride * Polynomial::of(loop.step());
}

void carry(Node* load, const Node* store, ForLoop loop) {
  Builder before(loop.node);
  const Polynomial read = Polynomial::of(load->operand(1));
  const Polynomial first = read.without(loop.index()) + *read.stride(loop.index()) * Polynomial::of(loop.low());
  Value* buffer = load->operand(0);
  const Type type = load->result()->type;
  loop.node->add_operand(before.if_else(
      before.lt(loop.low(), loop.high()), [&] { return Values{before.load(buffer, first.build(before, Type::I32))}; },
      [&] { return Values{before.constant(type, 0)}; })[0]);
  loop.node->add_result(type);
  Node* end = loop.body().last();
  end->add_operand(Builder(end).narrow(store->operand(2), buffer->buffer.element));
  Value* previous = loop.body().add_argument(type);
  previous->name = buffer->name;
  load->replace_with({previous});
}

bool carry_recurrences(ForLoop loop) {
  const Effects effects = effects_of(*loop.node);
  if (effects.opaque || effects.synchronizes || escapes(*loop.node) || loop.index()->type != Type::I32) return false;
  std::vector<Node*> loads;
  for (Node* node = loop.body().first(); node != nullptr && !effects_of(*node).may_throw; node = node->next()) {
    if (node->op == Op::Load && effects.may_write(node->operand(0))) loads.push_back(node);
  }
  bool changed = false;
  for (Node* load : loads) {
    std::vector<Node*> others = collect_if(*loop.node, [&](const Node* node) {
      return is_access(node->op) && node != load && may_alias(node->operand(0), load->operand(0));
    });
    const Node* store = *std::ranges::find_if(others, [](const Node* node) { return node->op != Op::Load; });
    // A nest that also reads other cells, such as the row above, is better off as a wavefront.
    std::erase_if(others,
                  [&](const Node* node) { return node->op == Op::Load && node->operand(1) == store->operand(1); });
    if (others.size() != 1 || store->op != Op::Store || store->owner() != loop.node ||
        loop.node->defines_inside(load->operand(0)) || !follows(load, store, loop))
      continue;
    carry(load, store, loop);
    changed = true;
  }
  return changed;
}

}  // namespace

bool expose_accumulations(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    const bool is_candidate =
        loop.kind() == LoopKind::Annotated || (loop.kind() == LoopKind::Sequential && !runs_on_device(node));
    if (!is_candidate || loop.body().last()->op != Op::Yield) continue;
    for (size_t i = 0; i < loop.carried_count(); ++i) {
      if (is_float(loop.carried(i)->type) && (context.options.fast_math || feeds_reduce_target(node->result(i))))
        changed |= use_float_extreme(loop.carried(i));
    }
    changed |= loop.carried_count() != 0 && reduce_flags(loop);
    changed |= carry_recurrences(loop);
  }
  return changed;
}

}  // namespace landspout::ir
