#include "ir/passes/loops/settle_tests.h"

#include <algorithm>

#include "ir/analysis/accumulation.h"
#include "ir/clone.h"
#include "ir/transform/restarts.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostCopiedNodes = 256;

/// A comparison of the index or a carried value with something that the loop does not change.
struct Test {
  Node* node;
  bool at_first;
};

/// The tests of one argument of the loop that all turn when it first changes, and never turn back.
struct Turn {
  Value* argument;
  std::vector<Test> tests;
  std::optional<Chain> choices;  ///< None for the index.
};

bool has_outcome(const Node& test, bool truth, const Values& operands, const Node* at, Speculation& speculation) {
  if (truth) return speculation.compares(test.op, operands[0], operands[1], at);
  if (test.op == Op::Eq || test.op == Op::Ne)
    return speculation.compares(test.op == Op::Eq ? Op::Ne : Op::Eq, operands[0], operands[1], at);
  return speculation.compares(test.op == Op::Lt ? Op::Le : Op::Lt, operands[1], operands[0], at);
}

bool is_plain_comparison(const Node* node) {
  return node->op == Op::Eq || node->op == Op::Ne || node->op == Op::Lt || node->op == Op::Le;
}

Turn turn_of_index(ForLoop loop) {
  Turn turn{loop.index()};
  for (const auto& [node, side] : loop.index()->uses) {
    if (!is_plain_comparison(node) || node->operand(1 - side) != loop.low()) continue;
    if (node->op != (side == 0 ? Op::Lt : Op::Le))
      turn.tests.push_back({node, node->op == Op::Eq || node->op == Op::Le});
  }
  return turn;
}

Turn turn_of_carried(ForLoop loop, size_t position, Speculation& speculation) {
  Turn turn{loop.carried(position)};
  if (!is_integer(turn.argument->type) || !loop.initial(position)->is_constant()) return turn;
  turn.choices = trace_choices(turn.argument, {loop.body().last(), static_cast<int>(position)});
  for (const Use use : turn.argument->uses) {
    if (!is_plain_comparison(use.node) || !use.node->operand(1 - use.operand)->is_constant()) continue;
    const auto gives = [&](bool truth, Value* value, const Node* at) {
      Values operands = use.node->operands();
      operands[use.operand] = value;
      return has_outcome(*use.node, truth, operands, at, speculation);
    };
    const bool at_first = gives(true, loop.initial(position), loop.node);
    const auto turns_it = [&](Use restart) {
      return gives(!at_first, restart.node->operand(restart.operand), restart.node);
    };
    if (!turn.choices->terms.empty() && std::ranges::all_of(turn.choices->terms, turns_it))
      turn.tests.push_back({use.node, at_first});
  }
  return turn;
}

/// Builds the iterations up to the turn. Its results are the index of that one, or else `high`, and the carried values.
Node* run_until(const Turn& turn, ForLoop loop) {
  Builder builder(loop.node);
  std::vector<Type> types = {Type::I32};
  for (const Value* result : loop.node->results()) types.push_back(result->type);
  const auto with_index = [](Value* index, Values values) {
    values.insert(values.begin(), index);
    return values;
  };
  Node* block = builder.node(Op::Block, {}, types);
  builder.fill(block->add_region(), [&] {
    Cloner cloner;
    const ForLoop copy{cloner.clone(builder, *loop.node)};
    Node* end = copy.body().last();
    Value* turns = builder.boolean(true);
    if (turn.choices) {
      const int position = turn.argument->index - 1;
      Value* argument = copy.carried(position);
      turns = shadow_of(end->operand(position), trace_choices(argument, {end, position}), argument,
                        builder.boolean(false), turns);
      argument->replace_with(loop.initial(position));
    }
    Builder last(end);
    last.if_then(turns, [&] { last.break_to(block, with_index(copy.index(), end->operands())); });
    if (turn.choices) end->set_operand(turn.argument->index - 1, loop.initial(turn.argument->index - 1));
    for (const Test& test : turn.tests)
      cloner.lookup(builder, test.node->result())->replace_with(builder.boolean(test.at_first));
    return with_index(loop.high(), copy.node->results());
  });
  return block;
}

void cut_at(const Turn& turn, ForLoop loop) {
  const Node* before = run_until(turn, loop);
  Builder builder(loop.node);
  // The limits change nothing after a turn, and keep the index's range known.
  Value* index = builder.min(builder.max(before->result(0), loop.low()), builder.add(loop.high(), -1));
  loop.node->set_operand(0, builder.add(index, 1));
  for (size_t i = 0; i < loop.carried_count(); ++i)
    loop.node->set_operand(ForLoop::kFirstInitial + i, before->result(1 + i));
  for (const Test& test : turn.tests) test.node->result()->replace_with(builder.boolean(!test.at_first));

  Value* restart = turn.choices && turn.choices->has_one_restart() ? turn.choices->restarts.front() : nullptr;
  if (restart == nullptr || (restart != loop.index() && !restart->is_constant())) return;
  const int position = turn.argument->index - 1;
  loop.node->set_operand(ForLoop::kFirstInitial + position, restart == loop.index() ? index : restart);
  if (restart->is_constant()) turn.argument->replace_with(restart);
  builder.move_before(loop.node->next());
  Value* result = loop.node->result(position);
  Value* has_turned = builder.lt(before->result(0), loop.high());
  Node* choice = builder.node(Op::Select, {has_turned, result, before->result(1 + position)}, {result->type});
  replace_uses_if(result, choice->result(), [&](const Node* user) { return user != choice; });
}

bool is_candidate(ForLoop loop, bool fast_math) {
  const auto is_reordered = [](const Node* node) {
    return node->op == Op::Grid || node->attributes.loop != LoopKind::Sequential;
  };
  return loop.kind() < LoopKind::Parallel && loop.carried_count() != 0 && loop.body().last()->op == Op::Yield &&
         loop.index()->type == Type::I32 && loop.step()->is_constant(1) && !runs_on_device(loop.node) &&
         size_of(*loop.node) <= kMostCopiedNodes && !any_within(loop.body(), is_reordered) && !escapes(*loop.node) &&
         find_accumulations(loop, fast_math).obstacle;
}

/// Otherwise the loop would run in order anyway, as a float sum does.
bool hinders(const Turn& turn, ForLoop loop, bool fast_math) {
  Values outcomes;
  for (const Test& test : turn.tests) outcomes.push_back(test.node->result());
  const size_t obstacle = find_accumulations(loop, fast_math).obstacle.value_or(0);
  return Influence(*loop.node, outcomes).reaches(loop.body().last()->operand(obstacle));
}

}  // namespace

bool settle_tests(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    if (!is_candidate(loop, context.options.fast_math)) continue;
    for (size_t i = 0; i <= loop.carried_count(); ++i) {
      const Turn turn = i < loop.carried_count() ? turn_of_carried(loop, i, context.speculation) : turn_of_index(loop);
      if (turn.tests.empty() || !hinders(turn, loop, context.options.fast_math)) continue;
      context.applied(turn.tests.front().node, "the loop is cut in two where this test changes for good");
      cut_at(turn, loop);
      context.speculation.forget();
      changed = true;
      break;
    }
  }
  return changed;
}

}  // namespace landspout::ir
