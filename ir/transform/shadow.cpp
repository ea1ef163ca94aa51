#include "ir/transform/shadow.h"

#include "ir/builder.h"
#include "ir/walk.h"

namespace landspout::ir {

Value* Shadow::of(const Value* version) {
  if (const auto known = shadows_.find(version); known != shadows_.end()) return known->second;
  Value* outside = outside_(version);
  if (!chain_.versions.contains(version)) return outside;
  Node* node = version->node != nullptr ? version->node : version->region->owner();
  if (node->op == Op::For || version->region != nullptr) {
    carry_through(node, version->index - (node->op == Op::For && version->region != nullptr ? 1 : 0), outside->type);
  } else if (!node->regions().empty()) {
    shadows_[version] = node->add_result(outside->type);
    for (Node* exit : exits_of(*node)) exit->add_operand(outside);
    const int position = shadows_[version]->index;
    for (Node* exit : exits_of(*node)) exit->set_operand(position, of(exit->operand(version->index)));
  } else if (node->op == Op::Select) {
    Value* yes = of(node->operand(1));
    Value* no = of(node->operand(2));
    shadows_[version] = Builder(node->next()).select(node->operand(0), yes, no);
  } else {
    Value* shadow = through_(*this, node);
    shadows_[version] = shadow;
  }
  return shadows_.at(version);
}

void Shadow::carry_through(Node* loop, int position, Type type) {
  const bool is_for = loop->op == Op::For;
  Region& body = loop->region();
  Value* before = of(loop->operand(position + (is_for ? ForLoop::kFirstInitial : 0)));
  loop->add_operand(before);
  Value* within = shadows_[body.argument(position + (is_for ? 1 : 0))] = body.add_argument(type);
  if (is_for) shadows_[loop->result(position)] = loop->add_result(type);
  Node* end = body.last();
  if (end->op != Op::Yield) return;
  // Its place is taken first, since the way to the end may add other shadows to this loop.
  const size_t place = end->operands().size();
  end->add_operand(within);
  end->set_operand(place, of(end->operand(position)));
}

}  // namespace landspout::ir
