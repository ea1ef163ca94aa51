#include "ir/passes/cpu/group_control.h"

#include "ir/analysis/variance.h"

#include "ir/walk.h"

namespace landspout::ir {
namespace {

void turn_into_loop(ForLoop counted) {
  Builder builder(counted.node);
  Values initials = counted.initials();
  initials.insert(initials.begin(), counted.low());
  Node* loop = builder.node(Op::Loop, initials);
  Region& body = loop->add_region();
  for (Value* argument : counted.body().arguments()) argument->replace_with(body.add_argument(argument->type));
  for (const Value* result : counted.node->results()) loop->add_result(result->type);
  builder.fill(body, [&] {
    Value* index = body.argument(0);
    builder.if_then(builder.le(counted.high(), index),
                    [&] { builder.break_to(loop, {body.arguments().begin() + 1, body.arguments().end()}); });
    Node* next_index = builder.node(Op::Add, {index, counted.step()}, {index->type});
    next_index->attributes.no_wrap = true;
    Values next = move_body(builder, counted.body());
    next.insert(next.begin(), next_index->result());
    return next;
  });
  counted.node->replace_with(loop->results());
}

/// `block { block { if (!condition) break inner; then; break outer } otherwise }`
void turn_into_blocks(Node* branch) {
  Builder builder(branch);
  Node* outer = builder.node(Op::Block);
  for (const Value* result : branch->results()) outer->add_result(result->type);
  builder.fill(outer->add_region(), [&] {
    Node* inner = builder.node(Op::Block);
    builder.fill(inner->add_region(), [&] {
      builder.if_then(builder.negate(branch->operand(0)), [&] { builder.break_to(inner); });
      const bool yields = branch->region(0).last()->op == Op::Yield;
      const Values results = move_body(builder, branch->region(0));
      if (yields) builder.break_to(outer, results);
      return Values();
    });
    return move_body(builder, branch->region(1));
  });
  branch->replace_with(outer->results());
}

class Demotion {
 public:
  explicit Demotion(Group group) : group_(group), variance_(*group.grid.node, group.ids()) {}

  void demote(Node* node) {
    if (node->op == Op::Loop) {
      Region& body = node->region();
      std::vector<Node*> sources = {node};
      if (body.last()->op == Op::Yield) sources.push_back(body.last());
      pass_through_slots(sources, body.arguments(), body.first());
      while (!body.arguments().empty()) body.remove_argument(0);
    }
    pass_through_slots(exits_of(*node), node->results(), node->next());
    while (!node->results().empty()) node->remove_result(0);
  }

  Values buffers;

 private:
  /// The operands of `sources` are stored, and `receivers` are replaced by loads before `place`.
  void pass_through_slots(const std::vector<Node*>& sources, const Values& receivers, Node* place) {
    std::vector<ItemSlot> slots;
    for (Value* receiver : receivers) {
      slots.emplace_back(group_, receiver->type, variance_.of(receiver) != 0);
      buffers.push_back(slots.back().buffer());
      Builder builder(place);
      receiver->replace_with(slots.back().load(builder));
    }
    for (Node* source : sources) {
      Builder builder(source);
      for (size_t i = 0; i < slots.size(); ++i) slots[i].store(builder, source->operand(i));
      source->set_operands({});
    }
  }

  Group group_;
  Variance variance_;
};

}  // namespace

bool meets(const Node& node) { return node.op == Op::Barrier || contains(node, Op::Barrier); }

ItemSlot::ItemSlot(Group group, Type type, bool varies) : type_(type) {
  Builder start(group.grid.body().first());
  index_ = varies ? group.item : start.i32(0);
  buffer_ = start.alloc(cell_of(type), Space::Local, start.i32(varies ? group.grid.items_per_group() : 1));
}

Values simplify_group_control(Group group) {
  const Grid grid = group.grid;
  const auto holds_barrier = [](const Node* node) { return contains(*node, Op::Barrier); };
  for (Node* node : collect_if(*grid.node, holds_barrier)) {
    if (node->op == Op::For) {
      turn_into_loop({node});
    } else if (node->op == Op::If) {
      turn_into_blocks(node);
    }
  }
  Demotion demotion(group);
  for (Node* node : collect_if(*grid.node, holds_barrier)) demotion.demote(node);
  return demotion.buffers;
}

}  // namespace landspout::ir
