#include "ir/passes/gpu/bound_loaded_ends.h"

#include <algorithm>

#include "ir/analysis/variance.h"
#include "ir/clone.h"
#include "ir/passes/loops/count_loops.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int32_t kBound = 1 << 30;
constexpr int kMostCopiedNodes = 1000;

/// Null unless the loop begins by comparing one of its arguments with a value from outside.
Value* end_of(const Node& loop) {
  const Node* exit = loop.region().first();
  while (is_pure(exit->op)) exit = exit->next();
  const Node* test = exit->op == Op::If && escapes(*exit) ? exit->operand(0)->node : nullptr;
  if (test == nullptr || (test->op != Op::Lt && test->op != Op::Le) || test->operand(0)->type != Type::I32)
    return nullptr;
  const size_t side = test->operand(0)->region == &loop.region() ? 0 : 1;
  const bool is_counter = test->operand(side)->region == &loop.region() && loop.region().last()->op == Op::Yield &&
                          loop.region().last()->operand(test->operand(side)->index)->defined_by(Op::Add) != nullptr;
  return is_counter && !loop.defines_inside(test->operand(1 - side)) ? test->operand(1 - side) : nullptr;
}

/// The load to which the value adds something, or which it is clamped to.
Node* load_behind(const Value* value, int depth = 4) {
  Node* node = value->node;
  if (node == nullptr || node->op == Op::Load) return node;
  if (depth == 0 || (node->op != Op::Add && node->op != Op::Sub && node->op != Op::Min)) return nullptr;
  Node* load = load_behind(node->operand(0), depth - 1);
  return load != nullptr ? load : load_behind(node->operand(1), depth - 1);
}

Node* find_load(Grid grid) {
  const Variance variance(*grid.node, grid.local_ids());
  const Effects effects = effects_of(*grid.node);
  for (const Node* loop : collect(*grid.node, Op::Loop)) {
    const Value* end = end_of(*loop);
    Node* load = end != nullptr ? load_behind(end) : nullptr;
    if (load == nullptr || !grid.node->contains(load) || load->attributes.ordered) continue;
    const Node* owner = load->owner();
    while (owner->op == Op::If) owner = owner->owner();
    const Value* buffer = load->operand(0);
    if (owner == grid.node && buffer->buffer.element == Element::I32 && buffer->buffer.space == Space::Global &&
        !effects.may_write(buffer) && variance.of(load->result()) == 0 && variance.of_control(load) == 0 &&
        load->parent()->last()->op == Op::Yield)
      return load;
  }
  return nullptr;
}

void copy_rest(Node* load) {
  Node* end = load->parent()->last();
  // Both copies use the same local memory.
  for (Node* alloc : collect(*load->parent(), Op::Alloc)) {
    if (alloc->result()->buffer.space == Space::Local && alloc->operand(0)->is_constant())
      alloc->move_before(load->parent()->first() == alloc ? alloc->next() : load->parent()->first());
  }
  std::vector<Node*> rest;
  for (Node* node = load->next(); node != end; node = node->next()) rest.push_back(node);
  Builder builder(end);
  const auto copy = [&] {
    Cloner cloner;
    for (const Node* node : rest) cloner.clone(builder, *node);
    return cloner.lookup(builder, end->operands());
  };
  const auto original = [&] {
    for (Node* node : rest) builder.insert(node);
    // It will hardly ever run, so it is not worth the time to compile it well.
    for (Node* loop : collect(builder.region(), Op::For)) loop->attributes.unroll = 1;
    return end->operands();
  };
  end->set_operands(builder.if_else(builder.op(Op::ULt, {load->result(), builder.i32(kBound)}), copy, original));
}

}  // namespace

bool bound_loaded_ends(Function& function, PassContext& context) {
  // Drivers that turn a group into loops, as PoCL does, can crash on loops with barriers in both sides of a branch.
  if (!context.device.has_work_groups || !context.device.has_early_return) return false;
  bool changed = false;
  for (Node* grid : collect(function.body(), Op::Grid)) {
    Node* load = size_of(*grid) <= kMostCopiedNodes ? find_load({grid}) : nullptr;
    if (load == nullptr) continue;
    context.applied(load, "one test of this value shows that the loops which it ends cannot overflow");
    copy_rest(load);
    changed = true;
  }
  if (changed) {
    context.speculation.forget();
    count_loops(function, context);
  }
  return changed;
}

}  // namespace landspout::ir
