#include <algorithm>
#include <unordered_map>

#include "ir/edit.h"
#include "ir/passes/scalar/remove_breaks.h"
#include "ir/passes/scalar/simplify.h"

namespace landspout::ir {
namespace {

/// How many operations are worth computing in vain to save a branch.
constexpr int kMaxSpeculated = 10;

bool yields(const Region& region) { return region.last()->op == Op::Yield; }

bool end_after(Node* node) {
  if (node->next()->op == Op::Unreachable) return false;
  erase_after(node);
  Builder(*node->parent()).node(Op::Unreachable);
  return true;
}

/// Replaces results that are one outside value on every way out. `exits` starts as the Breaks to the node.
bool forward_results(Node* node, std::vector<Node*> exits) {
  for (const Region* region : node->regions()) {
    if (node->op != Op::Loop && yields(*region)) exits.push_back(region->last());
  }
  if (exits.empty()) return end_after(node);
  bool changed = false;
  for (Value* result : node->results()) {
    Value* first = exits[0]->operand(result->index);
    const auto gives_first = [&](const Node* exit) { return exit->operand(result->index) == first; };
    if (result->uses.empty() || node->defines_inside(first) || !std::ranges::all_of(exits, gives_first)) continue;
    result->replace_with(first);
    changed = true;
  }
  return changed;
}

bool forward_invariant_arguments(Node* loop) {
  const Region& body = loop->region();
  const size_t skipped = loop->op == Op::For ? 1 : 0;
  bool changed = false;
  for (size_t i = 0; i + skipped < body.arguments().size(); ++i) {
    Value* argument = body.argument(i + skipped);
    Value* initial = loop->operand(i + skipped * ForLoop::kFirstInitial);
    if (yields(body) && body.last()->operand(i) != argument && body.last()->operand(i) != initial) continue;
    changed |= !argument->uses.empty();
    argument->replace_with(initial);
    if (loop->op == Op::For) loop->result(i)->replace_with(initial);
  }
  return changed;
}

bool is_cheap(const Node* node) {
  const bool divides = node->op >= Op::Div && node->op <= Op::URem;
  const bool calls = is_math(node->op) || node->op == Op::Compute || node->op == Op::IsSubtype;
  return node->op == Op::Yield || (is_pure(node->op) && !calls && !divides && node->op != Op::Sqrt);
}

bool turn_into_selects(Node* node) {
  int size = 0;
  for (const Region* branch : node->regions()) {
    for (const Node* inner = branch->first(); inner != nullptr; inner = inner->next()) {
      if (!is_cheap(inner) || ++size > kMaxSpeculated + 2) return false;
    }
  }
  for (const Region* branch : node->regions()) {
    while (branch->first() != branch->last()) {
      branch->first()->attributes.no_wrap = false;
      branch->first()->move_before(node);
    }
  }
  Builder builder(node);
  Values choices;
  for (size_t i = 0; i < node->results().size(); ++i) {
    choices.push_back(
        builder.select(node->operand(0), node->region(0).last()->operand(i), node->region(1).last()->operand(i)));
  }
  node->replace_with(choices);
  return true;
}

/// When the other branch leaves, the one that goes on may as well follow the If.
bool flatten(Node* node, Region& going_on) {
  if (going_on.first() == going_on.last() && node->results().empty()) return false;
  Node* after = node->next();
  while (going_on.first() != going_on.last()) going_on.first()->move_before(after);
  for (size_t i = node->results().size(); i-- > 0;) {
    node->result(i)->replace_with(going_on.last()->operand(i));
    remove_result(node, i);
  }
  return true;
}

bool simplify_if(Node* node) {
  const Value* condition = node->operand(0);
  if (condition->is_constant()) {
    inline_region(node->region(condition->bits != 0 ? 0 : 1));
    return true;
  }
  if (const Node* negation = condition->defined_by(Op::Xor); negation && negation->operand(1)->is_constant(1)) {
    node->set_operand(0, negation->operand(0));
    node->swap_regions();
    return true;
  }
  if (yields(node->region(0)) != yields(node->region(1)))
    return flatten(node, node->region(yields(node->region(0)) ? 0 : 1));
  return turn_into_selects(node) || forward_results(node, {});
}

/// A For whose first iteration leaves it is an If.
bool run_once(ForLoop loop) {
  Builder builder(loop.node);
  builder.if_then(builder.lt(loop.low(), loop.high()), [&] {
    loop.index()->replace_with(loop.low());
    for (size_t i = 0; i < loop.carried_count(); ++i) loop.carried(i)->replace_with(loop.initial(i));
    for (Node* node : loop.body().nodes()) builder.insert(node);
  });
  loop.node->replace_with(loop.initials());
  return true;
}

bool simplify_node(Node* node, const std::vector<Node*>& breaks) {
  switch (node->op) {
    case Op::If: return simplify_if(node);
    case Op::Block:
      if (!remove_breaks(node, breaks)) return forward_results(node, breaks);
      inline_region(node->region());
      return true;
    case Op::Loop:
      if (yields(node->region())) return forward_invariant_arguments(node) || forward_results(node, breaks);
      forward_invariant_arguments(node);
      while (!node->operands().empty()) remove_loop_argument(node, 0);
      node->op = Op::Block;
      node->attributes = {};
      return true;
    case Op::For:
      if (node->operand(0)->is_constant() && node->operand(1)->is_constant() &&
          node->operand(0)->bits >= node->operand(1)->bits) {
        node->replace_with(ForLoop{node}.initials());
        return true;
      }
      if (!yields(node->region()) && node->attributes.loop < LoopKind::Parallel) return run_once({node});
      return forward_invariant_arguments(node);
    case Op::Guard:
      if (!node->operand(0)->is_constant(1)) return false;
      node->erase();
      return true;
    default: return false;
  }
}

/// The Breaks seen so far, by target. Searching each Block for its own would cost the square of their depth.
using Breaks = std::unordered_map<const Node*, std::vector<Node*>>;

bool simplify_region(Region& region, Breaks& breaks) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    if (node->parent() == nullptr) continue;
    for (Region* inner : node->regions()) changed |= simplify_region(*inner, breaks);
    if (node->op == Op::Break) breaks[node->target].push_back(node);
    std::vector<Node*> own;
    if (auto found = breaks.extract(node)) own = std::move(found.mapped());
    std::erase_if(own, [](const Node* exit) { return exit->parent() == nullptr; });
    changed |= simplify_node(node, own);
  }
  return changed;
}

}  // namespace

bool simplify_control(Function& function) {
  Breaks breaks;
  return simplify_region(function.body(), breaks);
}

}  // namespace landspout::ir
