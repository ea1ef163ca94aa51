#include "ir/analysis/heap.h"

#include "ir/walk.h"

namespace landspout::ir {

HeapWrites::HeapWrites(const Node& node) {
  add(node);
  walk(node, [&](const Node* inner) { add(*inner); });
}

void HeapWrites::add(const Node& node) {
  const bool synchronizes = node.attributes.ordered || node.op == Op::Fence || node.op == Op::HeapSwap ||
                            node.op == Op::MonitorEnter || node.op == Op::MonitorExit;
  if (synchronizes || node.op == Op::Invoke) {
    classes_.insert(kAnyMemory);
  } else if (node.op == Op::HeapStore) {
    classes_.insert(node.attributes.number);
  }
}

bool HeapWrites::includes(int64_t alias_class) const {
  return alias_class == kAnyMemory ? !is_empty() : classes_.contains(alias_class) || classes_.contains(kAnyMemory);
}

Value* state_of(const Node& node) {
  return !node.operands().empty() && node.operands().back()->type == Type::State ? node.operands().back() : nullptr;
}

const Node* checkpoint_before(const Node& loop) {
  for (const Node* inside = &loop; inside != nullptr; inside = inside->owner()) {
    if (inside != &loop && inside->op != Op::Block) break;
    for (const Node* node = inside->previous(); node != nullptr; node = node->previous()) {
      if (node->op == Op::Checkpoint) return node;
      if (!node->regions().empty() || !HeapWrites(*node).is_empty()) return nullptr;
    }
  }
  return nullptr;
}

void guess(Builder& builder, Value* condition, const Node& checkpoint) {
  if (condition->is_constant(1)) return;
  Node* guard = builder.node(Op::Guard, {condition, checkpoint.operand(0)});
  guard->attributes.reason = Reason::Limit;
  guard->attributes.number = checkpoint.attributes.number;
}

}  // namespace landspout::ir
