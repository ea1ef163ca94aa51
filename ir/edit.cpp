#include "ir/edit.h"

#include "ir/walk.h"

namespace landspout::ir {

void erase_after(Node* node) {
  while (node->next() != nullptr) node->parent()->last()->erase();
}

void move_rest(Node* node, Region& region) {
  while (node->next() != nullptr) node->next()->move_to_end(region);
}

void inline_region(Region& region) {
  Node* owner = region.owner();
  Node* end = region.last();
  while (region.first() != end) region.first()->move_before(owner);
  if (end->op == Op::Yield) return owner->replace_with(Values(end->operands()));
  end->move_before(owner);
  erase_after(end);
}

void remove_result(Node* node, size_t result) {
  for (Node* exit : exits_of(*node)) exit->remove_operand(result);
  node->remove_result(result);
  if (node->op != Op::For) return;
  node->remove_operand(ForLoop::kFirstInitial + result);
  node->region().remove_argument(1 + result);
  std::vector<Op>& combiners = node->attributes.combiners;
  if (!combiners.empty()) combiners.erase(combiners.begin() + result);
}

void remove_loop_argument(Node* loop, size_t argument) {
  if (Node* end = loop->region().last(); end->op == Op::Yield) end->remove_operand(argument);
  loop->remove_operand(argument);
  loop->region().remove_argument(argument);
}

int size_of(const Node& node) {
  int size = 0;
  walk(node, [&](const Node*) { ++size; });
  return size;
}

}  // namespace landspout::ir
